import { expect, test } from 'vitest';
import { generateCluster } from '@/bench/planner-clusters';
import { ClusterState } from './cluster-state';

test('a state built on an earlier one equals one counted anew, and shares nothing with it', () => {
  const before = generateCluster({ mix: 'full', hosts: 12, fullness: 0.8, seed: 1 });
  const [first, ...others] = before.hosts;
  const after = {
    ...before,
    hosts: [{ ...first, dedicatedSet: '', sharedSet: '' }, ...others, { ...first, name: 'new' }],
    aggregates: [{ name: 'some', hosts: [first.name, others[0].name], metadata: {} }],
  };
  const earlier = new ClusterState(before);
  const copied = new ClusterState({ ...after, vms: [] }, earlier);
  expect(copied).toEqual(new ClusterState(after));

  for (const { id } of before.vms) copied.remove(id);
  expect(earlier).toEqual(new ClusterState(before));
});
