import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { SyncKind } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { audit } from '../audit';
import { requireConnected } from '../connections/view';
import { findClusterRow } from '../store/read-cluster';

export type { SyncKind };

/** Each does all that those before it do. */
const KINDS: SyncKind[] = ['changes', 'full', 'trusting'];

/** The schedule ticks once a minute, so a sync that is nearly due would else wait a whole one. */
const EARLY_MS = 30_000;

export async function requestSync(
  actor: Actor,
  cluster: string,
  kind: SyncKind = 'changes',
): Promise<void> {
  authorise(actor, kind === 'trusting' ? 'configure' : 'operate');
  await runtime().db.$transaction(async (tx) => {
    const row = await findClusterRow(tx, { name: cluster });
    requireConnected(row);
    await queueSync(tx, row.id, kind);
    if (kind !== 'trusting') return;
    const summary = `Accepted a sync that may empty ${row.name}`;
    await audit(tx, actor, { action: 'sync.trust', summary, clusterName: row.name });
  });
}

/** Asks for a sync that begins after this transaction. Many requests make one sync. */
export async function queueSync(tx: Transaction, clusterId: string, kind: SyncKind): Promise<void> {
  const lesser = KINDS.slice(0, KINDS.indexOf(kind) + 1);
  await tx.connection.updateMany({
    where: { clusterId, OR: [{ wanted: null }, { wanted: { in: lesser } }] },
    data: { wanted: kind },
  });
  await runtime().jobs.enqueue(tx, 'sync-cluster', { clusterId });
}

/** The schedule. It also replaces a sync whose process died. */
export async function queueDueSyncs(): Promise<void> {
  const { db } = runtime();
  const now = new Date();
  const idle = await db.connection.findMany({
    where: { OR: [{ leaseUntil: null }, { leaseUntil: { lt: now } }] },
    select: { clusterId: true, wanted: true, syncId: true, triedAt: true, syncMinutes: true },
  });
  for (const { clusterId, wanted, syncId, triedAt, syncMinutes } of idle) {
    const dueAt = (triedAt?.getTime() ?? 0) + syncMinutes * 60_000 - EARLY_MS;
    if (wanted || syncId || dueAt <= now.getTime())
      await db.$transaction((tx) => queueSync(tx, clusterId, 'changes'));
  }
}
