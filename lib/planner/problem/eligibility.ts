import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { hostStatus } from '@/lib/scheduler/filters/host-status';
import { otherHost } from '@/lib/scheduler/filters/other-host';
import { canSeatAll } from '@/lib/scheduler/numa/matching';
import type { Request } from '@/lib/scheduler/request';
import type { CellClaim, Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { TwinOf } from './hardware';

export type HostTest = (host: HostState) => boolean;

export const ANY_HOST: HostTest = () => true;

/** Whether no move of ours changes the rule's verdict. A passing limit counts others' work. */
function isConstant(filter: Filter): boolean {
  if (filter.kind === 'opaque' || filter === otherHost) return false;
  return filter.kind === 'eligibility' || filter.passing === true;
}

/** Whether the rule's declared amounts may be summed. */
export function isSummed(filter: Filter): boolean {
  return filter.kind === 'additive' && !filter.passing && !filter.clusterWide;
}

/** The hosts that the rules would let a VM onto if there were room, its cells aside. */
export function eligibility(
  state: ClusterState,
  request: Request,
  filters: readonly Filter[],
): HostTest {
  const checks = prepareChecks(state, request, filters.filter(isConstant));
  const amounts = filters
    .filter(isSummed)
    .flatMap((filter) => filter.amounts?.(request, state) ?? [])
    .filter(({ needed }) => needed > 0);
  if (checks.length === 0 && amounts.length === 0) return ANY_HOST;
  return (host) =>
    passes(checks, host) &&
    amounts.every(
      ({ needed, capacity, maxUnit }) =>
        needed <= Math.min(capacity(host), maxUnit?.(host) ?? Infinity),
    );
}

/** The hosts whose cells, if empty, could take a VM of the request's flavor. */
export function cellEligibility(
  state: ClusterState,
  request: Request,
  filters: readonly Filter[],
  twinOf: TwinOf,
): HostTest {
  const claimLists = filters
    .filter(isSummed)
    .flatMap((filter) => (filter.cellClaims ? [filter.cellClaims(request, state)] : []));
  const verdicts = new Map<HostState, boolean>();
  return (host) => {
    const twin = twinOf(host);
    const cellsFor = ({ suits }: CellClaim) => twin.cells.filter((cell) => suits(cell, twin));
    const verdict =
      verdicts.get(twin) ?? claimLists.every((claims) => canSeatAll(claims.map(cellsFor)));
    verdicts.set(twin, verdict);
    return verdict;
  };
}

/** Whether the host's status is all that keeps the VM off it now. */
export function refusedOnlyByStatus(
  state: ClusterState,
  request: Request,
  filters: readonly Filter[],
): HostTest {
  const others = prepareChecks(
    state,
    request,
    filters.filter((filter) => filter !== hostStatus),
  );
  return (host) => host.spec.status !== 'enabled' && passes(others, host);
}
