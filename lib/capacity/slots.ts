import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { Vm } from '@/lib/model/vm';
import { byScope, type Check, passes, prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { activeFilters } from '@/lib/scheduler/policy';
import { newVm, type Request, requestFor } from '@/lib/scheduler/request';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** Stops the count for a flavor that uses up nothing. */
const MOST_PER_HOST = 100_000;

/**
 * How many VMs like this one could start, one after another, in the cluster's cell order.
 * The VM's group, its project's quota and passing limits such as IO operations are ignored.
 */
export function countSlots(state: ClusterState, like: Vm): number {
  const request = requestFor(state, { ...like, group: null, placement: null, claim: null });
  const filters = activeFilters(state.policy).filter(
    (filter) => !filter.passing && !QUOTA_FILTERS.includes(filter),
  );
  const { clusterChecks, hostChecks } = byScope(prepareChecks(state, request, filters));
  const [anyHost] = state.hosts;
  if (!anyHost) return 0;

  const exact = hostChecks.every(
    ({ filter }) => filter.countsExactly?.(request) ?? filter.kind !== 'opaque',
  );
  const onHosts = sum(state.hosts, (host) =>
    exact
      ? Math.min(leastRoom(hostChecks, host), MOST_PER_HOST)
      : fillHost(state, request, hostChecks, host),
  );
  return Math.min(onHosts, leastRoom(clusterChecks, anyHost));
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
    return state.hosts.some((host) => shortagesOn(checks, host).every(({ curable }) => curable));
  };
  return state.catalog.flavors.filter(isCrowdedOut).map(({ name }) => name);
}
