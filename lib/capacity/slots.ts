import { groupBy, itemAt, sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { Vm } from '@/lib/model/vm';
import { byScope, type Check, passes, prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { activeFilters } from '@/lib/scheduler/policy';
import { newVm, type Request, requestFor } from '@/lib/scheduler/request';
import { timesInto } from '@/lib/scheduler/rule';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** Stops the count for a flavor that uses up nothing. */
const MOST_PER_HOST = 100_000;

/**
 * How many VMs like this one could start, one after another, in the cluster's cell order.
 * The VM's group, its project's quota and passing limits such as IO operations are ignored.
 */
export function countSlots(state: ClusterState, like: Vm, hosts = state.hosts): number {
  const { request, hostChecks, clusterRoom } = prepareCount(state, like);
  const exact = hostChecks.every(
    ({ filter }) => filter.countsExactly?.(request) ?? filter.kind !== 'opaque',
  );
  const onHosts = sum(hosts, (host) =>
    exact
      ? Math.min(leastRoom(hostChecks, host), MOST_PER_HOST)
      : fillHost(state, request, hostChecks, host),
  );
  return Math.min(onHosts, clusterRoom);
}

/** How many would fit if the free room of the hosts that suit such a VM lay in one piece. */
export function countPooledSlots(state: ClusterState, like: Vm, hosts = state.hosts): number {
  const { request, hostChecks, clusterRoom } = prepareCount(state, like);
  const suited = hosts.filter((host) => couldTake(hostChecks, host));
  const pooled = (freeOn: (host: HostState) => number) =>
    sum(suited, (host) => Math.max(0, freeOn(host)));

  let slots = suited.length === 0 ? 0 : clusterRoom;
  for (const { filter } of hostChecks) {
    for (const { needed, capacity, used } of filter.amounts?.(request, state) ?? []) {
      slots = Math.min(
        slots,
        timesInto(
          needed,
          pooled((host) => capacity(host) - used(host)),
        ),
      );
    }
    const cellAmounts = filter.cellClaims?.(request, state).flatMap(({ amounts }) => amounts) ?? [];
    const checked = cellAmounts.filter((amount) => amount.checked);
    for (const alike of groupBy(checked, ({ resource }) => resource).values()) {
      const { free } = itemAt(alike, 0);
      const onCells = pooled((host) => sum(host.cells, (cell) => Math.max(0, free(cell, host))));
      slots = Math.min(
        slots,
        timesInto(
          sum(alike, ({ needed }) => needed),
          onCells,
        ),
      );
    }
  }
  return slots;
}

function prepareCount(
  state: ClusterState,
  like: Vm,
): { request: Request; hostChecks: Check[]; clusterRoom: number } {
  const request = requestFor(state, { ...like, group: null, placement: null, claim: null });
  const filters = activeFilters(state.policy).filter(
    (filter) => !filter.passing && !QUOTA_FILTERS.includes(filter),
  );
  const { clusterChecks, hostChecks } = byScope(prepareChecks(state, request, filters));
  const [anyHost] = state.hosts;
  return { request, hostChecks, clusterRoom: anyHost ? leastRoom(clusterChecks, anyHost) : 0 };
}

/** Whether the host has room, or would have if some of its VMs left. */
function couldTake(checks: Check[], host: HostState): boolean {
  return passes(checks, host) || shortagesOn(checks, host).every(({ curable }) => curable);
}

function leastRoom(checks: Check[], host: HostState): number {
  let least = Infinity;
  for (const { room } of checks) {
    least = Math.min(least, room(host));
    if (least === 0) break;
  }
  return least;
}

function fillHost(state: ClusterState, request: Request, checks: Check[], host: HostState): number {
  return state.trial(() => {
    let slots = 0;
    while (slots < MOST_PER_HOST && passes(checks, host)) {
      const placement = settleOn(state, request, host);
      if (!placement) break;
      // No real id holds a line break.
      state.put(runningAt({ ...request.vm, id: `slot\n${slots}` }, placement));
      slots++;
    }
    return slots;
  });
}

/** The flavors that no host has room for now, though one would if some of its VMs left. */
export function crowdedOutFlavors(state: ClusterState): string[] {
  const filters = activeFilters(state.policy).filter((filter) => !filter.clusterWide);
  const isCrowdedOut = (flavor: Flavor): boolean => {
    const request = attempt(() => requestFor(state, newVm('', flavor)));
    if (request.error) return false;
    const checks = prepareChecks(state, request.value, filters);
    if (state.hosts.some((host) => passes(checks, host))) return false;
    return state.hosts.some((host) => couldTake(checks, host));
  };
  return state.catalog.flavors.filter(isCrowdedOut).map(({ name }) => name);
}
