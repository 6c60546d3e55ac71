import { runtime } from '@/lib/platform/runtime';
import { applyDue } from '@/lib/services/allocations/apply';
import { warnOfEndDates } from '@/lib/services/allocations/end-dates';
import { mailNotification } from '@/lib/services/notifications/mail';
import { advanceOperation } from '@/lib/services/operations/advance';
import { advancePlans } from '@/lib/services/plans/advance';
import { runAutomatically } from '@/lib/services/plans/automatic';
import { refreshRecommendation, scheduleRecommendations } from '@/lib/services/plans/recommend';
import { solvePlan } from '@/lib/services/plans/solve';
import { queueDueSyncs } from '@/lib/services/sync/request';
import { syncCluster } from '@/lib/services/sync/sync-cluster';
import { collectUsage } from '@/lib/services/usage/collect';

/** Makes this process a worker. It stops with the runtime. */
export async function startJobs(): Promise<void> {
  const { jobs } = runtime();
  await jobs.work('advance-operation', ({ operationId, attempt }) =>
    advanceOperation(operationId, attempt),
  );
  await jobs.work('solve-plan', ({ planId }) => solvePlan(planId));
  await jobs.work('advance-plans', ({ clusterId }) => advancePlans(clusterId));
  await jobs.work('recommend', async ({ clusterId }) => {
    await refreshRecommendation(clusterId);
    await runAutomatically(clusterId);
  });
  await jobs.work('schedule-recommendations', scheduleRecommendations);
  await jobs.everyMinute('schedule-recommendations');
  await jobs.work('apply-allocations', applyDue);
  await jobs.everyMinute('apply-allocations');
  await jobs.work('warn-of-end-dates', () => warnOfEndDates());
  await jobs.everyMinute('warn-of-end-dates');
  await jobs.work('send-mail', ({ notificationId }) => mailNotification(notificationId));
  await jobs.work('collect-usage', collectUsage);
  await jobs.everyMinute('collect-usage');
  await jobs.work('sync-cluster', ({ clusterId }) => syncCluster(clusterId));
  await jobs.work('queue-due-syncs', queueDueSyncs);
  await jobs.everyMinute('queue-due-syncs');
}
