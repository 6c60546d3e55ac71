import { sharedValue } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { LoadedCluster } from '../store/read-cluster';

interface Remembered<T> {
  revision: number;
  value: T;
}

/** Computes once for each revision of a cluster. What is remembered goes with the cached state. */
export function perRevision<T>(
  name: string,
  { row, state }: LoadedCluster,
  compute: (state: ClusterState) => T,
): T {
  const byState = sharedValue(`per-revision:${name}`, () => new WeakMap<object, Remembered<T>>());
  const known = byState.get(state);
  if (known && known.revision >= row.revision) return known.value;
  const value = compute(state);
  byState.set(state, { revision: row.revision, value });
  return value;
}
