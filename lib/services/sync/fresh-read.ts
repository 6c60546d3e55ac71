import { runtime } from '@/lib/platform/runtime';
import { queueSync } from './request';

/** After a read has failed, the next waits as long as the asker has waited, within these limits. */
const RETRY_MS = { least: 2000, most: 300_000 };

interface LastRead {
  /** The cluster's revision just before the last good full read began. */
  revision: number;
  /** When the last good read began, full or not. */
  beganAt: Date;
}

/** Null without a cloud. */
export async function lastReadOf(clusterId: string): Promise<LastRead | null> {
  const connection = await runtime().db.connection.findUnique({
    where: { clusterId },
    select: { fullReadRevision: true, syncedAt: true },
  });
  if (!connection) return null;
  return {
    revision: connection.fullReadRevision ?? -1,
    beganAt: connection.syncedAt ?? new Date(0),
  };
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
