import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, vi } from 'vitest';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { startJobs } from '@/lib/jobs/start-jobs';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { runImport } from '@/lib/services/import/import-files';
import { advanceOperation } from '@/lib/services/operations/advance';
import { actorFor } from '@/lib/services/people/sessions';
import { viewCluster } from '@/lib/services/store/read-cluster';
import { databaseUrl } from './database-url';
import { startSmtpServer } from './smtp-server';

export const ADMIN = { id: 'admin', name: 'Admin', email: 'admin@test.example', role: 'admin' };

/** Without `jobs`, nothing happens to an operation until the test advances it. */
export function useRuntime({ jobs = false } = {}) {
  let stop = async () => {};
  beforeAll(async () => {
    const settings = readSettings(
      { HEADROOM_SECRET_KEY: randomUUID(), HEADROOM_LOG_LEVEL: 'error' },
      false,
    );
    stop = await startRuntime({
      settings,
      databaseUrl: databaseUrl(),
      root: process.cwd(),
    });
    if (jobs) await startJobs();
  });
  afterAll(async () => {
    await stop();
    await clearAway();
  });
}

/** Or the jobs of later files would plan for, and sample, every cluster of the earlier ones. */
async function clearAway() {
  const client = new pg.Client(databaseUrl());
  await client.connect();
  await client.query('DELETE FROM "Vm"; DELETE FROM "Cluster"; DELETE FROM pgboss.job');
  await client.end();
}

/** Who a browser with these `Set-Cookie` headers would be. */
export function actorOf(cookies) {
  return actorFor(new Headers({ cookie: cookies.map((each) => each.split(';')[0]).join('; ') }));
}

export function file(name, text) {
  return { name, bytes: new TextEncoder().encode(text) };
}

/** Stores a scheduler state as a new cluster, and gives its name. */
export async function store(state) {
  const cluster = `test-${randomUUID()}`;
  await runImport(ADMIN, {
    files: [file('test.json', writeSnapshot(state.toSnapshot()))],
    cluster,
  });
  return cluster;
}

export async function stateOf(cluster) {
  return (await viewCluster(ADMIN, cluster)).state;
}

/** The cluster as a process that has just started would load it. */
export async function reloaded(cluster) {
  runtime().shared.clear();
  return stateOf(cluster);
}

export function operation(id) {
  return runtime().db.operation.findUniqueOrThrow({ where: { id } });
}

export function operationsIn(cluster, where = {}) {
  return runtime().db.operation.findMany({ where: { cluster: { name: cluster }, ...where } });
}

export function vmOperationsIn(cluster) {
  return operationsIn(cluster, { vmId: { not: null } });
}

/** Does what one job would do. */
export async function step(id) {
  await advanceOperation(id, (await operation(id)).attempt);
  return operation(id);
}

/** Waits until no operation is left, advancing them `byHand` where no jobs run. */
export function settle(cluster, { byHand = false } = {}) {
  return vi.waitFor(
    async () => {
      const unfinished = await operationsIn(cluster, { finishedAt: null });
      if (byHand) for (const { id } of unfinished) await step(id);
      expect(unfinished).toEqual([]);
    },
    { timeout: 60_000, interval: 150 },
  );
}

/** Has the runtime's mail go to a server of the test's own, and gives its inbox. */
export async function useSmtpServer(options?) {
  const { inbox, url, close } = await startSmtpServer(options);
  runtime().settings.mail = { url, from: 'headroom@test.example' };
  onTestFinished(() => {
    runtime().settings.mail = undefined;
    close();
  });
  return inbox;
}

/** Moves the clock on, for the rest of the test. */
export function later(ms) {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}
