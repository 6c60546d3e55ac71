import type { OperationState } from '@/lib/model/operation';
import { listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Step } from '../plan';

/**
 * `waiting` is for an earlier step. `stopped` is not to be sent: it is behind one that failed or
 * was cancelled, or a recheck has found an obstacle to it.
 */
export type StepStatus = 'ready' | 'waiting' | 'under-way' | 'done' | 'failed' | 'stopped';

/** `latest` is the state of each step's latest operation, if it has one that counts. */
export function stepStatuses(steps: Step[], latest: (OperationState | undefined)[]): StepStatus[] {
  const statuses: StepStatus[] = [];
  for (const [index, { waitsFor }] of steps.entries()) {
    const earlier = waitsFor.map((other) => statuses[other]);
    statuses.push(statusOf(latest[index], earlier));
  }
  return statuses;
}

function statusOf(
  own: OperationState | undefined,
  earlier: (StepStatus | undefined)[],
): StepStatus {
  if (own === 'succeeded') return 'done';
  if (own === 'failed' || own === 'cancelled') return 'failed';
  if (own !== undefined) return 'under-way';
  if (earlier.includes('failed') || earlier.includes('stopped')) return 'stopped';
  return earlier.every((status) => status === 'done') ? 'ready' : 'waiting';
}

/** Whether the step has yet to end. */
export function isToCome(status: StepStatus): boolean {
  return status === 'ready' || status === 'waiting' || status === 'under-way';
}

/** Why a step cannot be sent by hand now, or null if it can. A failed step may be tried again. */
export function whyStepWaits(step: Step, index: number, statuses: StepStatus[]): string | null {
  if (statuses[index] === 'done') return 'This step is done.';
  if (statuses[index] === 'under-way') return 'This step is under way.';
  // A step that has failed was sent, so it has done its waiting.
  if (statuses[index] === 'ready' || statuses[index] === 'failed') return null;
  const unfinished = step.waitsFor.filter((earlier) => statuses[earlier] !== 'done');
  const waits = `Waits for ${nameSteps(unfinished)}`;
  return statuses[index] === 'stopped' ? `Not sent. ${waits}.` : `${waits}.`;
}

/** "step 1" or "steps 1 and 3", from indexes. */
export function nameSteps(indexes: number[]): string {
  const numbers = listNames(
    indexes.map((index) => String(index + 1)),
    4,
  );
  return `${indexes.length === 1 ? 'step' : 'steps'} ${numbers}`;
}

export function indexesOf(statuses: StepStatus[], status: StepStatus): number[] {
  return statuses.flatMap((each, index) => (each === status ? index : []));
}

export function hostsOf({ from, to }: Pick<Step, 'from' | 'to'>): string[] {
  return from ? [from.host, to.host] : [to.host];
}

/** The hosts that work for a step, which one that is down does not. */
export function busyHostsOf(step: Pick<Step, 'kind' | 'from' | 'to'>): string[] {
  return step.kind === 'evacuate' ? [step.to.host] : hostsOf(step);
}

/** Puts the VM where the step leaves it. Checks nothing. */
export function applyStep(
  state: ClusterState,
  { kind, vmId, to }: Pick<Step, 'kind' | 'vmId' | 'to'>,
): void {
  const vm = state.vm(vmId);
  if (kind === 'evacuate') {
    const { cloudState: _error, ...rebuilt } = vm;
    state.put({ ...rebuilt, placement: to, claim: null });
    return;
  }
  state.put({ ...vm, state: kind === 'start' ? 'running' : vm.state, placement: to, claim: null });
}
