import { runtime } from '@/lib/platform/runtime';
import { checkAlerts, scheduleAlerts } from '@/lib/services/alerts/check';
import { deliverAlerts } from '@/lib/services/alerts/deliver';
import { applyDue } from '@/lib/services/allocations/apply';
import { warnOfEndDates } from '@/lib/services/allocations/end-dates';
import { withdrawForDeletedVms } from '@/lib/services/approvals/stored';
import { applyEnforcement } from '@/lib/services/enforcement/apply';
import { sweepAbandonedClusters } from '@/lib/services/inventory/staging';
import { advanceMaintenance } from '@/lib/services/maintenance/advance';
import { wakeRuns } from '@/lib/services/maintenance/stored';
import { mailNotification } from '@/lib/services/notifications/mail';
import { advanceOperation } from '@/lib/services/operations/advance';
import { warnOfLapses } from '@/lib/services/people/lapse';
import { advancePlans } from '@/lib/services/plans/advance';
import { runAutomatically } from '@/lib/services/plans/automatic';
import { refreshRecommendation, scheduleRecommendations } from '@/lib/services/plans/recommend';
import { solvePlan } from '@/lib/services/plans/solve';
import { unlessDeleted } from '@/lib/services/store/read-cluster';
import { queueDueSyncs } from '@/lib/services/sync/request';
import { syncCluster } from '@/lib/services/sync/sync-cluster';
import { expire } from '@/lib/services/upkeep/expire';
import { prune } from '@/lib/services/upkeep/prune';
import { collectUsage } from '@/lib/services/usage/collect';

const EVERY_MINUTE = '* * * * *';
const EVERY_HOUR = '17 * * * *';

/** Makes this process a worker. It stops with the runtime. */
export async function startJobs(): Promise<void> {
  const { jobs } = runtime();
  jobs.work('advance-operation', ({ operationId, attempt }) =>
    advanceOperation(operationId, attempt),
  );
  jobs.work('solve-plan', ({ planId }, earlierRuns) => solvePlan(planId, earlierRuns));
  jobs.work('advance-plans', ({ clusterId }) => unlessDeleted(clusterId, advancePlans));
  jobs.work('advance-maintenance', ({ runId }) => advanceMaintenance(runId));
  jobs.work('recommend', ({ clusterId }) =>
    unlessDeleted(clusterId, async () => {
      await refreshRecommendation(clusterId);
      await runAutomatically(clusterId);
    }),
  );
  jobs.work('sync-cluster', ({ clusterId }) =>
    unlessDeleted(clusterId, async () => {
      await syncCluster(clusterId);
      await applyEnforcement(clusterId);
    }),
  );
  jobs.work('check-alerts', ({ clusterId }) => unlessDeleted(clusterId, checkAlerts));
  jobs.work('deliver-alerts', ({ recipient }) => deliverAlerts(recipient));
  jobs.work('send-mail', ({ notificationId }) => mailNotification(notificationId));

  for (const [name, cron, handle] of [
    ['schedule-recommendations', EVERY_MINUTE, scheduleRecommendations],
    ['wake-maintenance', EVERY_MINUTE, () => wakeRuns(runtime().db)],
    ['apply-allocations', EVERY_MINUTE, applyDue],
    ['warn-of-end-dates', EVERY_MINUTE, warnOfEndDates],
    ['collect-usage', EVERY_MINUTE, collectUsage],
    ['queue-due-syncs', EVERY_MINUTE, queueDueSyncs],
    ['schedule-alerts', EVERY_MINUTE, scheduleAlerts],
    ['expire', EVERY_MINUTE, expire],
    ['withdraw-approvals', EVERY_MINUTE, withdrawForDeletedVms],
    ['sweep-imports', EVERY_MINUTE, sweepAbandonedClusters],
    ['warn-of-lapses', EVERY_HOUR, warnOfLapses],
    ['prune', EVERY_HOUR, prune],
  ] as const) {
    jobs.work(name, () => handle());
    await jobs.schedule(name, cron);
  }
}
