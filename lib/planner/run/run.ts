import { type Plan, vmsLeftBy } from '../plan';
import type { PlanRequest } from '../review/request';
import type { Review } from '../review/review';
import { vmsToStart } from './measure';
import type { RunState } from './run-state';
import type { StepStatus } from './steps';

/** A host that a run has asked to go on standby. */
export interface StandbyTry {
  host: string;
  /** What the cloud answered, if it did not agree. */
  error: string | null;
}

/** A plan, and how far it has been carried out. */
export interface Run {
  request: PlanRequest;
  result: Plan;
  review: Review;
  run: RunState;
  statuses: StepStatus[];
  /** The failed steps that were cancelled, and by whom. Null is someone in the cloud itself. */
  cancellations: { index: number; by: string | null }[];
  standbyTries: StandbyTry[];
}

/** The value before the plan, and the one that it promised. */
export function promiseOf({ request, result, review }: Run): { before: number; after: number } {
  switch (request.goal.kind) {
    case 'make-room':
      return { before: 0, after: vmsToStart(result).length };
    case 'hold-room':
      return { before: review.value?.before ?? 0, after: 1 };
    case 'evacuate':
    case 'drain': {
      const after = vmsLeftBy(result).length;
      return { before: review.value?.before ?? after + result.steps.length, after };
    }
    case 'consolidate':
      return { before: result.valueBefore ?? 0, after: result.value };
    case 'defragment':
    case 'balance':
      return review.value ?? { before: result.valueBefore ?? result.value, after: result.value };
  }
}
