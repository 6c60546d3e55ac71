import { expect, test } from 'vitest';
import { runningAt } from '@/lib/scheduler/schedule';
import { cluster, flavor, host, pinned, pinnedHost, policy, start, vm } from '@/test/builders';
import { describeFindings, findingsReport } from '.';

function found(state, id) {
  const finding = findingsReport(state).findings.find((each) => each.id === id);
  return (
    finding && [finding.severity, ...finding.evidence.map(({ name, text }) => `${name}: ${text}`)]
  );
}

const pinnedAt = (id, pins) =>
  runningAt(vm(id, pinned(pins.length)), { host: 'a', cells: [{ cell: 0, pins }] });
const floatingOn = (id, name, options) =>
  runningAt(vm(id, flavor(1), options), { host: name, cells: [] });
const ratioAggregate = (name, ratio) => ({
  name,
  hosts: ['a'],
  metadata: { cpu_allocation_ratio: ratio },
});

test('a healthy cluster, and an empty one, have no finding', () => {
  const state = cluster([pinnedHost('a'), pinnedHost('b')], { flavors: [pinned(4)] });
  start(state, pinned(4));
  expect(describeFindings(findingsReport(state))).toBe('Nothing was found.');
  expect(findingsReport(cluster([])).findings).toEqual([]);
});

test('pins that overlap, or lie outside the dedicated set', () => {
  const state = cluster([host('a', { dedicatedSet: '2-7', sharedSet: '0-1' })], {
    vms: [pinnedAt('v', [2, 3]), pinnedAt('w', [2, 3]), pinnedAt('stray', [1, 4])],
  });
  expect(found(state, 'overlapping-pins')).toEqual(['serious', 'a: v and w share CPUs 2-3.']);
  expect(found(state, 'pins-outside-set')).toEqual([
    'serious',
    'a: stray is on CPU 1, and the dedicated set is 2-7.',
  ]);
});

test('case 8: conflicting aggregates, and drift from what the cloud admits', () => {
  const aggregates = [ratioAggregate('loose', '3'), ratioAggregate('strict', '2')];
  const state = cluster([host('a', { cpus: 16, cpuRatio: 4 })], { aggregates });
  expect(found(state, 'conflicting-ratios')[1]).toBe(
    'a: cpu_allocation_ratio is 3 in loose and 2 in strict. 2 wins.',
  );
  expect(found(state, 'ratio-drift')[1]).toContain('the cloud admits 64, policy allows 32');
});

test('aggregates that agree with each other and the host are no finding', () => {
  const aggregates = [ratioAggregate('one', '4'), ratioAggregate('two', '4.0')];
  expect(findingsReport(cluster([host('a')], { aggregates })).findings).toEqual([]);
});

test('an optimised class is overcommitted only where it floats, or its memory is', () => {
  const state = cluster([host('a'), pinnedHost('b'), pinnedHost('c', { ramRatio: 1.5 })]);
  start(state, flavor(2, 1, {}, { class: 'compute' }), { id: 'floats', on: 'a' });
  for (const on of ['b', 'c']) start(state, pinned(2, 1, {}, { class: 'memory' }), { id: on, on });
  expect(found(state, 'optimised-overcommitted')).toEqual([
    'warning',
    'a: floats: not pinned, at a CPU ratio of 4.',
    'c: c: the RAM ratio is 1.5, with 1 GiB allocated on 64 GiB.',
  ]);
});

test('high priority on oversubscribed memory turns serious once more is given out than exists', () => {
  const state = cluster([host('a', { dedicatedSet: '0-3', sharedSet: '4-7', ramRatio: 1.5 })], {
    policy: policy([], { filters: [] }),
  });
  start(state, pinned(2, 8), { priority: 'high' });
  expect(found(state, 'high-priority-memory')[0]).toBe('warning');
  start(state, flavor(2, 60));
  expect(found(state, 'high-priority-memory')[0]).toBe('serious');
});

test('shares above 10000 matter only where a cgroup v2 host could take the flavor', () => {
  const flavors = [16_384, 10_000].map((shares, index) =>
    flavor(index + 1, 1, { 'quota:cpu_shares': String(shares) }),
  );
  const exposed = cluster([host('a', { cgroupVersion: 2 }), host('b')], { flavors });
  expect(found(exposed, 'shares-cgroup-v2')).toEqual([
    'serious',
    's1.1: It has 16,384 shares, and may be sent to 1 host on cgroup v2 and 1 host whose cgroup version is unknown.',
  ]);
  const spared = cluster([host('a', { cgroupVersion: 1 }), pinnedHost('b')], { flavors });
  expect(found(spared, 'shares-cgroup-v2')).toBeUndefined();
});

test('swap must cover what the RAM ratio adds', () => {
  const withSwap = (gib) => cluster([host('a', { ramRatio: 1.5, swapMiB: gib * 1024 })]);
  expect(found(withSwap(31), 'too-little-swap')).toEqual([
    'warning',
    'a: A RAM ratio of 1.5 needs 32 GiB of swap, and the host has 31 GiB.',
  ]);
  expect(found(withSwap(32), 'too-little-swap')).toBeUndefined();
  expect(found(withSwap(32), 'swap-unknown')).toBeUndefined();
});

test('unknown swap is not taken for none', () => {
  const state = cluster([host('a', { ramRatio: 1.5 })]);
  expect(found(state, 'too-little-swap')).toBeUndefined();
  expect(findingsReport(state).clear.map(({ id }) => id)).not.toContain('too-little-swap');
  expect(found(state, 'swap-unknown')).toEqual([
    'note',
    'a: A RAM ratio of 1.5 needs 32 GiB of swap.',
  ]);
});

test('broken affinity, of groups and of hosts', () => {
  const state = cluster([host('a'), host('b')], {
    groups: [
      { name: 'db', policy: 'anti-affinity' },
      { name: 'app', policy: 'affinity' },
      { name: 'wish', policy: 'soft-anti-affinity' },
    ],
    vms: [
      ...['db1', 'db2'].map((id) => floatingOn(id, 'a', { group: 'db' })),
      ...['a', 'b'].map((name) => floatingOn(`app-${name}`, name, { group: 'app' })),
      ...['w1', 'w2'].map((id) => floatingOn(id, 'a', { group: 'wish' })),
      floatingOn('licensed', 'b', { hostAffinity: { rule: 'must', hosts: ['a'] } }),
    ],
  });
  expect(found(state, 'broken-affinity')).toEqual([
    'serious',
    'db: It allows 1 VM a host, and has db1 and db2 on a.',
    'app: It must be on one host, and is on 2: app-a on a; app-b on b.',
    'b: licensed: The VM must run on certain hosts, and this is not one of them.',
  ]);
});

test.each([
  [1, 'serious'],
  [10, 'warning'],
  [100, undefined],
])('a pool of %i addresses, on hosts with room for 32 VMs, is %s', (publicIps, severity) => {
  const state = cluster([host('a')], { settings: { publicIps } });
  start(state, flavor(1));
  expect(found(state, 'ipv4-running-out')?.[0]).toBe(severity);
});

test.each([
  [false, 'warning', 'a: big: no other host has room for p6.1.'],
  [true, 'serious', 'a: big (highly available): no other host has room for p6.1.'],
])('a failure that cannot be absorbed, highly available: %s', (highlyAvailable, ...expected) => {
  const state = cluster([pinnedHost('a'), pinnedHost('b', { nodes: 2, cpus: 4 })]);
  start(state, pinned(6), { id: 'big', highlyAvailable });
  expect(found(state, 'host-failure')).toEqual(expected);
});

test('VMs on a host that is down, or running on one without power', () => {
  const vms = [floatingOn('v', 'a'), { ...floatingOn('w', 'a'), state: 'stopped' }];
  const withStatus = (status) =>
    found(cluster([host('a', { status }), host('b', { status })], { vms }), 'vms-on-down-host');
  expect(withStatus('down')).toEqual(['serious', 'a: It is down, with 2 VMs: v and w.']);
  expect(withStatus('powered-off')).toEqual(['serious', 'a: It has no power, with 1 VM: v.']);
  expect(withStatus('maintenance')).toBeUndefined();
});

test('VMs that cannot use huge pages, in more memory than the pool leaves', () => {
  const pages = [
    { sizeKiB: 4, total: 2_097_152 },
    { sizeKiB: 1_048_576, total: 56 },
  ];
  const cells = [{ id: 0, cores: [[0], [1], [2], [3]], memoryMiB: 65_536, pages }];
  const sized = (id, extraSpecs, placed = []) =>
    runningAt(vm(id, { ...flavor(1), memoryMiB: 8192, extraSpecs }), { host: 'a', cells: placed });
  const huge = sized('huge', { 'hw:mem_page_size': 'any' }, [
    { cell: 0, pins: [], pageSizeKiB: 1_048_576 },
  ]);
  const holding = (...vms) =>
    found(
      cluster([host('a', { cells, reservedMemoryMiB: 0 })], { vms }),
      'memory-outside-huge-pages',
    );
  expect(holding(huge, sized('v', {}))).toBeUndefined();
  expect(holding(huge, sized('v', {}), sized('w', {}))).toEqual([
    'serious',
    'a: 16 GiB is given to VMs that cannot use its 56 GiB of huge pages, and it has 8 GiB for them.',
  ]);
});
