import { isHeadroomError } from '@/lib/model/errors';
import { isInWindow } from '@/lib/model/planning';
import { gainOf } from '@/lib/planner/review/answer';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { AUTOMATIC_MODE } from '../access';
import { changeCluster } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { findHindrance } from './hindrance';
import { coolingVmIds } from './recent';
import { planById } from './recommend';
import { beginRun } from './run';
import { isSolved, type SolvedPlan } from './stored';

/** Runs the plan for the policy's goal, if automatic mode is on and all its conditions hold. */
export async function runAutomatically(clusterId: string): Promise<void> {
  try {
    // Looked at first without the lock, since taking it counts as a change to the cluster.
    if (!(await planToRun(runtime().db, await readCluster({ id: clusterId })))) return;
    await changeCluster(AUTOMATIC_MODE, { id: clusterId }, async (change) => {
      const plan = await planToRun(change.tx, change);
      if (plan) await beginRun(change, plan);
    });
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    runtime().log.info(`Automatic mode ran nothing: ${error.message}`);
  }
}

async function planToRun(tx: Transaction, cluster: LoadedCluster): Promise<SolvedPlan | null> {
  const clusterId = cluster.row.id;
  const { automatic } = cluster.state.settings.planning;
  if (!automatic.enabled || !isInWindow(automatic, new Date())) return null;
  // Whatever a person has begun, or paused, comes first.
  if (await tx.plan.count({ where: { clusterId, run: { in: IN_PROGRESS } } })) return null;

  const last = await tx.recommendation.findUnique({ where: { clusterId } });
  const plan = await planById(tx, last?.goalPlanId);
  if (!last || last.revision < cluster.row.settingsRevision) return null;
  if (!plan || !isSolved(plan) || plan.run !== 'new') return null;
  if (gainOf(plan.request.goal, plan.result) < automatic.minGain) return null;
  if (await wasStoppedRecently(tx, clusterId)) return null;

  const cooling = new Set(await coolingVmIds(tx, cluster));
  if (plan.result.steps.some(({ vmId }) => cooling.has(vmId))) return null;
  return (await findHindrance(tx, cluster, plan)) ? null : plan;
}

const REST_AFTER_STOP_MS = 3_600_000;

/** A run that failed, or that someone cancelled, must not be followed at once by its like. */
async function wasStoppedRecently(tx: Transaction, clusterId: string): Promise<boolean> {
  const stopped = await tx.plan.count({
    where: {
      clusterId,
      runBy: AUTOMATIC_MODE.email,
      run: { in: ['failed', 'cancelled'] },
      changedAt: { gt: new Date(Date.now() - REST_AFTER_STOP_MS) },
    },
  });
  return stopped > 0;
}
