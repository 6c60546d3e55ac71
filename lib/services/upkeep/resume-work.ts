import { runtime } from '@/lib/platform/runtime';
import { ACTIVE, wakeRuns } from '../maintenance/stored';
import { UNENDED } from '../plans/wake';

/**
 * Queues a job for all that is unfinished. A backup holds no jobs, and the queue drops one that
 * has waited for two weeks. Where the job is still there, the second one changes nothing.
 */
export async function resumeWork(): Promise<void> {
  const { db, jobs } = runtime();
  const operations = await db.operation.findMany({
    where: { finishedAt: null },
    select: { id: true, attempt: true },
  });
  for (const { id, attempt } of operations)
    await jobs.enqueue(db, 'advance-operation', { operationId: id, attempt });

  // The cloud has moved on since any read that a run was about to act on.
  await db.maintenanceRun.updateMany({
    where: ACTIVE,
    data: { readAfter: null, version: { increment: 1 } },
  });
  await wakeRuns(db);

  const plans = await db.plan.findMany({
    where: { OR: [{ solvedAt: null }, UNENDED] },
    select: { id: true, clusterId: true, solvedAt: true },
  });
  for (const { id, clusterId, solvedAt } of plans) {
    if (solvedAt) await jobs.enqueue(db, 'advance-plans', { clusterId });
    else await jobs.enqueue(db, 'solve-plan', { planId: id });
  }
}
