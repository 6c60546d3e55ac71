import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { retryRead } from '../sync/fresh-read';
import { queueSync } from '../sync/request';
import { type StoredRun, saveRun } from './stored';

/* What each part of a run's job works with. A part tells whether it has changed the run. */

export interface RunInCluster {
  run: StoredRun;
  cluster: LoadedCluster;
  /** The cluster was read in full since the run last changed, or has no cloud to read. */
  isFresh: boolean;
  /** When the last good read of any kind began. Null without a cloud. */
  readAt: Date | null;
  now: Date;
}

export function operatorOf({ runBy }: StoredRun): Actor {
  return { ...SYSTEM, email: runBy ?? SYSTEM.email };
}

/** Runs `work` under the cluster's lock, unless the run has changed. Either way the job looks at it anew. */
export async function update(
  run: StoredRun,
  work: (change: ClusterChange) => Promise<Partial<StoredRun>>,
): Promise<true> {
  await changeCluster(operatorOf(run), 'operate', { id: run.clusterId }, async (change) => {
    const { id, version } = run;
    if (await change.tx.maintenanceRun.count({ where: { id, version } }))
      await saveRun(change.tx, run, await work(change));
  });
  return true;
}

export function auditRun(
  change: ClusterChange,
  run: StoredRun,
  action: string,
  what: string,
): Promise<void> {
  return change.audit(`maintenance.${action}`, `${run.terms.reason}: ${what}`);
}

/** The changes that pause a run for a reason which needs a person. */
export async function pausing(
  change: ClusterChange,
  run: StoredRun,
  why: string,
): Promise<Partial<StoredRun>> {
  if (why === run.note) return { state: run.state === 'running' ? 'paused' : run.state };
  await auditRun(change, run, 'pause', why);
  await checkAlertsSoon(change.tx, run.clusterId);
  return { state: run.state === 'running' ? 'paused' : run.state, note: why, trouble: why };
}

export function pause(run: StoredRun, why: string): Promise<true> {
  return update(run, (change) => pausing(change, run, why));
}

/** Has the job come again after a while, unless an earlier one is queued. */
export async function lookAgainIn({ id }: StoredRun, delayMs: number): Promise<false> {
  const { db, jobs } = runtime();
  const lookAt = new Date(Date.now() + delayMs);
  await db.$transaction(async (tx) => {
    const { count } = await tx.maintenanceRun.updateMany({
      where: {
        id,
        OR: [{ lookAt: null }, { lookAt: { lte: new Date() } }, { lookAt: { gt: lookAt } }],
      },
      data: { lookAt },
    });
    if (count > 0) await jobs.enqueue(tx, 'advance-maintenance', { runId: id }, delayMs);
  });
  return false;
}

/** Sees to it that the cloud is read. The end of that sync wakes the run. */
export async function awaitRead({ run, now }: RunInCluster): Promise<boolean> {
  if (run.readAfter !== null && run.readAskedAt) {
    const waitMs = await retryRead(run.clusterId, new Date(run.readAskedAt));
    return waitMs > 0 && lookAgainIn(run, waitMs);
  }
  return update(run, async ({ tx, row }) => {
    await queueSync(tx, row.id, 'full');
    return { readAfter: row.revision, readAskedAt: now.toISOString() };
  });
}

/** Waits for a time. A read from before it is then of no use. */
export function sleepUntil({ run, now }: RunInCluster, time: Date): Promise<boolean> {
  return run.readAfter === null
    ? lookAgainIn(run, time.getTime() - now.getTime())
    : update(run, async () => ({}));
}

const REST_MS = 20_000;
const MOST_RESTS = 4;

/** Whether the run may still wait for what the cloud will sort out by itself. */
export function mayRest({ tries }: StoredRun): boolean {
  return tries <= MOST_RESTS;
}

export function resting({ tries }: StoredRun): Partial<StoredRun> {
  return { tries: tries + 1, restsUntil: new Date(Date.now() + REST_MS).toISOString() };
}

export function afterRest({ restsUntil }: StoredRun, time: Date): Date {
  return restsUntil && new Date(restsUntil) > time ? new Date(restsUntil) : time;
}

/** Whether anyone's operation is on its way to, from or on one of the hosts. */
export async function isBusyOn({ clusterId }: StoredRun, names: string[]): Promise<boolean> {
  const hosts = { in: names };
  const where = {
    clusterId,
    finishedAt: null,
    vmId: { not: null },
    OR: [{ sourceHost: hosts }, { targetHost: hosts }],
  };
  return (await runtime().db.operation.count({ where })) > 0;
}
