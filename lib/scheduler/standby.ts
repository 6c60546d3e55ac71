import type { Placement } from '@/lib/model/vm';
import { passingHosts, prepareChecks } from './checks';
import { hostStatus } from './filters/host-status';
import { activeFilters } from './policy';
import type { Request } from './request';
import { settleOn } from './schedule';
import type { ClusterState } from './state/cluster-state';

/** Where a start could go if a host on standby were powered on. One that is already waking wins. */
export function placeOnStandby(state: ClusterState, request: Request): Placement | null {
  if (request.sourceHost !== null) return null;
  const asleep = state.hosts.filter((host) => host.spec.status === 'standby');
  const filters = activeFilters(state.policy).filter((filter) => filter !== hostStatus);
  const hosts = passingHosts(prepareChecks(state, request, filters), asleep);
  const host = hosts.find(({ holdings }) => holdings.size > 0) ?? hosts[0];
  return host ? settleOn(state, request, host) : null;
}
