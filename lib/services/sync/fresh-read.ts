import { runtime } from '@/lib/platform/runtime';
import { queueSync } from './request';

/** After a read has failed, the next waits as long as the asker has waited, within these limits. */
const RETRY_MS = { least: 2000, most: 300_000 };

/** The cluster's revision just before the last good full read began. Null without a cloud. */
export async function lastReadOf(clusterId: string): Promise<number | null> {
  const connection = await runtime().db.connection.findUnique({
    where: { clusterId },
    select: { fullReadRevision: true },
  });
  return connection && (connection.fullReadRevision ?? -1);
}

/** When the last good read began. Null without a cloud. */
export async function readTimeOf(clusterId: string): Promise<Date | null> {
  const connection = await runtime().db.connection.findUnique({
    where: { clusterId },
    select: { syncedAt: true },
  });
  return connection && (connection.syncedAt ?? new Date(0));
}

/** Asks again for a full read that was asked for at `askedAt`. Gives the time to wait first, if any. */
export async function retryRead(clusterId: string, askedAt: Date): Promise<number> {
  const { db } = runtime();
  const idle = await db.connection.findFirst({ where: { clusterId, wanted: null, syncId: null } });
  if (!idle) return 0;
  const triedAt = idle.triedAt?.getTime() ?? 0;
  const restMs = Math.min(Math.max(triedAt - askedAt.getTime(), RETRY_MS.least), RETRY_MS.most);
  const waitMs = triedAt + restMs - Date.now();
  if (waitMs <= 0) await db.$transaction((tx) => queueSync(tx, clusterId, 'full'));
  return Math.max(0, waitMs);
}
