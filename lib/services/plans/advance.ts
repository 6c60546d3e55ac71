import { isHeadroomError } from '@/lib/model/errors';
import { isInWindow } from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import { hostsToClose, hostsToPowerOff } from '@/lib/planner/run/host-changes';
import { outcomeOf } from '@/lib/planner/run/outcome';
import { IN_PROGRESS, type RunState } from '@/lib/planner/run/run-state';
import { nextStep } from '@/lib/planner/run/traffic';
import { runtime } from '@/lib/platform/runtime';
import { AUTOMATIC_MODE, SYSTEM } from '../access';
import { setHostStatus } from '../inventory/host-status';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { findHindrance } from './hindrance';
import { refreshSoon } from './recommend';
import { sendStep } from './send-step';
import { findPlans, isSolved, type SolvedPlan } from './stored';

/**
 * Takes a cluster's plans as far as they can go now. It runs whenever an operation ends, and all
 * that it knows is in the database, so it may be repeated, overlap or die at any point.
 */
export async function advancePlans(clusterId: string): Promise<void> {
  const plans = await findPlans(runtime().db, { clusterId, run: { in: IN_PROGRESS } });
  for (const plan of plans.filter(isSolved).reverse()) {
    try {
      await advancePlan(plan);
    } catch (error) {
      if (!isHeadroomError(error)) throw error;
      const why = [error.message, ...error.details].join(' ');
      await withPlan(plan, (change, fresh) => endRun(change, fresh, 'failed', why));
    }
  }
}

async function advancePlan(plan: SolvedPlan): Promise<void> {
  if (plan.run === 'running') {
    await switchHosts(plan);
    while (await withPlan(plan, sendNextStep));
  }
  await withPlan(plan, async (change, fresh) => {
    // A step that ended since the hosts were switched has enqueued another pass.
    if (fresh.statuses.join() !== plan.statuses.join()) return;
    const outcome = outcomeOf(change.state, fresh);
    if (outcome) await endRun(change, fresh, outcome.run, outcome.note);
  });
}

/** Runs `work` under the cluster's lock, on the plan as it is then, unless its state has changed. */
function withPlan<T>(
  plan: SolvedPlan,
  work: (change: ClusterChange, fresh: SolvedPlan) => Promise<T>,
): Promise<T | undefined> {
  return changeCluster(runnerOf(plan), { id: plan.clusterId }, async (change) => {
    const [fresh] = await findPlans(change.tx, { id: plan.id, run: plan.run });
    return fresh && isSolved(fresh) ? work(change, fresh) : undefined;
  });
}

function runnerOf({ runBy }: SolvedPlan): Actor {
  return { ...SYSTEM, email: runBy ?? SYSTEM.email };
}

async function switchHosts(plan: SolvedPlan): Promise<void> {
  const key = { id: plan.clusterId };
  const { state } = await readCluster(key);
  for (const host of hostsToClose(state, plan.request)) {
    await setHostStatus(runnerOf(plan), key, host, 'maintenance');
  }
  for (const host of hostsToPowerOff(state, plan.request, plan.result, plan.statuses)) {
    await setHostStatus(runnerOf(plan), key, host, 'standby');
  }
}

/** Tells whether it sent one. */
async function sendNextStep(change: ClusterChange, plan: SolvedPlan): Promise<boolean> {
  const { planning } = change.state.settings;
  const index = nextStep(plan.result.steps, plan.statuses, await hostsInFlight(change), planning);
  if (index === undefined) return false;

  const { automatic } = planning;
  if (
    plan.runBy === AUTOMATIC_MODE.email &&
    !(automatic.enabled && isInWindow(automatic, new Date()))
  ) {
    await endRun(
      change,
      plan,
      'cancelled',
      'Automatic mode was switched off, or its window closed.',
    );
    return false;
  }
  const hindrance = await findHindrance(change.tx, change, plan);
  if (hindrance) await endRun(change, plan, 'failed', hindrance.why);
  else await sendStep(change, plan, index);
  return !hindrance;
}

async function hostsInFlight({ tx, row }: ClusterChange): Promise<string[][]> {
  const operations = await tx.operation.findMany({
    where: { clusterId: row.id, finishedAt: null, kind: { in: ['start', 'migrate'] } },
    select: { sourceHost: true, targetHost: true },
  });
  return operations.map(({ sourceHost, targetHost }) =>
    [...new Set([sourceHost, targetHost])].filter((host) => host !== null),
  );
}

async function endRun(
  change: ClusterChange,
  { id, title }: SolvedPlan,
  run: RunState,
  runNote: string,
): Promise<void> {
  await change.tx.plan.update({ where: { id }, data: { run, runNote }, select: { id: true } });
  await change.audit(`plan.${run}`, `${title}: ${runNote}`);
  await refreshSoon(change);
}
