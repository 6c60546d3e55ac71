import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { openEmbeddedDatabase } from '../lib/platform/database/embedded';

/** The embedded database, or a scratch one on the server that HEADROOM_TEST_POSTGRES_URL names. */
export default async function setup(project) {
  // The worker threads run from dist/.
  execFileSync(process.execPath, ['scripts/bundle.mjs']);
  const server = process.env.HEADROOM_TEST_POSTGRES_URL;
  const database = server ? await scratchDatabase(server) : await embeddedDatabase();
  project.provide('databaseUrl', database.url);
  return database.close;
}

export async function embeddedDatabase() {
  const dataDir = mkdtempSync(join(tmpdir(), 'headroom-test-'));
  const { url, close } = await openEmbeddedDatabase({
    dataDir,
    root: process.cwd(),
    whenInUse: 'refuse',
  });
  return {
    url,
    async close() {
      await close();
      rmSync(dataDir, { recursive: true });
    },
  };
}

export async function scratchDatabase(server) {
  const name = `headroom_test_${randomUUID().slice(0, 8)}`;
  const admin = new pg.Client(server);
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  const url = new URL(server);
  url.pathname = name;
  return {
    url: url.href,
    async close() {
      await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
      await admin.end();
    },
  };
}
