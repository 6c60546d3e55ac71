import { createHash } from 'node:crypto';
import type { ClientBase, Pool } from 'pg';
import { conflict } from '@/lib/model/errors';
import type { Migration } from './migrate';

/* What the processes on one PostgreSQL need to know of each other. */

const START_LOCK = 72_707_370;

/** Connections go by this name, which shows others a process's schema and key for as long as it lives. */
export function applicationName(migrations: Migration[], keyId?: string): string {
  const checksums = migrations.map(({ checksum }) => checksum).join();
  const schemaId = createHash('sha256').update(checksums).digest('hex').slice(0, 8);
  return `headroom ${schemaId}${keyId ? ` key ${keyId}` : ''}`;
}

/** Those of this release may be there, since they too are waiting to migrate. */
export async function hasOtherRelease(
  client: ClientBase,
  migrations: Migration[],
): Promise<boolean> {
  // Release 0.1 lets its address rename it, but still gives itself away by polling for jobs.
  const { rows } = await client.query(
    `SELECT FROM pg_stat_activity
     WHERE datname = current_database() AND pid <> pg_backend_pid()
       AND NOT starts_with(application_name, $1)
       AND (application_name ~ '^headroom($| [0-9a-f]{8}| key )' OR query LIKE '%"isExpired" FROM pgboss.job%')`,
    [applicationName(migrations)],
  );
  return rows.length > 0;
}

/** A process with another key could not read the credentials, and would fail its share of the work. */
export async function refuseOtherKeys(pool: Pool, keyId: string, source: string): Promise<void> {
  const { rowCount } = await pool.query(
    `SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
     AND substring(application_name FROM '^headroom .*key (.+)') <> $1`,
    [keyId],
  );
  if (!rowCount) return;
  throw conflict(
    `Another Headroom on this database has a secret key that differs from the one in ${source}. ` +
      'Set HEADROOM_SECRET_KEY to the same value for every process.',
    'HEADROOM_SECRET_KEY',
  );
}

/** Runs `work` in one process at a time. The embedded database has one owner, and never waits. */
export async function inTurn(pool: Pool, work: () => Promise<void>): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query('SELECT pg_advisory_lock($1)', [START_LOCK]);
    await work().finally(() => client.query('SELECT pg_advisory_unlock($1)', [START_LOCK]));
  } finally {
    client.release();
  }
}
