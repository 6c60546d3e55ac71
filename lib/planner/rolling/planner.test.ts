import { describe, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { seededRandom } from '@/lib/model/random';
import { cluster, flavor, host, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { checkedRolling } from '@/test/planner/rolling';
import { countSteps } from './planner';
import { describeRolling, describeRollingBlocker } from './words';

function filled(names, vmsEach, parts) {
  const state = cluster(
    [...names].map((name) => host(name)),
    parts,
  );
  for (const on of names) for (const _ of range(0, vmsEach)) start(state, flavor(1, 16), { on });
  return state;
}

const hostsOf = (plan) => plan.waves.map((wave) => wave.hosts.join(''));

test('VMs go to hosts that are done, so that only those of the first wave move twice', () => {
  const plan = checkedRolling(filled('abcdef', 1), { maxHostsOut: 2 });
  expect([plan.value, plan.bound, countSteps(plan.waves)]).toEqual([3, 3, 8]);
  expect(describeRolling(plan)).toContain('The limits allow no fewer waves');
});

test('an empty host goes first, and then each VM moves once', () => {
  const state = cluster([host('a'), host('b'), host('spare')]);
  for (const on of 'aabb') start(state, flavor(1, 16), { on });
  const plan = checkedRolling(state);
  expect(hostsOf(plan)[0]).toBe('spare');
  expect([plan.verdict, countSteps(plan.waves)]).toEqual(['optimal', 4]);
});

test('a zone has no more hosts out than its limit', () => {
  const zone = (name, hosts) => ({
    name,
    hosts: [...hosts],
    metadata: { availability_zone: name },
  });
  const state = filled('abcde', 0, { aggregates: [zone('x', 'abc'), zone('y', 'de')] });
  const plan = checkedRolling(state, { maxHostsOut: 5, maxHostsOutPerZone: 1 });
  expect([plan.value, plan.bound]).toEqual([3, 3]);
  for (const wave of hostsOf(plan)) expect(wave).toMatch(/^[abc]?[de]?$|^[de][abc]$/);
});

test('room for a host failure makes the waves smaller, unless it is lifted', () => {
  const state = filled('abcd', 2);
  expect(checkedRolling(state, { maxHostsOut: 2 }).value).toBe(2);
  expect(checkedRolling(state, { maxHostsOut: 2, failureReserve: true }).value).toBe(4);

  const tight = checkedRolling(filled('abc', 2), { failureReserve: true });
  expect(describeRolling(tight)).toBe(
    'No host can be out and still leave room for the failure of another.',
  );
});

test('hosts that can never be emptied do not cut the waves of the others short', () => {
  const state = cluster(range(0, 60).map((n) => host(`h${n}`)));
  for (const n of range(0, 60))
    for (const _ of range(0, n < 30 ? 1 : 2))
      start(state, flavor(1, 1), { on: `h${n}`, movable: n >= 30 });
  const plan = checkedRolling(state, { maxHostsOut: 5 });
  expect([plan.value, plan.leftOut.length]).toEqual([6, 30]);
});

describe('a VM that is bound to its host', () => {
  const state = filled('abcdef', 0);
  const hostAffinity = { rule: 'must', hosts: ['a'] };
  start(state, flavor(1), { id: 'licence', on: 'a', hostAffinity });
  start(state, flavor(1), { id: 'fixed', on: 'f', movable: false });
  const hosts = [...'abcde'];

  test('is named with its rule, and nothing of a host that was not chosen is', () => {
    const plan = checkedRolling(state, { hosts });
    expect(plan.leftOut).toEqual([{ host: 'a', why: 'blocked' }]);
    expect(plan.blockers.map(({ vmId }) => vmId)).toEqual(['licence']);
    expect(describeRollingBlocker(plan.blockers[0])).toContain('The rule "VM-to-host affinity"');
    expect(plan.blockers[0].coldHost).toBeUndefined();
  });

  test("is off for its host's wave alone", () => {
    const plan = checkedRolling(state, { hosts, stopVmIds: ['licence', 'fixed'] });
    const stops = plan.waves.filter((wave) => wave.stopVmIds.length > 0);
    expect(stops).toEqual([{ hosts: ['a'], steps: [], stopVmIds: ['licence'] }]);
  });
});

describe('a group with a member on every host', () => {
  const state = filled('abc', 0, { groups: [{ name: 'db', policy: 'anti-affinity' }] });
  for (const on of 'abc') start(state, flavor(1), { id: `db-${on}`, on, group: 'db' });

  test('is told before the first wave', () => {
    expect(describeRolling(checkedRolling(state))).toContain(
      'No host can be emptied: group db needs 3 hosts.',
    );
  });

  test('has one member stopped at a time', () => {
    const plan = checkedRolling(state, { maxHostsOut: 3, stopVmIds: ['db-a', 'db-b', 'db-c'] });
    expect(plan.waves.map((wave) => wave.stopVmIds.length)).toEqual([1, 1, 1]);
  });
});

describe('an older hypervisor', () => {
  function upgraded(freeGiB) {
    const qemu = (major) => ({ hypervisorVersion: major * 1_000_000 });
    const state = cluster([
      host('a', qemu(9)),
      host('b', { gib: 128, ...qemu(7) }),
      host('c', { gib: freeGiB, ...qemu(9) }),
    ]);
    start(state, flavor(1, 8), { id: 'vm', on: 'a' });
    return state;
  }

  test('takes no VM live', () => {
    const [wave] = checkedRolling(upgraded(32), { hosts: ['a'] }).waves;
    expect(wave.steps.map(({ to }) => to.host)).toEqual(['c']);
  });

  test('is offered for a cold move where nothing else has room', () => {
    const { blockers } = checkedRolling(upgraded(4), { hosts: ['a'] });
    expect(describeRollingBlocker(blockers[0])).toContain(
      'b would take it only cold. The host runs QEMU 7',
    );
    const [wave] = checkedRolling(upgraded(4), { hosts: ['a'], coldVmIds: ['vm'] }).waves;
    expect(wave.steps).toMatchObject([{ to: { host: 'b' }, cold: true, restarts: true }]);
  });
});

test('on oVirt a keep-together group moves as one in each wave', () => {
  const groups = [{ name: 'pair', policy: 'affinity' }];
  const state = filled('abc', 0, { settings: { platform: 'ovirt' }, groups });
  for (const id of ['app', 'db']) start(state, flavor(1, 16), { id, on: 'a', group: 'pair' });
  const plan = checkedRolling(state);
  const steps = plan.waves.flatMap((wave) => wave.steps);
  expect(plan.leftOut).toEqual([]);
  expect(steps.map(({ withGroup }) => withGroup)).toEqual([true, true]);
  expect(steps[0].to.host).toBe(steps[1].to.host);
});

test.each(range(1, 31))('every step is valid on mixed cluster %i', (seed) => {
  const random = seededRandom(seed);
  const hosts = range(0, random.between(4, 9)).map((n) =>
    random.pick([pinnedHost, sharedHost])(`h${n}`, {
      nodes: random.between(1, 2),
      gib: random.pick([16, 32]),
      hypervisorVersion: random.pick([7_000_000, 9_000_000]),
    }),
  );
  const state = cluster(hosts, { groups: [{ name: 'apart', policy: 'anti-affinity' }] });
  for (const _ of range(0, 3 * hosts.length)) {
    start(state, random.pick([pinned, flavor])(random.between(1, 4), random.between(1, 6)), {
      on: random.pick(hosts).name,
      group: random.next() < 0.15 ? 'apart' : null,
      movable: random.next() > 0.03,
    });
  }
  const plan = checkedRolling(state, {
    maxHostsOut: random.between(1, 3),
    failureReserve: seed % 2 === 0,
  });
  expect(plan.value).toBeGreaterThanOrEqual(plan.bound);
});
