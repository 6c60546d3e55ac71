import { expect, test } from 'vitest';
import {
  cluster,
  fill,
  flavor,
  host,
  pinned,
  pinnedHost,
  policy,
  shortages,
  start,
  vm,
} from '@/test/builders';
import { describeShortage } from '../policy';
import { runningAt } from '../schedule';

const inAggregate = (metadata) => ({ aggregates: [{ name: 'agg', metadata, hosts: ['a'] }] });
const load = (cpuPercent) => [
  { host: 'a', at: '2026-01-01T00:00:00Z', cpuPercent, memoryUsedMiB: 0 },
];

/* Each row: the host, the cluster, the flavor and the VM's options; then the one refusal, or null. */
test.each([
  [
    { ramRatio: 2 },
    {},
    flavor(1, 65),
    {},
    'Needs 65 GiB of memory, and the host offers one VM at most 64 GiB.',
  ],
  [
    { diskGiB: 100, reservedDiskGiB: 20 },
    {},
    flavor(1, 1, {}, { diskGiB: 50, ephemeralGiB: 40 }),
    {},
    'Needs 90 GiB of disk, and the host offers one VM at most 80 GiB.',
  ],
  [{ diskGiB: 10 }, {}, flavor(1, 1, { 'resources:DISK_GB': '0' }, { diskGiB: 50 }), {}, null],
  [{}, {}, flavor(1, 1, { 'resources:VGPU': '1' }), {}, 'Needs 1 VGPU, and the host offers none.'],
  [
    {},
    {},
    flavor(1, 1, { 'trait:CUSTOM_A': 'required' }),
    {},
    'The host lacks the required trait CUSTOM_A.',
  ],
  [
    { traits: ['CUSTOM_A'] },
    {},
    flavor(1, 1, { 'trait:CUSTOM_A': 'forbidden' }),
    {},
    'The host has the forbidden trait CUSTOM_A.',
  ],
  [{}, {}, flavor(1), { zone: 'nova' }, null],
  [
    {},
    inAggregate({ availability_zone: 'east' }),
    flavor(1),
    { zone: 'west' },
    'The host is in zone east, not west.',
  ],
  [
    {},
    inAggregate({ flavor_class: 'compute, memory' }),
    flavor(1),
    {},
    'The host is set aside for class compute, memory, not standard.',
  ],
  [
    {},
    inAggregate({ flavor_class: 'compute, memory' }),
    flavor(1, 1, {}, { class: 'memory' }),
    {},
    null,
  ],
  [
    {},
    { ...inAggregate({ flavor_class: 'compute' }), policy: policy([], { filters: [] }) },
    flavor(1),
    {},
    null,
  ],
  [
    {},
    {},
    flavor(1),
    { hostAffinity: { rule: 'must', hosts: ['b'] } },
    'The VM must run on certain hosts, and this is not one of them.',
  ],
  [
    {},
    {},
    flavor(1),
    { hostAffinity: { rule: 'must-not', hosts: ['a'] } },
    'The VM must not run on this host.',
  ],
  [{}, {}, flavor(1), { hostAffinity: { rule: 'should-not', hosts: ['a'] } }, null],
  [
    {},
    { policy: policy(['cpu-overload']), usage: load(81) },
    flavor(1),
    {},
    "The host's CPU load is 81%, above the limit of 80%.",
  ],
  [{}, { policy: policy(['cpu-overload']) }, flavor(1), {}, null],
  [
    {},
    { policy: policy(['cluster-maintenance']) },
    flavor(1),
    {},
    'The cluster is in maintenance: only highly available VMs may start.',
  ],
  [{}, { policy: policy(['cluster-maintenance']) }, flavor(1), { highlyAvailable: true }, null],
])('row %#', (hostOptions, parts, vmFlavor, options, refusal) => {
  const found = shortages(cluster([host('a', hostOptions)], parts), 'a', vmFlavor, options);
  expect(found.map(describeShortage)).toEqual(refusal ? [refusal] : []);
});

test.each([
  [
    'counted resources',
    { resources: { VGPU: 5 } },
    {},
    flavor(1, 1, { 'resources1:VGPU': '2' }),
    2,
  ],
  ["a flavor's cap", {}, {}, flavor(1, 1, { 'headroom:max_per_host': '3' }), 3],
  [
    "an aggregate's cap",
    {},
    inAggregate({ 'max_per_flavor:s1.1': '2' }),
    flavor(1, 1, { 'headroom:max_per_host': '3' }),
    2,
  ],
  [
    "an aggregate's RAM ratio",
    { gib: 8, ramRatio: 2 },
    inAggregate({ ram_allocation_ratio: '1.5' }),
    flavor(1, 2),
    6,
  ],
  ['public addresses', {}, { settings: { publicIps: 4 } }, flavor(1), 4],
])('%s limits how many start', (_label, hostOptions, parts, vmFlavor, started) => {
  expect(fill(cluster([host('a', hostOptions)], parts), vmFlavor)).toHaveLength(started);
});

test('starts in flight hold their room and count as IO operations', () => {
  const state = cluster([pinnedHost('a')], {
    policy: policy(['io-ops-limit'], { properties: { max_io_ops_per_host: 1 } }),
  });
  const placement = { host: 'a', cells: [{ cell: 0, pins: [0, 1] }] };
  const pending = { ...vm('pending', pinned(2)), claim: placement };
  state.put(pending);
  expect(shortages(state, 'a', pinned(2))).toMatchObject([{ rule: 'io-ops-limit' }]);
  state.put(runningAt(pending, placement));
  expect(start(state, pinned(2)).placement.cells[0].pins).toEqual([2, 3]);
});

test('a mixed guest with an unpinned node fits from Nova 28', () => {
  const specs = { 'hw:cpu_policy': 'mixed', 'hw:cpu_dedicated_mask': '0-1', 'hw:numa_nodes': '2' };
  const hosts = [host('a', { nodes: 2, cpus: 4, dedicatedSet: '0-1,4-5', sharedSet: '2-3,6-7' })];
  const fits = (novaRelease) =>
    start(cluster(hosts, { settings: { novaRelease } }), flavor(4, 2, specs)) !== null;
  expect([fits(27), fits(28)]).toEqual([false, true]);
});

test('from Nova 30 a pinned guest cannot count on memory that is in huge pages', () => {
  const hosts = [pinnedHost('a', { gib: 16, hugePages: [{ sizeKiB: 1024 ** 2, total: 8 }] })];
  const started = (novaRelease) =>
    fill(cluster(hosts, { settings: { novaRelease } }), pinned(1, 4)).length;
  expect([started(29), started(30)]).toEqual([4, 2]);
});
