import type { OperationView } from '@/lib/model/operation';
import { listNames } from '@/lib/model/words';
import type { Step } from './plan';

/** The latest operation of each step that has one, by the step's index. */
export type StepOperations = (Pick<OperationView, 'state'> | null)[];

/** Why a step cannot be sent now, or null if it can. Buttons and services both ask here. */
export function whyStepWaits(step: Step, index: number, operations: StepOperations): string | null {
  const state = operations[index]?.state;
  if (state === 'succeeded') return 'This step is done.';
  if (state && state !== 'failed' && state !== 'cancelled') return 'This step is under way.';
  const unfinished = step.waitsFor.filter((earlier) => operations[earlier]?.state !== 'succeeded');
  if (unfinished.length === 0) return null;
  const numbers = listNames(unfinished.map((earlier) => String(earlier + 1)));
  return `Waits for ${unfinished.length === 1 ? 'step' : 'steps'} ${numbers}.`;
}
