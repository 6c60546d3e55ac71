import type { Vm } from '@/lib/model/vm';
import { whyCold } from '@/lib/scheduler/cold';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { RollingGoal, RollingOptions } from './plan';
import { Scarcity } from './scarcity';

/** What holds for every wave of a plan. */
export interface Terms {
  state: ClusterState;
  goal: RollingGoal;
  options: RollingOptions;
  stopped: ReadonlySet<string>;
  /** The VMs that must not move: by request, as they stay stopped, or for want of consent. */
  staying: readonly string[];
  /** Null without a failure reserve. */
  uncovered: ReadonlySet<string> | null;
  /** Constraint generation: the hosts whose failure has been the trouble, which are checked first. */
  critical: HostState[];
  scarcity: Scarcity;
}

/** Marks the VMs that move cold in `state`, so call it in a trial. */
export function termsOf(
  state: ClusterState,
  goal: RollingGoal,
  options: RollingOptions,
  uncoveredVmIds: string[],
): Terms {
  const cold = new Set(goal.coldVmIds);
  const lacksConsent = (vm: Vm) => !cold.has(vm.id) && whyCold(state, vm) !== null;
  const unconsented = options.allowCold ? [] : [...state.vms.values()].filter(lacksConsent);
  for (const vm of goal.coldVmIds.flatMap((id) => state.vms.get(id) ?? []))
    state.put({ ...vm, movesCold: true });
  return {
    state,
    goal,
    options,
    stopped: new Set(goal.stopVmIds),
    staying: [...(options.leaveAlone ?? []), ...goal.stopVmIds, ...unconsented.map(({ id }) => id)],
    uncovered: goal.failureReserve ? new Set(uncoveredVmIds) : null,
    critical: [],
    scarcity: new Scarcity(),
  };
}

/** The VMs that must leave a host before its turn. */
export function vmsToLeave(host: HostState, stopped: ReadonlySet<string>): Vm[] {
  const vms = new Set(Array.from(host.holdings.values(), ({ vm }) => vm));
  // One that the cloud is busy with, or has paused, cannot be stopped.
  return [...vms].filter(({ id, claim, cloudState }) => !stopped.has(id) || claim || cloudState);
}

/** The running VMs that are to be stopped for a host's turn. */
export function vmsToStop(host: HostState, stopped: ReadonlySet<string>): Vm[] {
  return Array.from(host.holdings.values(), ({ vm }) => vm).filter(
    ({ id, state }) => stopped.has(id) && state === 'running',
  );
}
