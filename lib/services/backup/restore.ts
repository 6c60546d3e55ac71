import type { ClientBase } from 'pg';
import { type Backup, LEFT_OUT, type Progress } from '@/lib/platform/backup/format';
import { loadBackup } from '@/lib/platform/backup/load';
import type { Migration } from '@/lib/platform/database/migrate';
import { inTransaction } from '@/lib/platform/database/transaction';
import { COMMAND_LINE } from '../access';

export interface Restored {
  rows: number;
  /** Clusters whose cloud Headroom was allowed to change. */
  madeReadOnly: string[];
  automaticModeOff: string[];
  pausedPlans: number;
  cancelledOperations: number;
  suspendedKeys: number;
}

/**
 * Restores all or nothing, as a console that changes no cloud until someone says so: the cloud has
 * moved on since the backup, and the original may still be running. It is all in SQL because no
 * runtime can see the database before it commits, and so no cache needs a new revision.
 */
export function restoreBackup(
  client: ClientBase,
  backup: Backup,
  migrations: Migration[],
  onProgress?: (progress: Progress) => void,
): Promise<Restored> {
  return inTransaction(client, async () => {
    const rows = await loadBackup(client, backup, migrations, onProgress);
    // A backup of release 0.1 has them.
    for (const [table, condition] of Object.entries(LEFT_OUT))
      await client.query(`DELETE FROM "${table}" WHERE ${condition}`);
    const stopped = await stopActing(client);
    const suspendedKeys = await suspendKeys(client);
    await client.query(`
      UPDATE "Connection" SET wanted = 'full', "syncId" = NULL, "leaseUntil" = NULL, progress = NULL;
      ANALYZE`);
    await client.query(
      `INSERT INTO "AuditEntry" (actor, action, summary) VALUES ($1, 'backup.restore', $2)`,
      [COMMAND_LINE.email, `Restored the backup of ${backup.header.createdAt}, with actions off`],
    );
    return { rows, ...stopped, suspendedKeys };
  });
}

/** Any of them may have been revoked since. Gives how many would otherwise have worked. */
async function suspendKeys(client: ClientBase): Promise<number> {
  const { rows } = await client.query<{ expiresAt: Date }>(
    `UPDATE "ApiKey" SET suspended = true WHERE "revokedAt" IS NULL RETURNING "expiresAt"`,
  );
  return rows.filter(({ expiresAt }) => expiresAt > new Date()).length;
}

async function stopActing(client: ClientBase): Promise<Omit<Restored, 'rows' | 'suspendedKeys'>> {
  async function update(sql: string): Promise<string[]> {
    const { rows } = await client.query<[string]>({ text: sql, rowMode: 'array' });
    return rows.flat().sort();
  }

  const madeReadOnly = await update(
    `UPDATE "Cluster" SET "actionsAllowed" = false WHERE "actionsAllowed" RETURNING name`,
  );
  const automaticModeOff = await update(`
    UPDATE "Cluster" SET settings = jsonb_set(settings, '{planning,automatic,enabled}', 'false')
    WHERE settings #> '{planning,automatic,enabled}' = 'true' RETURNING name`);
  const paused = await update(
    `UPDATE "Plan" SET run = 'paused' WHERE run = 'running' RETURNING id`,
  );
  const pausedRuns = await update(`
    UPDATE "MaintenanceRun" SET state = 'paused', note = 'It was restored from a backup.'
    WHERE state = 'running' RETURNING id`);
  await client.query(`UPDATE "Enforcement" SET approved = '{}'`);
  // They may have been used or withdrawn since.
  await client.query(
    `UPDATE "Approval" SET state = 'withdrawn', "endedBy" = $1 WHERE state IN ('waiting', 'approved')`,
    [COMMAND_LINE.email],
  );
  // The host may have run since.
  await client.query(`UPDATE "Host" SET spec = spec - 'fence' WHERE jsonb_exists(spec, 'fence')`);
  // What was sent is only looked at. Asking for an abort would be an action.
  await client.query(`UPDATE "Operation" SET "cancelRequested" = false WHERE "finishedAt" IS NULL`);
  const cancelled = await update(`
    WITH cancelled AS (
      UPDATE "Operation" SET state = 'cancelled', "finishedAt" = now(),
        error = 'It had not been sent when the backup was made.'
      WHERE state = 'queued' RETURNING id, kind, "clusterId", "vmId"
    ), cpus AS (
      DELETE FROM "CpuClaim" WHERE "operationId" IN (SELECT id FROM cancelled)
    )
    UPDATE "Vm" SET claim = CASE WHEN cancelled.kind IN ('confirm', 'revert') THEN claim END
    FROM cancelled
    WHERE ("Vm"."clusterId", "Vm".id) = (cancelled."clusterId", cancelled."vmId")
    RETURNING cancelled.id`);
  return {
    madeReadOnly,
    automaticModeOff,
    pausedPlans: paused.length + pausedRuns.length,
    cancelledOperations: cancelled.length,
  };
}
