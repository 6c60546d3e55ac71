import { setTimeout as sleep } from 'node:timers/promises';
import type { Pool } from 'pg';
import PgBoss from 'pg-boss';
import type { Logger } from 'pino';
import type { Transaction } from '../database/client';
import { type HeldJob, remove, renew, survey, take } from './job-table';
import { type JobName, type JobPayloads, QUEUES } from './queues';

const POLL_MS = 400;
const HEARTBEAT_MS = 3000;
/** A job may take any time. It runs again only when its process has been silent for this long. */
const EXPIRY_SECONDS = 20;
const STOP_WAIT_MS = 10_000;

type Handler<Payload> = (payload: Payload, earlierRuns: number) => Promise<void>;

/**
 * Jobs in pg-boss's table. Two with the same name and payload never run at once, except that a
 * frozen process may wake in the middle of one that has expired. Handlers must tolerate that.
 */
export class JobQueue {
  private readonly boss: PgBoss;
  private readonly handlers = new Map<JobName, Handler<never>>();
  private readonly running = new Set<HeldJob>();
  private polling: Promise<void> | undefined;
  private stopping: Promise<void> | undefined;
  private renewedAt = 0;

  /** `pool` is the queue's own, so that handlers waiting for a lock cannot starve its heartbeat. */
  constructor(
    private readonly pool: Pool,
    private readonly log: Logger,
  ) {
    this.boss = new PgBoss({
      db: { executeSql: (text, values) => pool.query(text, values) },
      maintenanceIntervalSeconds: 60,
      archiveCompletedAfterSeconds: 600,
      deleteAfterHours: 1,
    });
    this.boss.on('error', (error) => log.warn(`The job queue failed: ${error.message}`));
  }

  /** Two processes must not do this at once: creating the same queue deadlocks them. */
  async start(): Promise<void> {
    await this.boss.start();
    for (const name of Object.keys(QUEUES)) await this.boss.createQueue(name);
  }

  /** Takes no more jobs, and gives those that run a while to end. `enqueue` goes on working. */
  stop(): Promise<void> {
    this.stopping ??= Promise.race([this.polling, sleep(STOP_WAIT_MS, null, { ref: false })])
      .then(() => this.running.clear())
      .then(() => this.boss.stop());
    return this.stopping;
  }

  /** The job exists if, and only if, the transaction commits. */
  async enqueue<Name extends JobName>(
    tx: Transaction,
    name: Name,
    payload: JobPayloads[Name],
    delayMs = 0,
  ): Promise<void> {
    await this.boss.send(name, payload, {
      ...optionsOf(name),
      startAfter: `${delayMs / 1000} seconds`,
      db: {
        executeSql: async (text, values) => ({
          rows: await tx.$queryRawUnsafe<unknown[]>(text, ...values),
        }),
      },
    });
  }

  work<Name extends JobName>(name: Name, handle: Handler<JobPayloads[Name]>): void {
    this.handlers.set(name, handle);
    this.polling ??= this.keepPolling();
  }

  /** However many processes ask for it, each tick makes one job. */
  async schedule(name: JobName, cron: string): Promise<void> {
    await this.boss.schedule(name, cron, {}, optionsOf(name));
  }

  private async keepPolling(): Promise<void> {
    let isReachable = true;
    while (!this.stopping || this.running.size > 0) {
      try {
        await this.beat();
        if (!this.stopping) await this.takeDueJobs();
        isReachable = true;
      } catch (error) {
        if (isReachable) this.log.warn(`Jobs wait for the database: ${(error as Error).message}`);
        isReachable = false;
      }
      await sleep(POLL_MS);
    }
  }

  private async beat(): Promise<void> {
    if (this.running.size === 0 || performance.now() - this.renewedAt < HEARTBEAT_MS) return;
    await renew(this.pool, [...this.running]);
    this.renewedAt = performance.now();
  }

  private async takeDueJobs(): Promise<void> {
    const { due, hasExpired } = await survey(this.pool);
    if (hasExpired) await this.boss.expire();
    for (const name of due) {
      const handle = this.handlers.get(name);
      if (!handle) continue;
      const runningHere = [...this.running].filter((job) => job.name === name);
      const room = QUEUES[name].concurrency - runningHere.length;
      for (const job of room > 0 ? await take(this.pool, name, room, runningHere) : []) {
        this.running.add(job);
        this.run(job, handle)
          .catch((error) => this.log.warn(error, `The end of the job ${name} was not recorded`))
          .finally(() => this.running.delete(job));
      }
    }
  }

  private async run(job: HeldJob, handle: Handler<never>): Promise<void> {
    try {
      await handle(job.data as never, job.earlierRuns);
    } catch (error) {
      this.log.error(error, `The job ${job.name} failed`);
      const isStillOurs = (await renew(this.pool, [job])) > 0;
      if (isStillOurs) await this.boss.fail(job.name, job.id);
      return;
    }
    await remove(this.pool, job);
  }
}

function optionsOf(name: JobName): PgBoss.SendOptions {
  const { retryLimit, backsOff = false } = QUEUES[name];
  return { expireInSeconds: EXPIRY_SECONDS, retryLimit, retryDelay: 2, retryBackoff: backsOff };
}
