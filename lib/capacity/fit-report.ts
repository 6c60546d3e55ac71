import type { Flavor } from '@/lib/model/flavor';
import { requirementsOf } from '@/lib/model/requirements';
import type { Placement, Vm } from '@/lib/model/vm';
import { type Explanation, explain } from '@/lib/scheduler/explain';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type Unchecked, uncheckedOf, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { type HostMap, hostMap } from './host-map';
import { findRemedies, type Remedy } from './remedies';
import { countSlots } from './slot-counter';

/** All that "Will it fit?" shows, and what is stored with each real decision. */
export interface FitReport extends Explanation {
  vmId: string;
  vmName: string;
  flavor: Flavor;
  /** How many hosts passed. `scores` holds the best of them. */
  passed: number;
  /** How many VMs of the flavor fit, this one included. */
  slots: number;
  /** Nova's filters that could refuse a host which passed. */
  unmodelled: string[];
  /** For a migration: what only the cloud can check of the chosen host. */
  unchecked?: Unchecked[];
  /** By default Nova lets only an administrator boot it, as its root disk has no size. */
  needsVolume?: boolean;
  remedies: Remedy[];
  /** The chosen host with the VM on it, or for a refusal the nearest miss. */
  map: HostMap | null;
}

interface Options {
  /** The placement, when something else chose it: a person, a plan or a batch. */
  decided?: Placement;
  /** Only hosts with this in their name keep their row in the score table. */
  hostSearch?: string;
}

const SCORE_ROWS = 50;

export function fitReport(
  state: ClusterState,
  vm: Vm,
  { decided, hostSearch = '' }: Options = {},
): FitReport {
  const request = requestFor(state, vm);
  const explained = explain(state, request);
  const explanation = { ...explained, placement: decided ?? explained.placement };
  const { placement, scores, refusals } = explanation;
  const shownHost = placement?.host ?? (scores.length === 0 ? refusals[0]?.hosts[0] : undefined);
  const unchecked = placement ? uncheckedOf(state, request, state.host(placement.host)) : [];
  return {
    ...explanation,
    vmId: vm.id,
    vmName: vm.name,
    flavor: requirementsOf(vm).flavor,
    passed: scores.length,
    scores: scores
      .filter(({ host }) => host.toLowerCase().includes(hostSearch.trim().toLowerCase()))
      .filter(({ host }, rank) => rank < SCORE_ROWS || host === placement?.host),
    slots: countSlots(state, vm),
    unmodelled: unmodelledForVms(state, [vm]),
    ...(needsVolume(state, vm) && { needsVolume: true }),
    ...(unchecked.length > 0 && { unchecked }),
    remedies: findRemedies(state, request, explanation),
    map: state.trial(() => {
      if (placement) state.put({ ...vm, claim: placement });
      return shownHost ? hostMap(state.host(shownHost)) : null;
    }),
  };
}

/** `os_compute_api:servers:create:zero_disk_flavor`, which Nova's API checks before it schedules. */
function needsVolume({ platform }: ClusterState, vm: Vm): boolean {
  const isNew = !vm.cloudId && !vm.placement;
  const isInNova = platform.runsNova && vm.flavor.cloudId !== undefined;
  return isNew && isInNova && vm.flavor.diskGiB === 0 && !vm.bootsFromVolume;
}
