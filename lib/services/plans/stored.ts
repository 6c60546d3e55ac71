import { conflict, notFound } from '@/lib/model/errors';
import type { Plan, PlanProgress } from '@/lib/planner/plan';
import type { PlanRequest } from '@/lib/planner/review/request';
import type { Review } from '@/lib/planner/review/review';
import type { ReviewedPlan } from '@/lib/planner/review/reviewed-plan';
import { type PlanAction, whyNotInState } from '@/lib/planner/run/run-state';
import { type StepStatus, stepStatuses } from '@/lib/planner/run/steps';
import type { Transaction } from '@/lib/platform/database/client';
import type { Plan as PlanRow, Prisma } from '@/lib/platform/database/generated/client';

export interface StoredPlan
  extends Omit<PlanRow, 'request' | 'progress' | 'result' | 'review' | 'scene'> {
  request: PlanRequest;
  progress: PlanProgress | null;
  /** Null while the planner is at work, or if it failed. */
  result: Plan | null;
  review: Review | null;
  statuses: StepStatus[];
}

export type SolvedPlan = StoredPlan & { result: Plan; review: Review };

export function isSolved(plan: StoredPlan): plan is SolvedPlan {
  return plan.result !== null;
}

/** Newest first. */
export async function findPlans(
  tx: Transaction,
  where: Prisma.PlanWhereInput,
  take?: number,
): Promise<StoredPlan[]> {
  const rows = await tx.plan.findMany({
    where,
    take,
    orderBy: { createdAt: 'desc' },
    omit: { scene: true },
    include: { operations: { select: { planStep: true, state: true } } },
  });
  return rows.map(({ operations, ...row }) => {
    const result = row.result as Plan | null;
    const steps = result?.steps ?? [];
    const states = new Map(operations.map(({ planStep, state }) => [planStep, state]));
    return {
      ...row,
      request: row.request as unknown as PlanRequest,
      progress: row.progress as PlanProgress | null,
      result,
      review: row.review as Review | null,
      statuses: stepStatuses(
        steps,
        steps.map((_, index) => states.get(index)),
      ),
    };
  });
}

export async function readPlan(
  tx: Transaction,
  clusterId: string,
  id: string,
): Promise<StoredPlan> {
  const [plan] = await findPlans(tx, { clusterId, id });
  if (!plan) throw notFound('That plan');
  return plan;
}

export async function readSolvedPlan(
  tx: Transaction,
  clusterId: string,
  id: string,
): Promise<SolvedPlan> {
  const plan = await readPlan(tx, clusterId, id);
  if (!isSolved(plan)) throw conflict('The plan has no steps yet.');
  return plan;
}

export function requireState(plan: StoredPlan, action: PlanAction): void {
  const reason = whyNotInState(action, plan.run);
  if (reason) throw conflict(reason);
}

export function asJson(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

export function toColumns({ title, request, result, review, scene }: ReviewedPlan) {
  return {
    title,
    request: asJson(request),
    result: asJson(result),
    review: asJson(review),
    scene: asJson(scene),
    solvedAt: new Date(),
  };
}
