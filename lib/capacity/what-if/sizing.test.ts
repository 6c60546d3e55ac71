import { describe, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { seededRandom } from '@/lib/model/random';
import { cluster, flavor, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { sizeFor, sizingSchema } from './sizing';
import { describeSizing } from './sizing-words';

const FLAVORS = [pinned(6), pinned(2), pinned(10), flavor(1)];

function size(demand, rest = {}) {
  const state = cluster([pinnedHost('a', { nodes: 2 })], {
    flavors: FLAVORS,
    settings: { publicIps: 1 },
    projects: [{ name: 'default', quota: { vms: 1 } }],
  });
  start(state, pinned(6));
  const mix = Object.entries(demand).map(([name, amount]) => ({ flavor: name, amount }));
  return sizeFor(
    state.toSnapshot(),
    sizingSchema.parse({ kinds: [{ like: 'a' }], demand: mix, ...rest }),
  );
}

test('NUMA nodes decide, where dividing the totals would say 8', () => {
  expect(size({ 'p6.1': 21 }, { usesPresentRoom: false })).toEqual({
    orders: [{ like: 'a', size: expect.any(String), hosts: 11, spares: 0 }],
    cost: null,
    vms: 21,
    refusedWithOneFewer: 1,
    isInDoubt: false,
  });
});

test('present room counts, and quotas and addresses do not', () => {
  expect(size({ 'p6.1': 21 })).toMatchObject({ orders: [{ hosts: 10 }], refusedWithOneFewer: 2 });
  expect(size({ 'p2.1': 5 })).toEqual({
    orders: [],
    cost: null,
    vms: 5,
    refusedWithOneFewer: null,
    isInDoubt: false,
  });
});

test.each(['p10.1', 's1.1'])('no number of hosts takes %s, and the answer says why', (name) => {
  const sizing = size({ 'p6.1': 4, [name]: 1 });
  expect(sizing).toMatchObject({ orders: null, flavor: name, isInDoubt: false });
  expect(sizing.reasons.join(' ')).toMatch(/CPU/);
});

test('an unknown flavor is named', () => {
  expect(() => size({ zz: 1 })).toThrow('no flavor named zz');
});

test('hosts that are known by their totals alone leave the answer in doubt', () => {
  const totals = layoutFromTotals({ dedicatedCpus: 8, sharedCpus: 0, memoryMiB: 65_536 });
  const vague = hostSchema.parse({ name: 'vague', ...totals, known: 'totals' });
  const snapshot = cluster([pinnedHost('a'), vague], { flavors: FLAVORS }).toSnapshot();
  const sizeLike = (like, name) =>
    sizeFor(
      snapshot,
      sizingSchema.parse({ kinds: [{ like }], demand: [{ flavor: name, amount: 2 }] }),
    );
  expect(sizeLike('vague', 'p6.1')).toMatchObject({ orders: null, isInDoubt: true });
  expect(sizeLike('vague', 'p10.1')).toMatchObject({ orders: null, isInDoubt: false });
  expect(sizeLike('a', 'p6.1')).toMatchObject({ orders: [{ hosts: 1 }], isInDoubt: true });
});

describe('several kinds', () => {
  const hosts = [
    pinnedHost('big', { cpus: 32 }),
    pinnedHost('small', { cpus: 8 }),
    sharedHost('shared', { cpuRatio: 1 }),
  ];
  const snapshot = cluster(hosts, { flavors: [pinned(8), pinned(16), flavor(4)] }).toSnapshot();

  function buy(prices, demand, rest = {}) {
    const kinds = Object.entries(prices).map(([like, price]) => ({ like, price }));
    const mix = Object.entries(demand).map(([name, amount]) => ({ flavor: name, amount }));
    const question = { kinds, demand: mix, usesPresentRoom: false, ...rest };
    const sizing = sizeFor(snapshot, sizingSchema.parse(question));
    const counts = Object.fromEntries(sizing.orders.map((order) => [order.like, order.hosts]));
    return { ...counts, cost: sizing.cost, words: describeSizing(sizing) };
  }

  test('each gets the VMs that only it can take', () => {
    expect(buy({ big: 30, shared: 5 }, { 'p16.1': 4, 's4.1': 5 })).toEqual({
      big: 2,
      shared: 3,
      cost: 75,
      words: '5 hosts of 2 kinds, for 75 in all.',
    });
  });

  test('the price decides, and a small host takes the remainder', () => {
    expect(buy({ big: 50, small: 10 }, { 'p8.1': 9 })).toMatchObject({ small: 9, cost: 90 });
    expect(buy({ big: 30, small: 10 }, { 'p8.1': 9 })).toMatchObject({
      big: 2,
      small: 1,
      cost: 70,
    });
  });

  test('a spare of each kind is paid for, and so favours one kind', () => {
    expect(buy({ big: 30, small: 10 }, { 'p8.1': 9 }, { spares: 1 })).toEqual({
      small: 9,
      cost: 100,
      words: '9 hosts like small, and 1 more as spare, for 100 in all.',
    });
  });

  test('without a choice, they are those that the flavors need', () => {
    expect(buy({}, { 'p16.1': 2, 's4.1': 2 })).toMatchObject({ big: 1, shared: 1, cost: null });
  });

  test('the mix is as cheap as any, on random prices', () => {
    const random = seededRandom(3);
    for (const _ of range(0, 25)) {
      const [big, small, vms] = [random.between(20, 50), 10, random.between(1, 14)];
      const costs = range(0, 5).map((bigs) => bigs * big + Math.max(0, vms - 4 * bigs) * small);
      expect(buy({ big, small }, { 'p8.1': vms }).cost).toBe(Math.min(...costs));
    }
  });

  test('prices for only some are refused', () => {
    expect(() => buy({ big: 30, small: undefined }, { 'p8.1': 1 })).toThrow('every kind a price');
  });
});
