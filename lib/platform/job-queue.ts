import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import PgBoss from 'pg-boss';
import type { Logger } from 'pino';
import type { Transaction } from './database/client';

export interface JobPayloads {
  'advance-operation': { operationId: string; attempt: number };
  'solve-plan': { planId: string };
  'advance-plans': { clusterId: string };
  recommend: { clusterId: string };
  'schedule-recommendations': Record<string, never>;
  'collect-usage': Record<string, never>;
  'apply-allocations': Record<string, never>;
  'warn-of-end-dates': Record<string, never>;
  'send-mail': { notificationId: string };
  'sync-cluster': { clusterId: string };
  'queue-due-syncs': Record<string, never>;
}
export type JobName = keyof JobPayloads;

const POLL_MS = 400;
const STOP_WAIT_MS = 10_000;

interface Queue {
  /** A job whose process died runs again once it expires, so this is only just above its length. */
  expireInSeconds: number;
  retryLimit: number;
  /** How many jobs of the queue a process runs at once. */
  batchSize: number;
  /** A job is dropped if its like is still waiting, so that slow work cannot pile up. */
  dropsRepeats?: boolean;
  /** Each retry waits twice as long as the last. */
  backsOff?: boolean;
}

const QUEUES: Record<JobName, Queue> = {
  'advance-operation': { expireInSeconds: 20, retryLimit: 10_000, batchSize: 20 },
  'solve-plan': { expireInSeconds: 120, retryLimit: 3, batchSize: 2 },
  'advance-plans': { expireInSeconds: 30, retryLimit: 10_000, batchSize: 4 },
  recommend: { expireInSeconds: 120, retryLimit: 0, batchSize: 1, dropsRepeats: true },
  'schedule-recommendations': { expireInSeconds: 50, retryLimit: 0, batchSize: 1 },
  'collect-usage': { expireInSeconds: 300, retryLimit: 0, batchSize: 1, dropsRepeats: true },
  // An application records its own tries, and the schedule repeats them.
  'apply-allocations': { expireInSeconds: 120, retryLimit: 0, batchSize: 1 },
  'warn-of-end-dates': { expireInSeconds: 50, retryLimit: 0, batchSize: 1 },
  'send-mail': { expireInSeconds: 90, retryLimit: 14, batchSize: 2, backsOff: true },
  // A sync has a lease of its own, and the schedule replaces one that died.
  'sync-cluster': { expireInSeconds: 3600, retryLimit: 0, batchSize: 4 },
  'queue-due-syncs': { expireInSeconds: 50, retryLimit: 0, batchSize: 1 },
};

/** pg-boss on the application's own pool. Handlers must tolerate running twice. */
export class JobQueue {
  private readonly boss: PgBoss;
  private readonly workers: Promise<void>[] = [];
  private isStopping = false;

  constructor(
    pool: Pool,
    private readonly log: Logger,
  ) {
    this.boss = new PgBoss({
      db: { executeSql: (text, values) => pool.query(text, values) },
      maintenanceIntervalSeconds: 5,
      archiveCompletedAfterSeconds: 600,
      deleteAfterHours: 1,
    });
    this.boss.on('error', (error) => log.error(error, 'The job queue failed'));
  }

  async start(): Promise<void> {
    await this.boss.start();
    for (const [name, { dropsRepeats }] of Object.entries(QUEUES)) {
      await this.boss.createQueue(name, { name, policy: dropsRepeats ? 'short' : 'standard' });
    }
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.race([Promise.all(this.workers), sleep(STOP_WAIT_MS, null, { ref: false })]);
    await this.boss.stop({ graceful: true, wait: true, timeout: STOP_WAIT_MS });
  }

  /** The job exists if, and only if, the transaction commits. */
  async enqueue<Name extends JobName>(
    tx: Transaction,
    name: Name,
    payload: JobPayloads[Name],
    delayMs = 0,
  ): Promise<void> {
    const { expireInSeconds, retryLimit, dropsRepeats, backsOff = false } = QUEUES[name];
    await this.boss.send(name, payload, {
      retryBackoff: backsOff,
      singletonKey: dropsRepeats ? JSON.stringify([payload, delayMs]) : undefined,
      expireInSeconds,
      retryLimit,
      retryDelay: 2,
      startAfter: `${delayMs / 1000} seconds`,
      db: {
        executeSql: async (text, values) => ({
          rows: await tx.$queryRawUnsafe<unknown[]>(text, ...values),
        }),
      },
    });
  }

  async work<Name extends JobName>(
    name: Name,
    handle: (payload: JobPayloads[Name]) => Promise<void>,
  ): Promise<void> {
    this.workers.push(this.keepWorking(name, handle));
  }

  /** pg-boss's own workers wait for a whole batch, so one slow job would hold up the rest. */
  private async keepWorking<Payload>(
    name: JobName,
    handle: (payload: Payload) => Promise<void>,
  ): Promise<void> {
    const running = new Set<Promise<void>>();
    while (!this.isStopping) {
      const batchSize = QUEUES[name].batchSize - running.size;
      const jobs = batchSize > 0 ? await this.boss.fetch<Payload>(name, { batchSize }) : [];
      for (const { id, data } of jobs) {
        const run = this.run(name, id, () => handle(data))
          .catch((error) => this.log.error(error, `The end of the job ${name} was not recorded`))
          .finally(() => running.delete(run));
        running.add(run);
      }
      await sleep(POLL_MS);
    }
    await Promise.all(running);
  }

  private async run(name: JobName, id: string, job: () => Promise<void>): Promise<void> {
    try {
      await job();
    } catch (error) {
      this.log.error(error, `The job ${name} failed`);
      await this.boss.fail(name, id);
      return;
    }
    await this.boss.complete(name, id);
  }

  async everyMinute(name: JobName): Promise<void> {
    const { expireInSeconds, retryLimit } = QUEUES[name];
    await this.boss.schedule(name, '* * * * *', {}, { expireInSeconds, retryLimit });
  }
}
