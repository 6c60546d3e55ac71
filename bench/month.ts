import { mkdtempSync, readdirSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mock } from 'node:test';
import { Command } from 'commander';
import pg from 'pg';
import { range, sum } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import { databaseFolder, openEmbeddedDatabase } from '@/lib/platform/database/embedded';
import { remove, take } from '@/lib/platform/jobs/job-table';
import type { JobName } from '@/lib/platform/jobs/queues';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { ensureDemo } from '@/lib/services/demo';
import { refreshRecommendation } from '@/lib/services/plans/recommend';
import { prune } from '@/lib/services/upkeep/prune';
import { collectUsage } from '@/lib/services/usage/collect';

/* Runs the demo's writes on the embedded database under a fast clock. docs/development/performance.md gives the method. */

const MINUTE_MS = 60_000;
/** Of the size at the start of the last third, which the rest of the run may add. */
const LEVEL = 0.05;

const { days, step } = new Command('bench:month')
  .option('--days <count>', 'how many days to simulate', Number, 30)
  .option('--step <minutes>', 'the time between rounds of the jobs; the demo has 1', Number, 1)
  .parse()
  .opts<{ days: number; step: number }>();

function megabytesIn(folder: string): number {
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const sizeOf = (name: string) => statSync(join(folder, name), { throwIfNoEntry: false })?.size;
  return sum(files, (name) => sizeOf(name) ?? 0) / 1e6;
}

/** With the job's own row, as the queue writes it, but without waiting for a poll. */
async function runJob(pool: pg.Pool, name: JobName, work: () => Promise<unknown>): Promise<void> {
  await runtime().jobs.enqueue(runtime().db, name, {});
  const jobs = await take(pool, name, 1, []);
  await work();
  for (const job of jobs) await remove(pool, job);
}

/** The demo searches again after each sample, and stores what is mostly the same answer. */
function storeStandingPlansAgain(): Promise<number> {
  return runtime().db.$executeRaw`
    UPDATE "Plan" SET result = result || '{}', review = review || '{}', scene = scene || '{}'
    WHERE NOT listed`;
}

async function runDay(pool: pg.Pool, beganMs: number): Promise<void> {
  for (let elapsedMs = 0; elapsedMs < DAY_MS; elapsedMs += step * MINUTE_MS) {
    mock.timers.setTime(beganMs + elapsedMs);
    await runJob(pool, 'collect-usage', collectUsage);
    await runJob(pool, 'recommend', storeStandingPlansAgain);
    if (elapsedMs % HOUR_MS < step * MINUTE_MS) await runJob(pool, 'prune', prune);
  }
}

/** Gives the size of the tables after each day. */
async function simulate(pool: pg.Pool, folder: string): Promise<number[]> {
  // In the past, since the database keeps the real time and takes no samples from its future.
  const beganMs = Date.now() - days * DAY_MS;
  mock.timers.enable({ apis: ['Date'], now: beganMs });
  await ensureDemo();
  await refreshRecommendation((await runtime().db.cluster.findFirstOrThrow()).id);

  console.log('Day  Tables MB  Log MB  Log written MB');
  const sizes = [];
  for (const day of range(0, days)) {
    await runDay(pool, beganMs + day * DAY_MS);
    const log = megabytesIn(join(folder, 'pg_wal'));
    const tables = megabytesIn(folder) - log;
    const { rows } = await pool.query("SELECT (pg_current_wal_lsn() - '0/0')::float8 AS bytes");
    const cell = (value: number, width: number) => value.toFixed(1).padStart(width);
    const cells = [cell(tables, 9), cell(log, 6), cell(rows[0].bytes / 1e6, 14)];
    console.log([String(day + 1).padStart(3), ...cells].join('  '));
    sizes.push(tables);
  }
  return sizes;
}

const root = process.cwd();
const dataDir = mkdtempSync(join(tmpdir(), 'headroom-month-'));
const listeners = { onWarning: console.error, onFailure: console.error };
const database = await openEmbeddedDatabase({ dataDir, root, whenInUse: 'refuse', ...listeners });
const settings = readSettings({ HEADROOM_DATA_DIR: dataDir }, true);
const stop = await startRuntime({ settings, databaseUrl: database.url, root });
const pool = new pg.Pool({ connectionString: database.url });
try {
  const [first = 0, ...later] = (await simulate(pool, databaseFolder(dataDir))).slice(
    Math.floor((days * 2) / 3) - 1,
  );
  const growth = Math.max(first, ...later) / first - 1;
  console.log(`In the last third the tables grew by ${(100 * growth).toFixed(1)}%.`);
  if (growth > LEVEL) process.exitCode = 1;
} finally {
  mock.timers.reset();
  await pool.end();
  await stop();
  await database.close();
  rmSync(dataDir, { recursive: true });
}
