import { expect, test } from 'vitest';
import { describeShortage } from '@/lib/scheduler/policy';
import {
  cluster,
  fill,
  flavor,
  host,
  pinned,
  pinnedHost,
  sharedHost,
  start,
  vm,
} from '@/test/builders';
import { fitReport } from './fit-report';
import { describeFit, describeOutlook, describeRemedy } from './fit-words';

const remedies = (state, vmFlavor) => fitReport(state, vm('new', vmFlavor)).remedies;

test('a fragmented host offers moves, and the two-node variant', () => {
  const state = cluster([pinnedHost('a', { nodes: 2 }), pinnedHost('small', { cpus: 4 })]);
  start(state, pinned(4), { on: 'a' });
  start(state, pinned(4), { on: 'a' });
  const report = fitReport(state, vm('new', pinned(8, 2)));
  expect(report.remedies).toEqual([
    { kind: 'make-room', curableHosts: 1 },
    { kind: 'two-nodes', host: 'a' },
  ]);
  expect(describeOutlook(report)).toContain('must fit on one node');
  expect(report.funnel.slice(-2)).toEqual([
    { rule: 'memory', remaining: 1 },
    { rule: 'numa', remaining: 0 },
  ]);
});

test('a guest that no node could ever hold is not curable by moves', () => {
  expect(remedies(cluster([pinnedHost('a', { nodes: 2 })]), pinned(9))).toEqual([]);
});

test('a host whose pins are unknown is in doubt, unless it could never take the VM', () => {
  const hosts = [
    pinnedHost('a', { known: 'layout' }),
    pinnedHost('b', { known: 'layout', cpus: 2 }),
  ];
  const report = fitReport(cluster(hosts), vm('new', pinned(4)));
  expect(describeFit(report)).toContain('may fit');
  expect(report.remedies).toEqual([{ kind: 'import-layouts', hosts: ['a'], mayFitNow: true }]);

  const tooLarge = fitReport(cluster(hosts), vm('new', pinned(64)));
  expect(describeFit(tooLarge)).toContain('fits on none');
  expect(tooLarge.remedies).toEqual([]);
});

test('the one setting in the way is named', () => {
  const aggregates = [{ name: 'gpu', metadata: { instance_type: 'other' }, hosts: ['kept'] }];
  const hosts = [
    host('off', { status: 'disabled' }),
    host('kept'),
    host('small', { status: 'disabled', cpus: 1 }),
  ];
  expect(remedies(cluster(hosts, { aggregates }), flavor(2)).map(describeRemedy)).toEqual([
    'Enable a host. It would fit on off.',
    'Only the filter "Flavor aggregates" keeps it off 1 host.',
  ]);
});

test('the ratio that is proposed is enough', () => {
  const state = cluster([host('a', { cpus: 6, cpuRatio: 1 })]);
  const vms = fill(state, flavor(2));
  const { to } = remedies(state, flavor(2)).find(({ kind }) => kind === 'raise-ratio');
  expect(to).toBe(1.34);
  expect(start(cluster([host('a', { cpus: 6, cpuRatio: to })], { vms }), flavor(2))).not.toBeNull();
});

test("no ratio is proposed that an aggregate's would override", () => {
  const aggregates = [{ name: 'capped', metadata: { cpu_allocation_ratio: '1' }, hosts: ['a'] }];
  const state = cluster([host('a', { cpus: 6, cpuRatio: 1 }), host('tiny', { cpus: 1 })], {
    aggregates,
  });
  fill(state, flavor(2));
  expect(remedies(state, flavor(2)).map(({ kind }) => kind)).toEqual(['make-room']);
});

test('a lone host is offered no moves, and no more of a ratio than it needs', () => {
  const state = cluster([
    host('a', { cpus: 8, cpuRatio: 8, gib: 256 }),
    host('off', { cpus: 1, status: 'down' }),
  ]);
  fill(state, flavor(8));
  expect(remedies(state, flavor(8))).toMatchObject([{ kind: 'raise-ratio', from: 8, to: 9 }]);
});

test('a quota is reported once, and takes nothing from the slots', () => {
  const state = cluster([pinnedHost('a')], {
    projects: [{ name: 'default', quota: { vcpus: 3 } }],
  });
  expect(fitReport(state, vm('new', pinned(4)))).toMatchObject({
    placement: null,
    slots: 2,
    clusterShortages: [{ rule: 'quota', needed: 4, available: 3 }],
    remedies: [{ kind: 'raise-limit', rule: 'quota' }],
  });
});

test('a quota below current use says by how much, and the cloud refuses it too', () => {
  const state = cluster([host('a')], { projects: [{ name: 'default', quota: { vcpus: 3 } }] });
  state.put({ ...start(state, flavor(4), { project: 'other' }), project: 'default' });
  const report = fitReport(state, vm('new', flavor(1)));
  expect(report).toMatchObject({ cloudAdmits: false, map: null });
  expect(describeShortage(report.clusterShortages[0])).toContain(
    'already passed by 1, and this needs 1',
  );
});

test('a pinned flavor on hosts with no dedicated set says so', () => {
  expect(remedies(cluster([sharedHost('a')]), pinned(2))).toEqual([{ kind: 'add-dedicated-set' }]);
});
