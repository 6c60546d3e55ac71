import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { openEmbeddedDatabase } from '../lib/platform/database/embedded';
import { scratchDatabase } from '../scripts/scratch-database';
import { ensureBundled } from '../scripts/steps.mjs';

/**
 * A database for each of vitest's workers: an embedded one, or a scratch one on the server that
 * HEADROOM_TEST_POSTGRES_URL names. Files that run at once must not take each other's jobs.
 */
export default async function setup(project) {
  // The worker threads run from dist/.
  ensureBundled();
  const server = process.env.HEADROOM_TEST_POSTGRES_URL;
  const open = () => (server ? scratchDatabase(server) : embeddedDatabase());
  const databases = await Promise.all(Array.from({ length: project.config.maxWorkers }, open));
  project.provide(
    'databaseUrls',
    databases.map(({ url }) => url),
  );
  return () => Promise.all(databases.map(({ close }) => close()));
}

export async function embeddedDatabase(fill = (_dataDir) => {}) {
  const dataDir = mkdtempSync(join(tmpdir(), 'headroom-test-'));
  fill(dataDir);
  const { url, close } = await openEmbeddedDatabase({
    dataDir,
    root: process.cwd(),
    whenInUse: 'refuse',
    onWarning: console.warn,
    onFailure(cause) {
      throw new Error(cause);
    },
  });
  // All clients share one session, and nothing here has to outlive the tests.
  const client = new pg.Client(url);
  await client.connect();
  await client.query('SET synchronous_commit = off');
  await client.end();
  return {
    url,
    dataDir,
    async close() {
      await close();
      rmSync(dataDir, { recursive: true });
    },
  };
}
