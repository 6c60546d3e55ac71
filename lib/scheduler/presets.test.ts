import { expect, test } from 'vitest';
import { cluster, flavor, host, request, start } from '@/test/builders';
import { explain } from './explain';
import { checkPolicy } from './policy';
import { DEFAULT_POLICY, PRESETS } from './presets';
import { ClusterState } from './state/cluster-state';

/** `busy` has one large VM and high load, `many` three small ones, and `idle` two, with no load. */
function decide(presetId, options) {
  const loads = { busy: 60, idle: 5, many: 30, over: 90 };
  const usage = Object.entries(loads).map(([name, cpuPercent]) => ({ host: name, cpuPercent }));
  const state = cluster(
    Object.keys(loads).map((name) => host(name)),
    { usage },
  );
  const sizes = { busy: [32], idle: [2, 2], many: [1, 1, 1], over: [24, 24] };
  for (const [on, gibs] of Object.entries(sizes))
    for (const gib of gibs) start(state, flavor(1, gib), { on });

  const snapshot = state.toSnapshot();
  const { policy } = PRESETS.find(({ id }) => id === presetId);
  const under = new ClusterState({ ...snapshot, cluster: { ...snapshot.cluster, policy } });
  return explain(under, request(under, flavor(1), options));
}

test.each([
  ['nova', 'idle'],
  ['fill-first', 'over'],
  ['ovirt-none', 'idle'],
  ['ovirt-evenly-distributed', 'idle'],
  ['ovirt-power-saving', 'busy'],
  ['ovirt-vm-evenly-distributed', 'busy'],
  ['ovirt-cluster-maintenance', undefined],
])('%s chooses %s', (id, chosen) => {
  expect(decide(id).placement?.host).toBe(chosen);
});

test('oVirt gives factor × (hosts − 1 − rank) points', () => {
  expect(decide('ovirt-none').scores).toEqual([
    { host: 'idle', total: 5, points: [1, 4] },
    { host: 'many', total: 4, points: [2, 2] },
    { host: 'busy', total: 0, points: [0, 0] },
  ]);
});

test('a preferred host outweighs the rest', () => {
  expect(
    decide('default', { hostAffinity: { rule: 'should', hosts: ['over'] } }).placement.host,
  ).toBe('over');
});

test('every preset is valid, and a policy that names no rule of ours is not', () => {
  for (const { policy } of PRESETS) expect(() => checkPolicy(policy)).not.toThrow();
  expect(() => checkPolicy({ ...DEFAULT_POLICY, filters: ['nope'] })).toThrow('no filter "nope"');
  expect(() => checkPolicy({ ...DEFAULT_POLICY, properties: { HighUtilization: 20 } })).toThrow(
    'from 50 to 99',
  );
});
