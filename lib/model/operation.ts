import { ORPHANED } from './stand-in';
import { type OperationKind, STEPS, type StepFacts, VM_STEPS, type VmStepKind } from './steps';
import { AWAITING_CONFIRMATION, type Vm } from './vm';
import { HOST_DOWN } from './vm-status';

export type { OperationKind };

/** queued → sending → running → one of the three ends. */
export type OperationState =
  'queued' | 'sending' | 'running' | 'succeeded' | 'failed' | 'cancelled';

export interface OperationView extends StepFacts {
  id: string;
  cluster: string;
  vmId: string | null;
  memoryMiB: number;
  kind: OperationKind;
  state: OperationState;
  /** From 0 to 1. */
  progress: number;
  cancelRequested: boolean;
  /** Who asked for it to be cancelled. */
  cancelledBy: string | null;
  /** Nothing tells how it went. It keeps its claim until something does, or it is settled. */
  outcomeUnknown: boolean;
  settleRequested: boolean;
  /** Why it failed. Before its end: why there is no news of it. After a success: what is left to do. */
  error: string | null;
  requestedBy: string;
  createdAt: string;
  sentAt: string | null;
  finishedAt: string | null;
}

/** Why an action is unavailable, or null if it is available. Buttons and services both ask here. */
export function whyNot(
  kind: VmStepKind,
  vm: Vm,
  status: string,
  busyWith: OperationKind | null,
): string | null {
  if (busyWith) return `${vm.name} is ${STEPS[busyWith].inProgress}.`;
  if (vm.cloudState === ORPHANED)
    return `${vm.name} has no server on its host. Remove it with nova-manage placement audit.`;
  const step = VM_STEPS[kind];
  if (!step.worksInAnyState) {
    if (status === HOST_DOWN) return `${vm.name} is on ${vm.placement?.host}, which is down.`;
    const awaitsAnswer = vm.cloudState === AWAITING_CONFIRMATION;
    if (step.answersResize) return awaitsAnswer ? null : `${vm.name} has no resize to answer.`;
    if (awaitsAnswer) return `${vm.name} is ${vm.cloudState}. Confirm or revert that first.`;
    if (vm.cloudState) return `${vm.name} is ${vm.cloudState}. See to that in the cloud first.`;
  }
  return step.whyNot?.(vm) ?? null;
}

export function whyNotCancel(
  operation: Pick<OperationView, 'kind' | 'state' | 'cancelRequested'>,
): string | null {
  if (operation.state === 'queued') return null;
  if (operation.state !== 'sending' && operation.state !== 'running')
    return 'It has already ended.';
  if (operation.cancelRequested) return 'It is being cancelled.';
  return STEPS[operation.kind].canAbort
    ? null
    : 'Only a migration can be cancelled once it has begun.';
}

export function whyNotSettle(
  operation: Pick<OperationView, 'outcomeUnknown' | 'settleRequested'>,
): string | null {
  if (!operation.outcomeUnknown) return 'Only an operation of unknown outcome can be settled.';
  return operation.settleRequested ? 'It is waiting for the next good sync.' : null;
}

export function describeOperation(operation: StepFacts & { kind: OperationKind }): string {
  return STEPS[operation.kind].describe(operation);
}
