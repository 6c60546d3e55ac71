import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratchDatabase } from '@/scripts/scratch-database';
import { databaseUrl } from '@/test/database-url';
import { survey } from '../jobs/job-table';
import { createLog } from '../log';
import { readSettings } from '../settings';
import { startRuntime } from '../start-runtime';
import { createPool } from './client';

const POSTGRES = process.env.HEADROOM_TEST_POSTGRES_URL;
const REFUSAL = 'Another release of Headroom is running';

/** A package with one more migration than this one. */
function nextRelease() {
  const root = mkdtempSync(join(tmpdir(), 'release-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  cpSync('prisma/migrations', join(root, 'prisma/migrations'), { recursive: true });
  mkdirSync(join(root, 'prisma/migrations/next'));
  writeFileSync(join(root, 'prisma/migrations/next/migration.sql'), 'CREATE TABLE next ()');
  return root;
}

const settings = readSettings({ HEADROOM_LOG_LEVEL: 'silent' }, false);
const start = (url, root, rest = {}) => startRuntime({ settings, databaseUrl: url, root, ...rest });

async function scratchUrl() {
  const { url, close } = await scratchDatabase(POSTGRES);
  onTestFinished(close);
  return url;
}

test("a newer command does not upgrade another process's embedded database", async () => {
  await (await start(databaseUrl(), '.'))();
  await expect(start(databaseUrl(), nextRelease(), { isGuest: true })).rejects.toThrow(REFUSAL);
  await (await start(databaseUrl(), '.', { isGuest: true }))();
});

describe.runIf(POSTGRES)('on PostgreSQL', () => {
  /** A backend leaves the list a moment after its client has gone. */
  const startsSoon = (url, root) =>
    expect.poll(async () => (await start(url, root))(), { timeout: 60_000 }).toBeUndefined();

  test('a newer release upgrades only once the older has stopped', async () => {
    const [url, next] = [await scratchUrl(), nextRelease()];
    const stop = await start(url, '.');
    await expect(start(url, next)).rejects.toThrow(REFUSAL);
    await stop();
    await startsSoon(url, next);
  });

  test.each([
    ['a command', 'headroom', (client) => client.query('SELECT')],
    ['a server', 'headroom key 0123456789ab', (client) => client.query('SELECT')],
    ['a server under another name', 'mine', survey],
  ])('%s of release 0.1 holds up an upgrade, and an operator does not', async (_, name, work) => {
    const [url, next] = [await scratchUrl(), nextRelease()];
    await (await start(url, '.'))();
    const [old, operator] = [name, 'psql'].map(
      (application_name) => new pg.Client({ connectionString: url, application_name }),
    );
    await Promise.all([old.connect(), operator.connect()]);
    await work(old);
    await expect(start(url, next)).rejects.toThrow(REFUSAL);
    await old.end();
    await startsSoon(url, next);
    await operator.end();
  });

  test("the address sets other options, but not the connection's name or time zone", async () => {
    const url = new URL(POSTGRES);
    url.searchParams.set('options', '-c TimeZone=Asia/Tokyo -c work_mem=9MB -c application_name=a');
    url.searchParams.set('application_name', 'b');
    const options = { url: url.href, isEmbedded: false, name: 'ours', size: 1 };
    const pool = createPool(options, createLog('silent'));
    onTestFinished(() => pool.end());
    const show = async (name) => (await pool.query(`SHOW "${name}"`)).rows[0][name];
    const values = await Promise.all(['TimeZone', 'application_name', 'work_mem'].map(show));
    expect(values).toEqual(['UTC', 'ours', '9MB']);
  });
});
