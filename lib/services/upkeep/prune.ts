import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { runtime } from '@/lib/platform/runtime';
import { daysAgo } from '../usage/retention';

const KEPT_DAYS = 90;
/** Far longer than a process may go on with a picture of a cluster that it has not checked. */
const TOMBSTONE_DAYS = 7;

/** Bounds what would grow for ever. Operations, requests and the audit log are history, and stay. */
export async function prune(now = new Date()): Promise<void> {
  const { db } = runtime();
  const old = { lt: daysAgo(KEPT_DAYS, now) };
  await db.decision.deleteMany({ where: { createdAt: old } });
  await db.failedRequest.deleteMany({ where: { at: old } });
  await db.approval.deleteMany({
    where: { createdAt: old, NOT: { state: 'approved', validUntil: null } },
  });
  await db.alert.deleteMany({ where: { endedAt: old } });
  await db.delivery.deleteMany({ where: { createdAt: old } });
  await db.notification.deleteMany({ where: { at: old } });
  await db.plan.deleteMany({
    where: {
      changedAt: old,
      run: { notIn: IN_PROGRESS },
      operations: { none: { finishedAt: null } },
    },
  });
  await db.maintenanceRun.deleteMany({
    where: { OR: [{ endedAt: old }, { state: 'ready', createdAt: old }] },
  });
  await db.simulatedTask.deleteMany({
    where: { operation: { finishedAt: { lt: daysAgo(1, now) } } },
  });
  await db.session.deleteMany({ where: { expiresAt: { lt: now } } });
  await db.verification.deleteMany({ where: { expiresAt: { lt: now } } });
  await pruneTombstones(now);
}

/** A tombstone has a revision and no date, so a mark says which revision is old enough. */
async function pruneTombstones(now: Date): Promise<void> {
  const { db } = runtime();
  const clusters = await db.cluster.findMany({
    select: { id: true, revision: true, revisionMark: true },
  });
  for (const { id: clusterId, revision, revisionMark: mark } of clusters) {
    if (mark && mark.at >= daysAgo(TOMBSTONE_DAYS, now)) continue;
    if (mark)
      await db.tombstone.deleteMany({ where: { clusterId, revision: { lte: mark.revision } } });
    const next = { clusterId, revision, at: now };
    await db.revisionMark.upsert({ where: { clusterId }, create: next, update: next });
  }
}
