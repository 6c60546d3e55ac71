import { notFound } from '@/lib/model/errors';
import type { OperationView } from '@/lib/model/operation';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import type { Goal, Plan, Step } from '@/lib/planner/plan';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from '../access';
import { findOperations } from '../operations/list';

export interface PlanSummary {
  id: string;
  title: string;
  requestedBy: string;
  createdAt: Date;
  error: string | null;
  /** Null while the planner is at work, or if it failed. */
  result: Plan | null;
  stepsDone: number;
}

export interface PlanView extends Omit<PlanSummary, 'stepsDone'> {
  goal: Goal;
  scene: Snapshot | null;
  /** The latest operation of each step. */
  operations: (OperationView | null)[];
}

export async function listPlans(actor: Actor, cluster: string): Promise<PlanSummary[]> {
  requireAdmin(actor);
  const rows = await runtime().db.plan.findMany({
    where: { cluster: { name: cluster } },
    omit: { scene: true },
    include: { _count: { select: { operations: { where: { state: 'succeeded' } } } } },
    orderBy: { createdAt: 'desc' },
  });
  return rows.map((row) => ({
    ...row,
    result: row.result as Plan | null,
    stepsDone: row._count.operations,
  }));
}

export async function viewPlan(actor: Actor, cluster: string, id: string): Promise<PlanView> {
  requireAdmin(actor);
  const row = await runtime().db.plan.findFirst({ where: { id, cluster: { name: cluster } } });
  if (!row) throw notFound('That plan');
  const result = row.result as Plan | null;
  return {
    ...row,
    goal: row.goal as unknown as Goal,
    result,
    scene: row.scene as Snapshot | null,
    operations: latestByStep(result?.steps ?? [], await findOperations({ planId: id })),
  };
}

export function latestByStep<Operation extends { planStep: number | null }>(
  steps: Step[],
  newestFirst: Operation[],
): (Operation | null)[] {
  return steps.map(
    (_, index) => newestFirst.find((operation) => operation.planStep === index) ?? null,
  );
}
