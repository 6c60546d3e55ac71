import { formatDeadline } from '@/lib/model/dates';
import { isHeadroomError } from '@/lib/model/errors';
import { plansPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import { isInWindow } from '@/lib/model/window';
import { runtime } from '@/lib/platform/runtime';
import { AUTOMATIC_MODE } from '../access';
import { notify, whoMay } from '../notifications/notify';
import { changeCluster } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { decideAutomatically, findRest } from './automatic-decision';
import { refreshSoon } from './recommend';
import { beginRun } from './run';

/** Runs the plan for the policy's goal, if automatic mode is on and all its conditions hold. */
export async function runAutomatically(clusterId: string): Promise<void> {
  try {
    const cluster = await readCluster({ id: clusterId });
    if (!cluster.state.settings.planning.automatic.enabled) return;
    await tellOfRest(cluster);
    // Looked at first without the lock, since taking it counts as a change to the cluster.
    if (!(await decideAutomatically(runtime().db, cluster))?.plan) return;
    await changeCluster(AUTOMATIC_MODE, 'operate', { id: clusterId }, async (change) => {
      const decision = await decideAutomatically(change.tx, change);
      if (decision?.plan) await beginRun(change, decision.plan);
    });
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    runtime().log.info(`Automatic mode ran nothing: ${error.message}`);
  }
}

/** Once for each run that stopped. A window that closes on a run is no news. */
async function tellOfRest(cluster: LoadedCluster): Promise<void> {
  const { db } = runtime();
  const { row, state } = cluster;
  const rest = await findRest(db, cluster);
  if (!rest) return;
  if (!rest.hasFailed && !isInWindow(state.settings.planning.automatic, new Date())) return;
  await db.$transaction((tx) =>
    notify(tx, whoMay('operate'), {
      title: `Automatic mode rests on ${row.name}`,
      text: `${rest.why} Nothing runs by itself until ${formatDeadline(rest.until)}, unless someone resumes it.`,
      href: plansPath(row.name),
      about: `automatic-rest:${rest.planId}`,
    }),
  );
}

/** Ends the rest that follows a run which failed or was cancelled. */
export function resumeAutomatic(actor: Actor, cluster: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const rest = await findRest(tx, change);
    if (!rest) return;
    await tx.recommendation.updateMany({
      where: { clusterId: row.id },
      data: { resumedAfter: rest.planId },
    });
    await change.audit('plan.resume-automatic', 'Ended the rest of automatic mode');
    await refreshSoon(change);
  });
}
