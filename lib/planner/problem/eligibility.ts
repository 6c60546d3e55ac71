import { cached } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { hostStatus, otherHost } from '@/lib/scheduler/filters/host-status';
import { canSeatAll } from '@/lib/scheduler/numa/matching';
import { type Request, requestFor } from '@/lib/scheduler/request';
import type { CellClaim, Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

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

/** The hosts that the rules would let a VM onto if they were empty. */
export function eligibility(
  state: ClusterState,
  vm: Vm,
  filters: readonly Filter[],
  twinOf: TwinOf,
): HostTest {
  const request = requestFor(state, vm);
  const checks = prepareChecks(state, request, filters.filter(isConstant));
  const summed = filters.filter(isSummed);
  const amounts = summed
    .flatMap((filter) => filter.amounts?.(request, state) ?? [])
    .filter(({ needed }) => needed > 0);
  const claimLists = summed.map((filter) => filter.cellClaims?.(request, state) ?? []);
  if (checks.length === 0 && summed.length === 0) return ANY_HOST;

  const verdicts = new Map<HostState, boolean>();
  function cellsSuit(twin: HostState): boolean {
    const cellsFor = ({ suits }: CellClaim) => twin.cells.filter((cell) => suits(cell, twin));
    const seatAll = () => claimLists.every((claims) => canSeatAll(claims.map(cellsFor)));
    return cached(verdicts, twin, seatAll);
  }
  const needsNuma = claimLists.some((claims) => claims.length > 0);
  return (host) =>
    !(needsNuma && host.spec.lacksNuma) &&
    passes(checks, host) &&
    amounts.every(
      ({ needed, capacity, maxUnit }) =>
        needed <= Math.min(capacity(host), maxUnit?.(host) ?? Infinity),
    ) &&
    cellsSuit(twinOf(host));
}

/** Gives the first host that has the same cells and allocation ratios as this one. */
export type TwinOf = (host: HostState) => HostState;

/** What an empty cell can take is slow to work out, and a fleet has few models of host. */
export function twinsAmong(hosts: readonly HostState[]): TwinOf {
  const firsts = new Map<string, HostState>();
  const twins = new Map<HostState, HostState>();
  const layouts = new Map<unknown, number>();
  for (const host of hosts) {
    // Hosts with the same cores and CPU sets share their layout, which stands in for the long lists.
    const layout = host.cells[0]?.dedicatedCpus;
    const layoutNumber = cached(layouts, layout, () => layouts.size);
    const { cells, cpuRatio, ramRatio } = host.spec;
    const sizes = cells.map(({ memoryMiB, pages }) => [memoryMiB, pages]);
    const key = JSON.stringify([layoutNumber, sizes, cpuRatio, ramRatio]);
    const first = cached(firsts, key, () => host);
    twins.set(host, first);
  }
  return (host) => twins.get(host) ?? host;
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
