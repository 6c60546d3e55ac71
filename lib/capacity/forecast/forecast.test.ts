import { describe, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import { seededRandom } from '@/lib/model/random';
import { cluster, flavor, pinned, pinnedHost, sharedHost, start } from '@/test/builders';
import { forecastOf, growthIn } from './forecast';
import { pastOf } from './past';
import { scopesOf } from './scopes';
import { project } from './trend';
import { describeForecast, describeRunOut, limitsOf } from './words';

function point(day, used, { capacity = 500, members = 1 } = {}) {
  const pools = { 'dedicated-cpus': { used, room: capacity - used } };
  const scopes = [{ kind: 'aggregate', name: 'rack', members, pools, isPartlyKnown: false }];
  return { at: new Date(day * DAY_MS), source: 'recorded', scopes };
}
const firstOf = (points) => forecastOf(points).scopes[0];
const outlookOf = (points) => firstOf(points).pools[0].outlook;
const wordsOf = (points) => describeRunOut(firstOf(points), firstOf(points).pools[0]);
const steady = (days) => range(0, days).map((day) => point(day, 10 * day));

test('steady growth runs out when arithmetic says', () => {
  expect(outlookOf(steady(21)).runOut).toEqual({ earliest: 30, likely: 30, latest: 30 });
  expect(describeForecast(forecastOf(steady(21)))).toBe(
    'Aggregate rack runs out of dedicated CPUs in about 30 days (30 to 30).',
  );
});

test('there is no forecast on too little history', () => {
  expect(wordsOf(steady(14))).toBe('not known yet (13 of 14 days of history)');
  expect(outlookOf(steady(15))).not.toBeNull();
  expect(describeForecast(forecastOf([]))).toMatch(
    /^A forecast needs 14 days of the room .* imported ones add no days\.$/,
  );
});

test('hosts that join with their VMs put the day off, and are not taken for growth', () => {
  const joined = { capacity: 2000, members: 2 };
  const grown = range(21, 31).map((day) => point(day, 500 + 10 * day, joined));
  expect(outlookOf([...steady(21), ...grown])).toMatchObject({
    trend: { perDay: 10 },
    runOut: { likely: 120 },
  });
});

test('a gap in the record counts as the days that it lasted', () => {
  const gapped = steady(41).filter((_, day) => day < 10 || day > 25);
  expect(outlookOf(gapped).runOut.likely).toBe(10);
});

test.each([
  [400, 'not within a year'],
  [500, 'no room now'],
])('a use of %i that never changes: %s', (used, words) => {
  expect(wordsOf(range(0, 30).map((day) => point(day, used)))).toBe(words);
});

test('the range holds the room of a month later about four times in five', () => {
  const random = seededRandom(1);
  const capacity = 100_000;
  const held = range(0, 1000).filter(() => {
    let used = 0;
    const walk = range(0, 61).map((day) => {
      used += random.between(-30, 50);
      return point(day, used, { capacity });
    });
    const [{ room, outlook }] = firstOf(walk.slice(0, 31)).pools;
    const { low, high } = project(room, outlook.trend, 30);
    return low <= capacity - used && capacity - used <= high;
  });
  expect(held.length).toBeGreaterThan(760);
  expect(held.length).toBeLessThan(840);
});

const figuresOf = (state, name) =>
  scopesOf(state).find(({ figures }) => figures.name === name).figures;

describe('pools', () => {
  test("a flavor's are those of its own hosts, less what scattered room costs", () => {
    const [wide, floating] = [pinned(6, 1), flavor(1, 2)];
    const state = cluster([pinnedHost('a', { nodes: 2 }), sharedHost('b', { cpuRatio: 2 })], {
      flavors: [wide, floating, pinned(64)],
      aggregates: [{ name: 'rack', hosts: ['a'] }],
    });
    start(state, pinned(3), { on: 'a', cells: [0] });
    expect(figuresOf(state, 'rack').pools['dedicated-cpus']).toEqual({ used: 3, room: 13 });
    expect(figuresOf(state, wide.name)).toMatchObject({
      pools: { 'dedicated-cpus': { used: 3, room: 6 }, memory: { used: 1024, room: 127 * 1024 } },
      flavor: { slots: 1 },
    });
    expect(figuresOf(state, floating.name).pools).toEqual({
      'shared-vcpus': { used: 0, room: 16 },
      memory: { used: 0, room: 64 * 1024 },
    });
    expect(scopesOf(state).map(({ figures }) => figures.name)).not.toContain('p64.1');
  });

  test('devices are pools, and a host out of service has no room', () => {
    const tags = { vendor_id: '10de', product_id: '1db4' };
    const devices = { resources: { VGPU: 4 }, pciPools: [{ name: 'gpus', total: 2, tags }] };
    const [vgpu, whole] = [{ 'resources:VGPU': '1' }, { 'pci_passthrough:alias': 'gpu:1' }].map(
      (specs, index) => flavor(1, 1, specs, { name: `g${index}` }),
    );
    const state = cluster(
      [sharedHost('a', devices), sharedHost('b', { ...devices, status: 'disabled' })],
      {
        flavors: [vgpu, whole],
        settings: { pciAliases: { gpu: { specs: [tags] } } },
      },
    );
    for (const each of [vgpu, whole]) start(state, each);
    const pools = { VGPU: { used: 1, room: 3 }, 'PCI 10de:1db4': { used: 1, room: 1 } };
    expect(figuresOf(state, '').pools).toMatchObject(pools);
    expect({ ...figuresOf(state, 'g0').pools, ...figuresOf(state, 'g1').pools }).toMatchObject(
      pools,
    );
  });
});

describe("a history from the cloud's servers", () => {
  const NOW = new Date(1000 * DAY_MS);
  const SMALL = flavor(2, 1);
  const ago = (days) => NOW.getTime() - days * DAY_MS;
  const stay = (from, until = null, rest = {}) => ({
    host: 'b',
    flavor: SMALL,
    createdAt: ago(from),
    deletedAt: until && ago(until),
    ...rest,
  });

  function seeded(state, stays) {
    const scopes = scopesOf(state);
    const today = { at: NOW, source: 'recorded', scopes: scopes.map(({ figures }) => figures) };
    return forecastOf([...pastOf(state, scopes, stays, NOW), today]);
  }

  function cloudWith(vms) {
    const state = cluster(
      [pinnedHost('a', { cpus: 512 }), sharedHost('b', { cpus: 100, cpuRatio: 1, gib: 512 })],
      {
        flavors: [SMALL, pinned(2)],
      },
    );
    for (const _ of range(0, vms)) start(state, SMALL);
    return state;
  }

  test('answers on the first day, for the pool that is scarce', () => {
    const daily = range(0, 30).map((day) => stay(day + 0.5));
    const forecast = seeded(cloudWith(30), [...daily, stay(20.5, 20.2)]);
    expect(describeForecast(forecast)).toMatch(
      /runs out of shared vCPUs in about 20 days \(20 to 20\)/,
    );
    expect(growthIn(forecast, 90)).toEqual([{ flavor: SMALL.name, amount: 90 }]);
    expect(limitsOf(forecast).join(' ')).toContain('cannot show resizes, migrations');
    expect(limitsOf(forecast).join(' ')).not.toContain('purges');
    expect(limitsOf(seeded(cloudWith(30), daily)).join(' ')).toContain('If it purges them');
  });

  test('reaches no further back than the cloud, or than its record of deletions', () => {
    const daysOf = (forecast) => forecast.scopes[0].pools[0].history.length - 1;
    const young = range(0, 5).map((day) => stay(day + 0.5));
    expect(daysOf(seeded(cloudWith(5), young))).toBe(4);
    expect(daysOf(seeded(cloudWith(6), young))).toBe(60);
    const lastWeek = range(0, 14).map((half) => stay(40, 0.25 + half / 2));
    const purged = seeded(cloudWith(6), [...young, ...lastWeek]);
    expect(daysOf(purged)).toBe(6);
    expect(growthIn(purged, 90)).toBeNull();
  });

  test('with a known end, the range holds the day of running out about four times in five', () => {
    const random = seededRandom(2);
    const state = cloudWith(1);
    const [{ hosts, figures }] = scopesOf(state);
    const sizes = [1, 2, 4, 8].map((vcpus) => flavor(vcpus));
    const wait = (perDay) => -Math.log(1 - random.next()) / perDay;

    const held = range(0, 1000).filter(() => {
      // Servers come and go at random, and a few more come than go.
      const [coming, going] = [8 + 8 * random.next(), 2 + 4 * random.next()];
      const stays = [];
      const room = random.between(600, 1800);
      let [day, gain] = [-60, 0];
      for (day += wait(coming + going); gain < room; day += wait(coming + going)) {
        const comes = random.next() < coming / (coming + going);
        const size = random.pick(sizes);
        if (day > 0) gain += comes ? size.vcpus : -size.vcpus;
        else stays.push(stay(comes ? -day : 100, comes ? null : -day, { flavor: size }));
      }
      const now = { ...figures, pools: { 'shared-vcpus': { used: 10_000, room } } };
      const past = pastOf(state, [{ hosts, figures: now }], stays, NOW);
      const { runOut } = outlookOf([...past, { at: NOW, source: 'recorded', scopes: [now] }]);
      return runOut.earliest <= Math.ceil(day) && Math.ceil(day) <= (runOut.latest ?? Infinity);
    });
    // Whole days widen the range a little.
    expect(held.length).toBeGreaterThan(760);
    expect(held.length).toBeLessThan(870);
  });
});
