import type { OperationState, OperationView } from '@/lib/model/operation';
import { listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Step } from './plan';

/** The latest operation of each step that has one, by the step's index. */
export type StepOperations = (Pick<OperationView, 'state'> | null)[];

/** Why a step cannot be sent now, or null if it can. Buttons and services both ask here. */
export function whyStepWaits(step: Step, index: number, operations: StepOperations): string | null {
  const state = operations[index]?.state;
  if (state === 'succeeded') return 'This step is done.';
  if (isUnderWay(state)) return 'This step is under way.';
  const unfinished = step.waitsFor.filter((earlier) => operations[earlier]?.state !== 'succeeded');
  if (unfinished.length === 0) return null;
  const numbers = listNames(unfinished.map((earlier) => String(earlier + 1)));
  return `Waits for ${unfinished.length === 1 ? 'step' : 'steps'} ${numbers}.`;
}

/** Why the cluster has left a plan behind, or null if what remains of it still makes sense. */
export function whyOutdated(
  state: ClusterState,
  steps: Step[],
  operations: StepOperations,
): string | null {
  const checked = new Set<string>();
  for (const [index, { vmId, from }] of steps.entries()) {
    const progress = operations[index]?.state;
    if (progress === 'succeeded' || checked.has(vmId)) continue;
    // Only a VM's next step says where it should be now.
    checked.add(vmId);
    const vm = state.vms.get(vmId);
    if (!vm) return `The VM of step ${index + 1} has been deleted.`;
    const host = state.heldPlacement(vm)?.host;
    if (host !== from?.host && !isUnderWay(progress))
      return `${vm.name} is now on ${host ?? 'no host'}.`;
  }
  return null;
}

function isUnderWay(state: OperationState | undefined): boolean {
  return state === 'queued' || state === 'sending' || state === 'running';
}
