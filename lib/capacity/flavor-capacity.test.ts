import fc from 'fast-check';
import { expect, test } from 'vitest';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { hostSchema } from '@/lib/model/host';
import { layoutFromSize, layoutFromTotals } from '@/lib/model/partly-known';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cluster, fill, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { ratiosByHost } from './cpu-ratios';
import { roomByFlavor } from './fragmentation';
import { capacityReport } from './report';
import { describeCapacity, describeLimits, describeRatio, describeSlots } from './report-words';
import { scoreOf } from './score';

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
  ['No host suits it: Dedicated CPUs on 1 host', [host('a')], {}],
  [
    'Public IPv4 addresses, Dedicated CPUs on 1 host',
    [pinnedHost('a')],
    { settings: { publicIps: 1 } },
  ],
  [
    'Hosts kept for certain projects have room for 2',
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
