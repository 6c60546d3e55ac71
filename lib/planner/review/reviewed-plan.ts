import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Plan, PlanOptions } from '../plan';
import { planOn } from '../planner';
import { type PlanRequest, titleOf } from './request';
import { type Review, reviewOf, sceneOf } from './review';

/** A plan with all that the console shows of it. */
export interface ReviewedPlan {
  title: string;
  request: PlanRequest;
  result: Plan;
  review: Review;
  scene: Snapshot;
}

export type SearchHooks = Pick<
  PlanOptions,
  'now' | 'onProgress' | 'isCancelled' | 'resumeFrom' | 'demand'
>;

export function solveRequest(
  state: ClusterState,
  { goal, seconds, ...options }: PlanRequest,
  hooks: SearchHooks,
): Promise<Plan> {
  return planOn(state, goal, { ...options, ...hooks, timeLimitMs: 1000 * seconds, seed: 1 });
}

export function withReview(state: ClusterState, request: PlanRequest, result: Plan): ReviewedPlan {
  return {
    title: titleOf(state, request),
    request,
    result,
    review: reviewOf(state, request, result),
    scene: sceneOf(state, result),
  };
}

export async function planAndReview(
  snapshot: Snapshot,
  request: PlanRequest,
  hooks: SearchHooks,
): Promise<ReviewedPlan> {
  const state = new ClusterState(snapshot);
  return withReview(state, request, await solveRequest(state, request, hooks));
}
