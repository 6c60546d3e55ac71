import { activeFilters } from './policy';
import type { Request } from './request';
import type { Filter, HostCheck, Shortage } from './rule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

/** A filter, prepared for one request. Prepare again after a member of the VM's group moves. */
export interface Check {
  filter: Filter;
  room: HostCheck;
}

export function prepareChecks(
  state: ClusterState,
  request: Request,
  filters: readonly Filter[] = activeFilters(state.policy),
): Check[] {
  return filters.flatMap((filter) => {
    const room = filter.prepare(request, state);
    return room ? { filter, room } : [];
  });
}

export function passes(checks: Check[], host: HostState): boolean {
  for (const { room } of checks) {
    if (room(host) === 0) return false;
  }
  return true;
}

/** Cluster-wide checks give one answer whichever host they are asked about. */
export function byScope(checks: Check[]): { clusterChecks: Check[]; hostChecks: Check[] } {
  return {
    clusterChecks: checks.filter(({ filter }) => filter.clusterWide),
    hostChecks: checks.filter(({ filter }) => !filter.clusterWide),
  };
}

export function passingHosts(checks: Check[], hosts: HostState[]): HostState[] {
  const { clusterChecks, hostChecks } = byScope(checks);
  const [anyHost] = hosts;
  if (!anyHost || !passes(clusterChecks, anyHost)) return [];
  // Host by host rather than filter by filter, so that each host is fetched from memory once.
  return hosts.filter((host) => passes(hostChecks, host));
}

/** Every reason that a host is refused, not only the first. */
export function shortagesOn(checks: Check[], host: HostState): Shortage[] {
  const shortages: Shortage[] = [];
  for (const { filter, room } of checks) {
    room(host, (shortage) => shortages.push({ rule: filter.id, ...shortage }));
  }
  return shortages;
}
