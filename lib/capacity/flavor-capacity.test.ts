import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { hostSchema } from '@/lib/model/host';
import { layoutFromSize, layoutFromTotals } from '@/lib/model/partly-known';
import { seededRandom } from '@/lib/model/random';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import {
  cluster,
  fill,
  flavor,
  host,
  pinned,
  pinnedHost,
  policy,
  sharedHost,
  start,
} from '@/test/builders';
import { ratiosByHost } from './cpu-ratios';
import { CapacityLedger } from './flavor-capacity';
import { capacityReport } from './report';
import { describeCapacity, describeLimits, describeRatio, describeSlots } from './report-words';
import { roomByFlavor, scoreOf } from './score';

const WIDE = { 'hw:numa_nodes': '2' };
const PAIRS = { 'hw:cpu_thread_policy': 'require' };
const EMULATOR = { 'hw:emulator_threads_policy': 'isolate' };
const FLAVORS = [
  flavor(2, 3),
  pinned(1, 1),
  pinned(3, 2, EMULATOR),
  pinned(2, 2, WIDE),
  pinned(6, 3, { 'hw:numa_nodes': '3' }),
  pinned(2, 2, { ...WIDE, ...EMULATOR }),
  pinned(2, 6, { ...WIDE, 'hw:mem_page_size': 'any' }),
  flavor(2, 4, WIDE),
  flavor(4, 2, { ...WIDE, 'hw:cpu_policy': 'mixed', 'hw:cpu_dedicated_mask': '0,2' }),
  pinned(1, 1, PAIRS),
  pinned(3, 1, PAIRS),
  pinned(4, 2, { ...PAIRS, ...WIDE }),
  pinned(2, 1, { ...PAIRS, ...EMULATOR }),
].map((each, index) => ({ ...each, name: `f${index}` }));

const anyHost = fc.record({
  nodes: fc.integer({ min: 1, max: 5 }),
  threads: fc.constantFrom(1, 2, 2, 4),
  sharedEvery: fc.constantFrom(3, 4, 7),
  ramRatio: fc.constantFrom(1, 1.5),
});

function buildHost({ sharedEvery, ...options }, index) {
  const cpus = range(0, options.nodes * 12);
  return host(`h${index}`, {
    ...options,
    cpus: 12,
    gib: 16,
    hugePages: [{ sizeKiB: 1024 ** 2, total: 5 }],
    sharedSet: cpus.filter((cpu) => cpu % sharedEvery === 0).join(),
    dedicatedSet: cpus.filter((cpu) => cpu % sharedEvery !== 0).join(),
  });
}

test('starting as many as the report says succeeds, and one more fails', () => {
  const anySettings = fc.record({
    cellOrder: fc.constantFrom('pack', 'spread'),
    novaRelease: fc.constantFrom(26, 30),
    publicIps: fc.constantFrom(null, null, 20),
  });
  const anyHosts = fc.array(anyHost, { minLength: 1, maxLength: 2 });
  const anyVms = fc.array(fc.constantFrom(...FLAVORS), { maxLength: 14 });
  fc.assert(
    fc.property(anyHosts, anySettings, anyVms, (hosts, settings, running) => {
      const state = cluster(hosts.map(buildHost), { settings, flavors: FLAVORS });
      for (const each of running) start(state, each);
      const counted = capacityReport(state).flavors.map(({ slots }) => slots);
      expect(counted).toEqual(FLAVORS.map((each) => state.trial(() => fill(state, each).length)));
    }),
    { seed: 7, numRuns: 120 },
  );
}, 120_000);

/** The state after a change to its catalog, built as the cache builds it. */
function edited(state, changes) {
  return new ClusterState({ ...state.toSnapshot(), ...changes, vms: [] }, state);
}

function withHost(state, name, changes) {
  const change = (spec) => (spec.name === name ? { ...spec, ...changes } : spec);
  return edited(state, { hosts: state.catalog.hosts.map(change) });
}

test('a ledger that is kept through changes agrees with a count of the whole fleet', async () => {
  const hosts = fc.sample(anyHost, { seed: 3, numRuns: 230 }).map(buildHost);
  let state = cluster(hosts, { flavors: FLAVORS, settings: { publicIps: 4000 } });
  const ledger = new CapacityLedger();
  const random = seededRandom(1);
  let started = 0;
  function churn() {
    start(state, random.pick(FLAVORS), { id: `vm-${started++}`, on: random.pick(hosts).name });
    if (state.vms.size > 5) state.remove(random.pick([...state.vms.keys()]));
    state.trial(() => start(state, FLAVORS[0], { id: 'tried' }));
  }
  const edits = [
    () => state,
    () => withHost(state, random.pick(hosts).name, { status: 'disabled' }),
    () => edited(state, { hosts: [host(`new-${started}`), ...state.catalog.hosts] }),
    () => edited(state, { flavors: state.catalog.flavors.toReversed() }),
  ];
  for (const edit of [...edits, ...edits]) {
    churn();
    state = edit();
    await ledger.prepare(state, async () => churn());
    expect(ledger.total(state)).toEqual(new CapacityLedger().total(state));
    expect(ledger.total(state).flavors).toMatchObject(
      roomByFlavor(state).map(({ slots, pooledSlots }) => ({ slots, pooledSlots })),
    );
  }
});

test('a ledger counts again only where a change can matter', async () => {
  const hosts = range(0, 300).map((index) => host(`h${index}`));
  const state = cluster(hosts, { flavors: [flavor(1)] });
  const ledger = new CapacityLedger();
  async function slicesCounted(of) {
    const pause = vi.fn();
    await ledger.prepare(of, pause);
    return pause.mock.calls.length;
  }
  expect(await slicesCounted(state)).toBe(3);
  state.trial(() => start(state, flavor(1)));
  expect(await slicesCounted(state)).toBe(0);
  start(state, flavor(1));
  expect(await slicesCounted(state)).toBe(1);
  expect(await slicesCounted(withHost(state, 'h7', { cpuRatio: 2 }))).toBe(1);
  const aggregates = [{ name: 'rack', hosts: ['h7'], metadata: {} }];
  expect(await slicesCounted(edited(state, { aggregates }))).toBe(3);
});

test('the report scores a cluster as the planner does', () => {
  const state = new ClusterState(demoCloud());
  expect(capacityReport(state).score).toEqual(scoreOf(state, roomByFlavor(state)));
}, 60_000);

test('case 5: the reserve comes off before the ratio', () => {
  const state = cluster([host('a', { cpus: 64, gib: 512, reservedCpus: 8, cpuRatio: 4 })]);
  const { resources, ratios } = capacityReport(state);
  expect(resources.find(({ id }) => id === 'shared-vcpus').capacity).toBe(224);
  expect(ratios.cluster).toMatchObject({ sharedVcpus: 224, global: 4, extreme: 4 });
});

test('case 6: a host with no shared set has no extreme ratio', () => {
  const state = cluster([pinnedHost('a', { cpus: 48 })]);
  start(state, pinned(30));
  const report = capacityReport(state);
  expect(describeCapacity(report)).toContain('Dedicated CPUs: 30 of 48');
  expect(describeRatio(report.ratios.cluster, 'extreme')).toBe('no shared pool');
});

test('a counted resource that limits a flavor is named', () => {
  const hosts = [pinnedHost('a', { resources: { VGPU: 1 } })];
  const flavors = [pinned(1, 1, { 'resources:VGPU': '1' })];
  expect(describeLimits(capacityReport(cluster(hosts, { flavors })).flavors[0])).toBe(
    'VGPU on 1 host',
  );
});

test('case 7: three slots, limited by CPU, with six CPUs stranded', () => {
  const hosts = ['a', 'b', 'c'].map((name) => pinnedHost(name, { cpus: 6 }));
  const off = pinnedHost('off', { status: 'disabled' });
  const report = capacityReport(cluster([...hosts, off], { flavors: [pinned(4)] }));
  expect(report.flavors[0]).toMatchObject({
    slots: 3,
    pooledSlots: 4,
    limits: [{ rule: 'dedicated-cpus', hosts: 3 }],
    stranded: { dedicatedCpus: 6 },
  });
  expect(report.stranded.dedicatedCpus).toBe(6);
});

test("the ratios of openEuler's example", () => {
  const example = host('a', { cpus: 14, dedicatedSet: '0-11', sharedSet: '12-13', cpuRatio: 8 });
  expect(ratiosByHost(cluster([example]))).toMatchObject([{ global: 2, extreme: 8 }]);
});

test.each([
  ['NUMA fit on 1 host', [pinnedHost('a', { nodes: 2, cpus: 6 })], {}],
  ['Memory on 1 host', [pinnedHost('a', { gib: 1 })], {}],
  ['No host suits it: Dedicated CPUs on 1 host', [sharedHost('a')], {}],
  [
    'Public IPv4 addresses, Dedicated CPUs on 1 host',
    [pinnedHost('a')],
    { settings: { publicIps: 1 } },
  ],
  [
    'Hosts kept for x have room for 2',
    [pinnedHost('a')],
    { aggregates: [{ name: 'own', hosts: ['a'], metadata: { filter_tenant_id: 'x' } }] },
  ],
])('the limit reads "%s"', (words, hosts, parts) => {
  const report = capacityReport(cluster(hosts, { flavors: [pinned(4)], ...parts }));
  expect(describeLimits(report.flavors[0])).toBe(words);
});

test('what is unknown is not counted as zero', () => {
  const totals = layoutFromTotals({ dedicatedCpus: 8, sharedCpus: 2, memoryMiB: 65_536 });
  const vague = [
    hostSchema.parse({ name: 'totals', ...totals }),
    hostSchema.parse({ name: 'name', ...layoutFromSize(), reservedMemoryMiB: 0 }),
  ];
  const state = cluster(vague, { flavors: [pinned(4), flavor(1)] });
  expect(capacityReport(state).flavors.map(describeSlots)).toEqual(['unknown', 'at least 8']);
  expect(ratiosByHost(state).map((row) => describeRatio(row, 'global'))).toEqual([
    '1.6',
    'unknown',
  ]);
});

test('an empty cluster, and a flavor that cannot boot, give plain data', () => {
  const report = capacityReport(
    cluster([], { flavors: [flavor(1), flavor(3, 1, { 'hw:numa_nodes': '2' })] }),
  );
  expect(JSON.parse(JSON.stringify(report))).toEqual(report);
  expect(report.flavors).toMatchObject([
    { slots: 0, problem: null },
    { slots: 0, problem: expect.stringContaining('do not split evenly') },
  ]);
});

test('an overloaded host has no slots, for as long as it is overloaded', () => {
  const parts = { policy: policy(['cpu-overload']), flavors: [pinned(2)] };
  const state = cluster([pinnedHost('a'), pinnedHost('b')], parts);
  const ledger = new CapacityLedger();
  function slotsAt(cpuPercent) {
    state.setUsage([{ host: 'a', at: '2026-01-01T00:00:00.000Z', cpuPercent, memoryUsedMiB: 0 }]);
    const started = state.trial(() => fill(state, pinned(2)).length);
    return [ledger.total(state).flavors[0].slots, started];
  }
  expect([slotsAt(10), slotsAt(95), slotsAt(10)]).toEqual([
    [8, 8],
    [4, 4],
    [8, 8],
  ]);
});
