import type { Pool } from 'pg';
import { conflict } from '@/lib/model/errors';

/* What the processes on one PostgreSQL need to know of each other. */

const START_LOCK = 72_707_370;
const KEY_MARK = 'headroom key ';

/** Connections go by this name, which is how others see a process's key for as long as it lives. */
export function applicationName(keyId: string | undefined): string {
  return keyId ? KEY_MARK + keyId : 'headroom';
}

/** A process with another key could not read the credentials, and would fail its share of the work. */
export async function refuseOtherKeys(pool: Pool, keyId: string, source: string): Promise<void> {
  const { rowCount } = await pool.query(
    `SELECT 1 FROM pg_stat_activity WHERE datname = current_database()
     AND starts_with(application_name, $1) AND application_name <> $2`,
    [KEY_MARK, applicationName(keyId)],
  );
  if (!rowCount) return;
  throw conflict(
    `Another Headroom on this database has a secret key that differs from the one in ${source}. ` +
      'Set HEADROOM_SECRET_KEY to the same value for every process.',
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
