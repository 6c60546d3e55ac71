import { absorbsFailureOf } from '@/lib/capacity/failure/judge';
import { UNLIMITED } from '@/lib/capacity/failure/reserve';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** The VMs of the hosts whose failure cannot be absorbed as the cluster stands. */
export function findUncovered(state: ClusterState): string[] {
  const absorbs = absorbsFailureOf(state, new Set(), UNLIMITED);
  return state.hosts
    .filter((host) => !absorbs(host))
    .flatMap((host) => Array.from(host.holdings.values(), ({ vm }) => vm.id));
}

/** The first of the `suspects` whose failure would not be absorbed while the hosts are `out`. */
export function firstUnabsorbed(
  state: ClusterState,
  out: ReadonlySet<HostState>,
  uncovered: ReadonlySet<string>,
  suspects: readonly HostState[] = state.hosts,
): HostState | undefined {
  const absorbs = absorbsFailureOf(state, out, UNLIMITED);
  return suspects.find((host) => !out.has(host) && !absorbs(host, uncovered));
}
