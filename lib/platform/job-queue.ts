import type { Pool } from 'pg';
import PgBoss from 'pg-boss';
import type { Logger } from 'pino';
import type { Transaction } from './database/client';

export interface JobPayloads {
  'advance-operation': { operationId: string; attempt: number };
  'solve-plan': { planId: string };
  'simulate-usage': Record<string, never>;
}
export type JobName = keyof JobPayloads;

/** A job whose process died runs again once it expires, so expiry is only just above its length. */
const QUEUES: Record<JobName, { expireInSeconds: number; retryLimit: number; batchSize: number }> =
  {
    'advance-operation': { expireInSeconds: 20, retryLimit: 10_000, batchSize: 20 },
    'solve-plan': { expireInSeconds: 90, retryLimit: 3, batchSize: 1 },
    'simulate-usage': { expireInSeconds: 50, retryLimit: 0, batchSize: 1 },
  };

/** pg-boss on the application's own pool. Handlers must tolerate running twice. */
export class JobQueue {
  private readonly boss: PgBoss;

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
    for (const name of Object.keys(QUEUES)) await this.boss.createQueue(name);
  }

  async stop(): Promise<void> {
    await this.boss.stop({ graceful: true, wait: true, timeout: 10_000 });
  }

  /** The job exists if, and only if, the transaction commits. */
  async enqueue<Name extends JobName>(
    tx: Transaction,
    name: Name,
    payload: JobPayloads[Name],
    delayMs = 0,
  ): Promise<void> {
    const { expireInSeconds, retryLimit } = QUEUES[name];
    await this.boss.send(name, payload, {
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
    const options = { batchSize: QUEUES[name].batchSize, pollingIntervalSeconds: 0.5 };
    await this.boss.work<JobPayloads[Name]>(name, options, async (jobs) => {
      for (const job of jobs) {
        try {
          await handle(job.data);
        } catch (error) {
          // Failing one job by hand keeps the rest of its batch from being retried with it.
          this.log.error(error, `The job ${name} failed`);
          await this.boss.fail(name, job.id);
        }
      }
    });
  }

  async everyMinute(name: JobName): Promise<void> {
    const { expireInSeconds, retryLimit } = QUEUES[name];
    await this.boss.schedule(name, '* * * * *', {}, { expireInSeconds, retryLimit });
  }
}
