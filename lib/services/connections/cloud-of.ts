import type { Cloud } from '@/lib/drivers/cloud';
import { openCloud } from '@/lib/drivers/open-cloud';
import { conflict } from '@/lib/model/errors';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { openAccess } from './stored-access';

/** Long enough for the calls that were under way when the credentials changed. */
const CLOSE_AFTER_MS = 5 * 60_000;

function openClouds(): Map<string, { sealedAccess: string; cloud: Cloud }> {
  return sharedValue('clouds', () => new Map());
}

/**
 * A cluster's cloud, kept open so that its token is used again. For reading only: whatever
 * changes a cloud goes through `driverOf` or `catalogOf`, which obey a read-only connection.
 */
export async function cloudOf(clusterId: string): Promise<Cloud> {
  const row = await runtime().db.connection.findUnique({
    where: { clusterId },
    select: { clusterId: true, sealedAccess: true },
  });
  const open = openClouds().get(clusterId);
  if (open && open.sealedAccess === row?.sealedAccess) return open.cloud;
  forgetCloud(clusterId);
  if (!row) throw conflict('The cluster is not connected to a cloud.');
  const cloud = openCloud(openAccess(row));
  openClouds().set(clusterId, { sealedAccess: row.sealedAccess, cloud });
  return cloud;
}

export function forgetCloud(clusterId: string): void {
  const open = openClouds().get(clusterId);
  if (!open) return;
  openClouds().delete(clusterId);
  const { log } = runtime();
  const close = () => open.cloud.close().catch(() => log.warn('A cloud did not close'));
  setTimeout(close, CLOSE_AFTER_MS).unref();
}

/** A driver's messages hold no secret. What hangs off an error may, so only the message is used. */
export function wordsOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return message.replace(/\p{Cc}+/gu, ' ').slice(0, 1000);
}
