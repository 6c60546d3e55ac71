import { isHeadroomError } from '@/lib/model/errors';
import { isConnectionLoss } from '@/lib/platform/database/connection-loss';
import { runtime } from '@/lib/platform/runtime';
import { cloudOf, wordsOf } from '../connections/cloud-of';
import { findClusterRow } from '../store/read-cluster';
import { recordFailures } from '../tickets/failures';
import { Lease } from './lease';
import type { Reading } from './meanwhile';
import { publishReading } from './publish';

/** A read of changes misses what the cloud does not stamp, so it is not trusted for long. */
const FULL_READ_EVERY_MS = 3_600_000;

/** Runs the sync that is wanted, if one is and none is running. A failure changes nothing. */
export async function syncCluster(clusterId: string): Promise<void> {
  const { db, log } = runtime();
  const lease = await Lease.take(clusterId);
  if (!lease) return;
  try {
    const reading = await read(lease);
    lease.progress = { stage: 'Saving', done: 0, total: null };
    await publishReading(lease, reading);
    const { vms, deletedFailures = [] } = reading.picture;
    await recordFailures(clusterId, [...vms, ...deletedFailures]);
  } catch (error) {
    // No fault of the cloud's: the job runs again, and takes over once the lease has run out.
    if (isConnectionLoss(error)) throw error;
    const outcome = {
      error: wordsOf(error),
      errorCode: isHeadroomError(error) ? error.code : null,
      failures: { increment: 1 },
    };
    const wasHeld = await db.$transaction((tx) => lease.end(tx, outcome));
    if (wasHeld) log.warn({ clusterId }, `A sync failed: ${outcome.error}`);
  } finally {
    // Without a database the failure cannot be recorded, and the lease must not live on.
    lease.stopRenewing();
  }
}

async function read(lease: Lease): Promise<Reading> {
  const { db } = runtime();
  const { clusterId, cursor, fullReadAt } = lease.connection;
  const { revision } = await findClusterRow(db, { id: clusterId });
  const toSettle = await db.operation.findMany({
    where: { clusterId, finishedAt: null, settleRequested: true },
    select: { id: true },
  });
  const beganAt = new Date();
  const isFull =
    lease.kind !== 'changes' ||
    toSettle.length > 0 ||
    beganAt.getTime() - (fullReadAt?.getTime() ?? 0) > FULL_READ_EVERY_MS;

  const cloud = await cloudOf(clusterId);
  const picture = await cloud.read(isFull ? null : cursor, (progress) => {
    lease.progress = progress;
  });
  return { picture, beganAt, revision, settleIds: toSettle.map(({ id }) => id) };
}
