import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { range } from '@/lib/model/collections';
import { databaseUrl } from '@/test/database-url';
import { deferred } from '@/test/scripted-cloud';
import { useRuntime } from '@/test/services';
import { createLog } from '../log';
import { runtime } from '../runtime';
import { JobQueue } from './job-queue';

useRuntime();
const pool = new pg.Pool({ connectionString: databaseUrl() });
afterAll(() => pool.end());

const QUEUE = 'advance-plans';
const IN_QUEUE = `name = '${QUEUE}'`;
beforeEach(() => pool.query(`DELETE FROM pgboss.job WHERE ${IN_QUEUE}`));

/** Stands for another process. */
function worker(handle) {
  const queue = new JobQueue(pool, createLog('silent'));
  queue.work(QUEUE, handle);
  onTestFinished(() => queue.stop());
  return queue;
}

const enqueue = (clusterId) => runtime().jobs.enqueue(runtime().db, QUEUE, { clusterId });
const rows = async () => (await pool.query(`SELECT * FROM pgboss.job WHERE ${IN_QUEUE}`)).rows;
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 100 });
const drained = () => until(async () => expect(await rows()).toEqual([]));

test('of several workers, one at a time runs equal jobs, and none is left out', async () => {
  const running = new Set();
  const overlaps = [];
  const queued = {};
  const seen = {};
  for (const _ of range(0, 4)) {
    worker(async ({ clusterId }) => {
      if (running.has(clusterId)) overlaps.push(clusterId);
      running.add(clusterId);
      seen[clusterId] = queued[clusterId];
      await sleep(500);
      running.delete(clusterId);
    });
  }
  for (const number of range(0, 45)) {
    queued[number % 3] = number;
    await enqueue(String(number % 3));
    await sleep(40);
  }
  await drained();
  expect(overlaps).toEqual([]);
  expect(seen).toEqual(queued);
});

test('a long job keeps its expiry ahead of it, and a stop waits for it', async () => {
  const gate = deferred();
  const queue = worker(() => gate.promise);
  await enqueue(randomUUID());
  await until(async () => expect(await rows()).toMatchObject([{ state: 'active' }]));
  const stopped = queue.stop();
  const [{ started_on: first }] = await rows();
  await until(async () => expect((await rows())[0].started_on > first).toBe(true));
  gate.resolve();
  await stopped;
  expect(await rows()).toEqual([]);
});

test.each(['resolve', 'reject'])('a run that lost its job cannot %s the next run', async (end) => {
  const gates = [deferred(), deferred()];
  const handle = vi.fn((_payload, earlierRuns) => gates[earlierRuns].promise);
  const first = worker(handle);
  await enqueue(randomUUID());
  await until(() => expect(handle).toHaveBeenCalledTimes(1));
  worker(handle);
  await until(async () => {
    await pool.query(
      `UPDATE pgboss.job SET started_on = now() - interval '1 hour' WHERE ${IN_QUEUE} AND retry_count = 0`,
    );
    expect(handle).toHaveBeenCalledTimes(2);
  });

  gates[0][end](new Error('too late'));
  await first.stop();
  expect(await rows()).toMatchObject([{ state: 'active', retry_count: 1 }]);
  gates[1].resolve();
  await drained();
});
