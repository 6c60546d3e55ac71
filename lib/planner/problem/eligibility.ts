import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { hostStatus } from '@/lib/scheduler/filters/host-status';
import { otherHost } from '@/lib/scheduler/filters/other-host';
import { canSeatAll } from '@/lib/scheduler/numa/matching';
import type { Request } from '@/lib/scheduler/request';
import type { Amount, CellClaim, Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { TwinOf } from './hardware';

export type HostTest = (host: HostState) => boolean;

/** Whether no move of ours changes the rule's verdict. A passing limit counts others' work. */
function isConstant(filter: Filter): boolean {
  if (filter.kind === 'opaque' || filter === otherHost) return false;
  return filter.kind === 'eligibility' || filter.passing === true;
}

/** Whether the rule's declared amounts may be summed. */
export function isSummed(filter: Filter): boolean {
  return filter.kind === 'additive' && !filter.passing && !filter.clusterWide;
}

/** The hosts that the rules would let a VM onto if there were room. */
export function eligibility(
  state: ClusterState,
  request: Request,
  filters: readonly Filter[],
  twinOf: TwinOf,
): HostTest {
  const checks = prepareChecks(state, request, filters.filter(isConstant));
  const summed = filters.filter(isSummed);
  const amounts = summed
    .flatMap((filter) => filter.amounts?.(request, state) ?? [])
    .filter(({ needed }) => needed > 0);
  const claimLists = summed.map((filter) => filter.cellClaims?.(request, state) ?? []);

  function isLargeEnough(host: HostState): boolean {
    const largest = ({ capacity, maxUnit }: Amount) =>
      Math.min(capacity(host), maxUnit?.(host) ?? Infinity);
    const cellsFor = ({ suits }: CellClaim) => host.cells.filter((cell) => suits(cell, host));
    return (
      amounts.every((amount) => amount.needed <= largest(amount)) &&
      claimLists.every((claims) => canSeatAll(claims.map(cellsFor)))
    );
  }

  const verdicts = new Map<HostState, boolean>();
  return (host) => {
    const twin = twinOf(host);
    if (!verdicts.has(twin)) verdicts.set(twin, isLargeEnough(twin));
    return verdicts.get(twin) === true && passes(checks, host);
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
