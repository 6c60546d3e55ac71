import { itemAt } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import { passes, passingHosts, prepareChecks } from './checks';
import { hostStatus } from './filters/host-status';
import { fitOn } from './numa/fit';
import { activeFilters } from './policy';
import type { Request } from './request';
import type { Filter } from './rule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';
import { bestIndex, rankOrder, weigh } from './weigh';

export interface Scheduled {
  /** How many hosts passed the filters. */
  passed: number;
  placement: Placement | null;
}

/** Filters, then weighers, then cells and pins on the winner. Changes nothing. */
export function schedule(
  state: ClusterState,
  request: Request,
  filters?: readonly Filter[],
): Scheduled {
  const hosts = passingHosts(prepareChecks(state, request, filters), state.hosts);
  if (hosts.length === 0) return { passed: 0, placement: null };
  const best = bestIndex(weigh(state, request, hosts));
  return { passed: hosts.length, placement: settleOn(state, request, itemAt(hosts, best)) };
}

/** The hosts that pass the filters, best first. */
export function rankHosts(state: ClusterState, request: Request): HostState[] {
  const hosts = passingHosts(prepareChecks(state, request), state.hosts);
  return rankOrder(weigh(state, request, hosts)).map((index) => itemAt(hosts, index));
}

/** Where the VM would sit on one host, or null if any filter refuses it there. */
export function placeOn(
  state: ClusterState,
  request: Request,
  host: HostState,
  cellIds?: readonly number[],
): Placement | null {
  return passes(prepareChecks(state, request), host)
    ? settleOn(state, request, host, cellIds)
    : null;
}

/** Cells, pins and devices on a host that has passed the filters. Always derived afresh, never carried over. */
export function settleOn(
  state: ClusterState,
  request: Request,
  host: HostState,
  cellIds?: readonly number[],
): Placement | null {
  return fitOn(host, request, state.settings, cellIds);
}

/** The VM as it is once a start at `placement` has finished. */
export function runningAt(vm: Vm, placement: Placement): Vm {
  return { ...vm, state: 'running', placement, claim: null };
}

/** Where a start could go if a host on standby were powered on. One that is already waking wins. */
export function placeOnStandby(state: ClusterState, request: Request): Placement | null {
  if (request.sourceHost !== null || request.vm.comesFrom) return null;
  const asleep = state.hosts.filter((host) => host.spec.status === 'standby');
  const filters = activeFilters(state.policy).filter((filter) => filter !== hostStatus);
  const hosts = passingHosts(prepareChecks(state, request, filters), asleep);
  const host = hosts.find(({ holdings }) => holdings.size > 0) ?? hosts[0];
  return host ? settleOn(state, request, host) : null;
}
