import { execFileSync } from 'node:child_process';
import { createReadStream, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openBackup } from '@/lib/platform/backup/format';
import { databaseFolder } from '@/lib/platform/database/embedded';
import { readMigrations } from '@/lib/platform/database/migrate';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startRuntime } from '@/lib/platform/start-runtime';
import { scratchDatabase } from '@/scripts/scratch-database';
import { embeddedDatabase } from '@/test/database-server';
import { end, runOut } from '@/test/plans';
import { factsOf, storedFile, unpackDataDirectory, unzipped } from '@/test/release-0.1';
import { ADMIN, actorOf, file, operationsIn, stateOf } from '@/test/services';
import { listRequests, viewRequest } from '../allocations/view';
import { authenticate } from '../api/authenticate';
import { enableKey } from '../api/keys';
import { restoreBackup } from '../backup/restore';
import { openAccess } from '../connections/stored-access';
import { viewConnection } from '../connections/view';
import { runImport } from '../import/import-files';
import { signIn } from '../people/sessions';
import { runAll } from '../plans/run';
import { viewPlan, viewScene } from '../plans/view';
import { viewCapacityHistory } from '../usage/capacity-history';
import { viewUsageSource } from '../usage/source';
import { openSecret } from '../usage/stored-source';
import { viewDecision } from '../vms/decisions';

/*
 * Whatever release 0.1.0 stored must open whole. Today's answers may hold more than that release's
 * did, and never less. When this fails, write a migration: the stored files stay as they are.
 */

const POSTGRES = process.env.HEADROOM_TEST_POSTGRES_URL;

const asJson = (value) => JSON.parse(JSON.stringify(value));

async function runOn({ url, close }, facts, prepare = async () => {}) {
  const dataDir = mkdtempSync(join(tmpdir(), 'headroom-key-'));
  unpackDataDirectory(dataDir, './secret.key');
  let stop = async () => {};
  onTestFinished(async () => {
    vi.useRealTimers();
    await stop().finally(close);
    rmSync(dataDir, { recursive: true });
  });
  await prepare();
  const settings = readSettings({ HEADROOM_DATA_DIR: dataDir, HEADROOM_LOG_LEVEL: 'error' }, false);
  stop = await startRuntime({ settings, databaseUrl: url, root: process.cwd() });
  // Or keys, sessions and allocations would expire as the files grow old.
  vi.setSystemTime(facts.madeAt);
}

async function expectRows(expected) {
  const rows = {};
  for (const table of Object.keys(expected)) {
    const sql = `SELECT count(*)::int FROM "${table}"`;
    [{ count: rows[table] }] = await runtime().db.$queryRawUnsafe(sql);
  }
  expect(rows).toEqual(expected);
}

async function expectCluster(name, snapshot) {
  const inOrder = (parts) => ({
    ...parts,
    vms: parts.vms.toSorted((a, b) => a.id.localeCompare(b.id)),
    usage: parts.usage.toSorted((a, b) => a.host.localeCompare(b.host)),
  });
  expect(inOrder(asJson((await stateOf(name)).toSnapshot()))).toMatchObject(inOrder(snapshot));
}

async function expectPlan(cluster, { id, title, run, request, result, review, statuses }) {
  const plan = asJson(await viewPlan(ADMIN, cluster, id));
  expect(plan).toMatchObject({ title, run, request, result, review });
  const isDone = (status) => status === 'done';
  expect(plan.statuses.map(isDone)).toEqual(statuses.map(isDone));
  if (result) expect((await viewScene(ADMIN, cluster, id)).cluster.name).toBe(cluster);
}

async function expectWhole({ rows, clusters, requests, secrets }) {
  const { db } = runtime();
  await expectRows(rows);
  for (const [name, { snapshot, plans }] of Object.entries(clusters)) {
    await expectCluster(name, snapshot);
    for (const plan of plans) await expectPlan(name, plan);
    expect(await viewCapacityHistory(ADMIN, name)).toHaveLength(1);
  }
  for (const { id, vmId, cluster } of await db.decision.findMany({ include: { cluster: true } }))
    expect(await viewDecision(ADMIN, cluster.name, id)).toMatchObject({ report: { vmId } });

  expect(asJson(await listRequests(ADMIN))).toMatchObject(requests);
  for (const { id, justification } of requests)
    expect(await viewRequest(ADMIN, id)).toMatchObject({ justification });

  expect(openAccess(await db.connection.findFirstOrThrow())).toMatchObject(secrets.access);
  expect(await viewConnection(ADMIN, 'connected')).toMatchObject({ whyLocked: null });
  expect(openSecret(await db.usageSource.findFirstOrThrow())).toBe(secrets.prometheusToken);
  expect(await viewUsageSource(ADMIN, 'connected')).not.toBeNull();
  for (const role of ['admin', 'reviewer', 'tenant']) {
    const cookies = await signIn(`${role}@example.org`, secrets.password);
    expect(await actorOf(cookies)).toMatchObject({ role });
  }
}

const callerWith = ({ apiKey }) =>
  authenticate(new Headers({ authorization: `Bearer ${apiKey}` }), 'rest');

async function expectPlansToFinish({ clusters }) {
  for (const name of ['running', 'paused']) {
    const [plan] = clusters[name].plans;
    if (plan.run === 'paused') await runAll(ADMIN, name, plan.id);
    for (const operation of await operationsIn(name, { state: 'running' })) await end(operation);
    expect(await runOut(plan, name)).toMatchObject({ run: 'done' });
    expect((await stateOf(name)).vm('big').state).toBe('running');
  }
}

async function expectUpgraded(facts) {
  await expectWhole(facts);
  expect(await actorOf(facts.secrets.cookies)).toMatchObject({ role: 'admin' });
  expect(await callerWith(facts.secrets)).toMatchObject({ actor: { role: 'admin' } });
  await expectPlansToFinish(facts);
}

test.skipIf(POSTGRES)('its data directory opens whole, and its plans run on', async () => {
  const facts = factsOf('embedded');
  const database = await embeddedDatabase(unpackDataDirectory);
  await runOn(database, facts);
  expect(statSync(databaseFolder(database.dataDir)).mode & 0o777).toBe(0o700);
  await expectUpgraded(facts);
});

test.runIf(POSTGRES)('its PostgreSQL database opens whole, and its plans run on', async () => {
  const facts = factsOf('postgres');
  const database = await scratchDatabase(POSTGRES);
  await runOn(database, facts, async () => {
    const flags = ['--quiet', '--single-transaction', '--set=ON_ERROR_STOP=1', '--file=-'];
    execFileSync('psql', [...flags, database.url], { input: unzipped('postgres.sql') });
  });
  await expectUpgraded(facts);
});

/** What a restore changes on purpose. The one unsent operation is the start of a VM. */
function asRestored(facts) {
  const { rows, clusters } = structuredClone(facts);
  clusters.running.plans[0].run = 'paused';
  clusters.demo.snapshot.vms.find(({ name }) => name === 'starting').claim = null;
  return { ...facts, clusters, rows: { ...rows, Session: 0, AuditEntry: rows.AuditEntry + 1 } };
}

test("its backup restores whole into today's schema, and its snapshot imports", async () => {
  const facts = asRestored(factsOf('embedded'));
  const database = await (POSTGRES ? scratchDatabase(POSTGRES) : embeddedDatabase());
  await runOn(database, facts, async () => {
    const client = new pg.Client(database.url);
    await client.connect();
    const backup = await openBackup(createReadStream(storedFile('headroom.backup')));
    await restoreBackup(client, backup, readMigrations('.')).finally(() => client.end());
  });
  await expectWhole(facts);
  await expect(callerWith(facts.secrets)).rejects.toThrow('An administrator must enable it');
  const key = await runtime().db.apiKey.findFirstOrThrow();
  const owner = { ...ADMIN, id: key.userId, role: 'tenant' };
  await expect(enableKey(owner, key.id)).rejects.toMatchObject({ code: 'forbidden' });
  await enableKey(ADMIN, key.id);
  expect(await callerWith(facts.secrets)).toMatchObject({ actor: { role: 'admin' } });

  const text = gunzipSync(readFileSync(storedFile('headroom.backup'))).toString();
  expect(text).not.toContain(runtime().secret);
  await expectPlansToFinish(facts);

  const files = [file('demo.json', unzipped('snapshot.json'))];
  await runImport(ADMIN, { files, cluster: 'imported' });
  const { snapshot } = facts.clusters.demo;
  await expectCluster('imported', {
    ...snapshot,
    cluster: { ...snapshot.cluster, name: 'imported' },
  });
});
