import { randomUUID } from 'node:crypto';
import pg from 'pg';
import type { OpenDatabase } from '../lib/platform/database/embedded';

/** An empty database on a PostgreSQL server, which is dropped when it is closed. */
export async function scratchDatabase(serverUrl: string): Promise<Omit<OpenDatabase, 'isShared'>> {
  const name = `headroom_test_${randomUUID().slice(0, 8)}`;
  const admin = new pg.Client(serverUrl);
  await admin.connect();
  await admin.query(`CREATE DATABASE ${name}`);
  const url = new URL(serverUrl);
  url.pathname = name;
  return {
    url: url.href,
    async close() {
      await admin.query(`DROP DATABASE ${name} WITH (FORCE)`);
      await admin.end();
    },
  };
}
