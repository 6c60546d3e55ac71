import type { Placement, Vm } from '@/lib/model/vm';
import { whyNotAdmitted } from '@/lib/scheduler/admission';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { COLD_CAUSES, whyCold } from '@/lib/scheduler/cold';
import { asEvacuated, whyNotEvacuate } from '@/lib/scheduler/evacuation';
import { describeShortage } from '@/lib/scheduler/policy';
import { onCpus } from '@/lib/scheduler/repin';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Action } from '../plan';
import { describeBlocker } from '../words';

export interface Terms {
  cloudChoosesCells: boolean;
  today: string;
}

/** The host cells to ask for, or none where the cloud picks them. */
export function cellsOf({ to }: Action, cloudChoosesCells: boolean): number[] | undefined {
  return cloudChoosesCells ? undefined : to.cells.map(({ cell }) => cell);
}

/** A VM that was stopped when the plan was made, and runs now, is not shut down for it. */
export function asMovedBy({ restarts, withGroup }: Action, vm: Vm): Vm {
  return {
    ...vm,
    ...(restarts && { movesCold: true }),
    ...(withGroup && { movesWithGroup: true }),
  };
}

/** Where the step would end if it were taken now, or why it cannot be. */
export function rehearse(state: ClusterState, step: Action, terms: Terms): Placement | string {
  const vm = state.vms.get(step.vmId);
  if (!vm) return 'Its VM has been deleted.';
  const changed = whatChanged(state, vm, step);
  if (changed) return changed;
  const refusal = step.kind === 'start' && whyNotAdmitted(state, vm, terms.today);
  if (refusal) return refusal;
  const host = state.findHost(step.to.host);
  if (!host) return `${step.to.host} has been removed.`;

  if (step.kind === 'repin' && vm.placement)
    return onCpus(
      state,
      vm,
      vm.placement,
      step.to.cells.flatMap(({ pins }) => pins),
    );

  const request = requestFor(
    state,
    step.kind === 'evacuate' ? asEvacuated(vm) : asMovedBy(step, vm),
  );
  const placement = placeOn(state, request, host, cellsOf(step, terms.cloudChoosesCells));
  if (placement) return placement;
  const reasons = shortagesOn(prepareChecks(state, request), host).map(describeShortage);
  const because = reasons.join(' ') || 'The NUMA node that was planned has no room.';
  return `${vm.name} does not fit on ${host.name} any more. ${because}`;
}

function whatChanged(state: ClusterState, vm: Vm, { kind, from, cold }: Action): string | null {
  const host = state.heldPlacement(vm)?.host;
  if (host !== from?.host) return `${vm.name} is now on ${host ?? 'no host'}.`;
  if (vm.claim) return `${vm.name} is on its way to ${vm.claim.host}.`;
  if (kind === 'evacuate') return whyNoEvacuation(state, vm);
  if (vm.cloudState) return `${vm.name} is ${vm.cloudState}.`;
  if (kind === 'start' || host === undefined) return null;
  if (state.host(host).spec.status === 'down') return `${vm.name} is on ${host}, which is down.`;
  if (!vm.movable) return `${vm.name} is now marked "do not move".`;
  const cause = cold ? null : whyCold(state, vm);
  if (cause === 'stopped') return `${vm.name} has stopped, so it cannot move live.`;
  return cause && `${vm.name} ${COLD_CAUSES[cause]}, so it cannot move live.`;
}

/** Null for a VM that can be evacuated, once its host is known to be off. */
export function whyNoEvacuation(state: ClusterState, vm: Vm): string | null {
  const host = state.host(vm.placement?.host ?? '');
  if (host.spec.status !== 'down')
    return `${host.name} answers again, so ${vm.name} is not evacuated.`;
  const why = whyNotEvacuate(vm);
  return why && `${vm.name} cannot be evacuated. ${describeBlocker({ why })}`;
}
