import { describe, expect, test } from 'vitest';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { addedViolations } from '@/lib/scheduler/violations';
import { cluster, fill, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { applyChange, changeSchema } from './change';
import { copyOf } from './copy';
import { DEPLOYMENT_IDS } from './deployments';

function changed(state, change) {
  const { after, summary } = applyChange(state.toSnapshot(), changeSchema.parse(change));
  return { state: new ClusterState(after), summary };
}

const hostsTaking = (state, each) =>
  state.hosts
    .filter(({ name }) => state.trial(() => start(state, each, { id: 'probe', on: name })))
    .map(({ name }) => name);

test('a copy is at rest, and has nothing that could act', () => {
  const settings = { planning: { automatic: { enabled: true } }, simulation: { usage: true } };
  const state = cluster([host('a'), host('b')], { settings });
  const there = { host: 'b', cells: [] };
  const moving = start(state, flavor(1), { id: 'moving', on: 'a', cloudId: 'real' });
  state.put({ ...moving, claim: there, cloudState: 'migrating' });
  state.put({ ...moving, id: 'starting', state: 'stopped', placement: null, claim: there });

  const copy = copyOf(state.toSnapshot(), 'copy');
  expect(copy.cluster.settings).toMatchObject({
    planning: { automatic: { enabled: false } },
    simulation: { usage: false },
  });
  expect(copy.vms).toMatchObject([
    { placement: { host: 'a' }, claim: null },
    { placement: { host: 'b' }, claim: null, state: 'running' },
  ]);
  expect(JSON.stringify(copy.vms)).not.toMatch(/cloudId|cloudState/);
});

test('new hosts are enabled, and join the aggregates of their model', () => {
  const before = cluster([host('new-01', { status: 'down' })], {
    aggregates: [{ name: 'rack', hosts: ['new-01'] }],
  });
  const { state } = changed(before, { kind: 'add-hosts', like: 'new-01', count: 2 });
  expect(state.catalog.aggregates[0].hosts).toEqual(['new-01', 'new-02', 'new-03']);
  expect(hostsTaking(state, flavor(1))).toEqual(['new-02', 'new-03']);
});

test.each([
  ['fail-hosts', 'Failed', ['down', 'enabled']],
  ['remove-hosts', 'Removed', ['enabled']],
])('%s places what fits elsewhere, even past a lowered quota', (kind, verb, statuses) => {
  const full = cluster([pinnedHost('a'), pinnedHost('b')]);
  for (const on of ['a', 'a', 'b']) start(full, pinned(4), { on });
  const snapshot = full.toSnapshot();
  snapshot.projects[0].quota.vms = 1;
  const { state, summary } = changed(new ClusterState(snapshot), { kind, hosts: ['a'] });
  expect(summary).toBe(`${verb} a. 1 VM moved, and 1 VM found no host.`);
  expect(state.hosts.map(({ spec }) => spec.status)).toEqual(statuses);
  expect(state.host('b').used.dedicatedCpus).toBe(8);
  expect(addedViolations(full, state)).toEqual([]);
});

test("a ratio takes effect past an aggregate's own, and a lower one evicts nothing", () => {
  const aggregates = [{ name: 'pool', hosts: ['a'], metadata: { cpu_allocation_ratio: '1' } }];
  const before = cluster([host('a', { cpuRatio: 1, gib: 999 })], { aggregates });
  const { state } = changed(before, { kind: 'ratios', aggregate: 'pool', cpuRatio: 2 });
  expect(fill(state, flavor(8))).toHaveLength(2);
  expect(changed(state, { kind: 'ratios', cpuRatio: 1 }).summary).toBe(
    'Set the CPU ratio to 1 on 1 host. 2 VMs stay in breach of it.',
  );
});

test.each([
  [{ kind: 'fail-hosts', hosts: ['zz'] }, 'no host named zz'],
  [{ kind: 'add-hosts', like: 'zz', count: 1 }, 'no host named zz'],
  [{ kind: 'ratios' }, 'Enter a CPU ratio'],
  [{ kind: 'policy', preset: 'zz' }, 'no policy named zz'],
  [{ kind: 'deployment', deployment: 'by-class' }, 'No flavor is of class compute or memory'],
  [{ kind: 'deployment', deployment: 'big-memory' }, 'a flavor above 30 GiB'],
])('%o is refused', (change, words) => {
  expect(() => changed(cluster([host('a'), host('b')]), change)).toThrow(words);
});

describe('the deployment examples', () => {
  const small = flavor(1, 4, { 'aggregate_instance_extra_specs:pool': 'old' });
  const huge = flavor(4, 48);
  const compute = flavor(2, 5, {}, { class: 'compute' });
  const memory = flavor(4, 63, {}, { class: 'memory' });

  function deployed(deployment) {
    const traitsOf = (index) => (index < 2 ? ['HW_CPU_X86_AMD_SVM'] : []);
    const hosts = range(0, 4).map((index) =>
      host(`h${index}`, { gib: 256, traits: traitsOf(index) }),
    );
    const before = cluster([...hosts, host('gpu', { gib: 256 })], {
      flavors: [small, huge, compute, memory],
      aggregates: [
        { name: 'old', hosts: ['h3'], metadata: { pool: 'old', flavor_class: 'standard' } },
        { name: 'gpu', hosts: ['gpu'], metadata: { flavor_class: 'gpu' } },
      ],
    });
    for (const _ of range(0, 10)) start(before, small, { on: 'h3' });
    start(before, compute, { on: 'h0' });
    return changed(before, { kind: 'deployment', deployment, cpuRatio: 6 });
  }

  test.each([
    ['any', ['h0 h1 h2 h3', 'h0 h1 h2 h3', 'h0 h1 h2 h3', 'h0 h1 h2 h3']],
    ['by-class', ['h1 h2 h3', 'h1 h2 h3', 'h0', 'h0']],
    ['by-vendor', ['h0 h1', 'h0 h1', 'h2 h3', 'h2 h3']],
    ['big-memory', ['h0 h2 h3', 'h0 h1 h2 h3', 'h0 h2 h3', 'h0 h1 h2 h3']],
    ['mixed', ['h0', 'h0 h1', 'h3', 'h2 h3']],
  ])('%s decides where each flavor may run', (deployment, expected) => {
    const { state } = deployed(deployment);
    const taking = state.catalog.flavors.map((each) => hostsTaking(state, each).join(' '));
    expect(taking).toEqual(expected);
  });

  test('only standard hosts are overcommitted, and VMs move to their side', () => {
    const { state, summary } = deployed('by-vendor');
    expect(state.hosts.map(({ spec }) => spec.cpuRatio)).toEqual([6, 6, 1, 1, 4]);
    expect(summary).toContain('11 VMs moved, and none was left without a host.');
  });

  test.each(DEPLOYMENT_IDS)(
    '%s leaves no VM of the demo in breach, even after another',
    (deployment) => {
      const demo = new ClusterState(demoCloud());
      const amdHosts = demo.hosts
        .map(({ name }) => name)
        .filter((name) => /^(gen|colo)/.test(name));
      const first = changed(demo, { kind: 'deployment', deployment: 'big-memory' }).state;
      const { state } = changed(first, { kind: 'deployment', deployment, amdHosts });
      expect(state.vms.size).toBe(demo.vms.size);
      expect(addedViolations(demo, state)).toEqual([]);
    },
  );
});
