import { isHeadroomError } from '@/lib/model/errors';
import { maintenancePath } from '@/lib/model/paths';
import { isOpen } from '@/lib/planner/rolling/turn';
import { runtime } from '@/lib/platform/runtime';
import { findLack } from '../approvals/bounded';
import { notify, whoMay } from '../notifications/notify';
import { refreshSoon } from '../plans/recommend';
import { readCluster } from '../store/read-cluster';
import { lastReadOf } from '../sync/fresh-read';
import { undertakingOf } from './approval';
import { beginWave } from './begin-wave';
import { bringBack } from './bring-back';
import { emptyWave } from './empty-wave';
import { auditRun, pause, type RunInCluster, update } from './pass';
import { renewOutline } from './replan';
import { findRuns, turnsIn, waitingHosts } from './stored';
import { describeTally } from './words';

/**
 * Takes a run as far as it can go now. All that it knows is in the database, so it may be repeated,
 * overlap or die at any point.
 */
export async function advanceMaintenance(runId: string): Promise<void> {
  for (let seen = await look(runId); seen; seen = await look(runId)) {
    try {
      if (!(await takeStep(seen))) return;
    } catch (error) {
      if (isHeadroomError(error, 'not-found') && !(await look(runId))) return;
      if (!isHeadroomError(error)) throw error;
      const why = [error.message, ...error.details].join(' ');
      if (seen.run.state === 'running' || seen.run.note !== why) await pause(seen.run, why);
      return;
    }
  }
}

async function look(id: string): Promise<RunInCluster | null> {
  const [run] = await findRuns(runtime().db, { id, endedAt: null });
  if (!run) return null;
  // Before the cluster, which then holds all that this read has brought.
  const lastRead = await lastReadOf(run.clusterId);
  const isFresh =
    lastRead === null || (run.readAfter !== null && lastRead.revision >= run.readAfter);
  const readAt = lastRead?.beganAt ?? null;
  const cluster = await readCluster({ id: run.clusterId });
  return { run, cluster, isFresh, readAt, now: new Date() };
}

async function takeStep(seen: RunInCluster): Promise<boolean> {
  const { run, cluster } = seen;
  if (run.isOutlineDue) return renewOutline(seen);
  if (run.state === 'ready') return false;
  if (await bringBack(seen)) return true;

  const isAnyOut = run.turns.some(isOpen);
  if (!isAnyOut && (run.state === 'cancelled' || waitingHosts(run).length === 0)) return end(seen);
  if (run.state !== 'running') return false;
  const lack = await findLack(runtime().db, cluster, undertakingOf(cluster.state, run));
  if (lack) return pause(run, lack.why);
  if (turnsIn(run, 'emptying').length > 0) return emptyWave(seen);
  return !isAnyOut && beginWave(seen);
}

function end({ run, now }: RunInCluster): Promise<boolean> {
  return update(run, async (change) => {
    const state = run.state === 'cancelled' ? run.state : 'done';
    const summary = describeTally(run);
    await auditRun(change, run, 'end', summary);
    await notify(change.tx, whoMay('operate'), {
      title: `"${run.terms.reason}" on ${change.row.name} has ended`,
      text: summary,
      href: maintenancePath(change.row.name, run.id),
    });
    await refreshSoon(change);
    return { state, endedAt: now, note: state === 'done' ? null : run.note, sealedWebhook: null };
  });
}
