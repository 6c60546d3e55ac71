import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { wakeRuns } from '../maintenance/stored';

/** The plans that have steps to send, or an ending to measure. */
export const UNENDED = {
  OR: [{ run: { in: IN_PROGRESS } }, { isEndingDue: true }],
} satisfies Prisma.PlanWhereInput;

/** For whatever a plan or a maintenance run may be waiting for: the end of any operation, or of a sync. */
export async function wakePlans(tx: Transaction, clusterId: string): Promise<void> {
  const plans = await tx.plan.count({ where: { clusterId, ...UNENDED } });
  if (plans > 0) await runtime().jobs.enqueue(tx, 'advance-plans', { clusterId });
  await wakeRuns(tx, clusterId);
}
