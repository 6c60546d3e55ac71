export interface JobPayloads {
  'advance-operation': { operationId: string; attempt: number };
  'solve-plan': { planId: string };
  'advance-plans': { clusterId: string };
  'advance-maintenance': { runId: string };
  'wake-maintenance': Record<string, never>;
  recommend: { clusterId: string };
  'schedule-recommendations': Record<string, never>;
  'collect-usage': Record<string, never>;
  'apply-allocations': Record<string, never>;
  'warn-of-end-dates': Record<string, never>;
  'warn-of-lapses': Record<string, never>;
  'send-mail': { notificationId: string };
  'sync-cluster': { clusterId: string };
  'check-alerts': { clusterId: string };
  'deliver-alerts': { recipient: string };
  'schedule-alerts': Record<string, never>;
  'queue-due-syncs': Record<string, never>;
  expire: Record<string, never>;
  'withdraw-approvals': Record<string, never>;
  'sweep-imports': Record<string, never>;
  prune: Record<string, never>;
}
export type JobName = keyof JobPayloads;

interface Queue {
  /** How often a job runs again after it has thrown, or its process has died. */
  retryLimit: number;
  /** How many jobs of the queue a process runs at once. */
  concurrency: number;
  /** Each retry waits twice as long as the last. */
  backsOff?: boolean;
}

const UNTIL_DONE = 10_000;

/** The schedule repeats it anyway. */
const SCHEDULED: Queue = { retryLimit: 0, concurrency: 1 };

export const QUEUES: Record<JobName, Queue> = {
  'advance-operation': { retryLimit: UNTIL_DONE, concurrency: 20 },
  'solve-plan': { retryLimit: UNTIL_DONE, concurrency: 2 },
  'advance-plans': { retryLimit: UNTIL_DONE, concurrency: 4 },
  'advance-maintenance': { retryLimit: UNTIL_DONE, concurrency: 2 },
  'sync-cluster': { retryLimit: 3, concurrency: 4 },
  'send-mail': { retryLimit: 14, concurrency: 2, backsOff: true },
  'check-alerts': { ...SCHEDULED, concurrency: 4 },
  'deliver-alerts': { ...SCHEDULED, concurrency: 8 },
  'schedule-alerts': SCHEDULED,
  recommend: SCHEDULED,
  'schedule-recommendations': SCHEDULED,
  'wake-maintenance': SCHEDULED,
  'collect-usage': SCHEDULED,
  'apply-allocations': SCHEDULED,
  'warn-of-end-dates': SCHEDULED,
  'warn-of-lapses': SCHEDULED,
  'queue-due-syncs': SCHEDULED,
  expire: SCHEDULED,
  'withdraw-approvals': SCHEDULED,
  'sweep-imports': SCHEDULED,
  prune: SCHEDULED,
};
