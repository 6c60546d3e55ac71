import { setImmediate as pause } from 'node:timers/promises';
import { type FlavorRoom, scoreOf } from '@/lib/capacity/score';
import { attempt } from '@/lib/model/errors';
import { changedSlots } from '@/lib/planner/review/review';
import { countEveryRoom } from '@/lib/planner/review/room-count';
import { type Ending, measureEnding } from '@/lib/planner/run/ending';
import { hostsToEmpty } from '@/lib/planner/run/host-changes';
import { describeEnding, describeSteps, finalStateOf } from '@/lib/planner/run/outcome';
import type { Obstacle } from '@/lib/planner/run/recheck';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { isToCome } from '@/lib/planner/run/steps';
import { hostsInScope } from '@/lib/planner/task';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { checkAlertsSoon } from '../alerts/wake';
import { holdAfterPlan } from '../room/holds';
import type { ClusterChange } from '../store/cluster-change';
import { lastReadOf, retryRead } from '../sync/fresh-read';
import { queueSync } from '../sync/request';
import { recheckPlan } from './hindrance';
import { readTogether, withPlan } from './in-cluster';
import { refreshSoon } from './recommend';
import { asJson, type SolvedPlan, type StoredPlan } from './stored';
import { hostsDueForStandby } from './switch-hosts';
import { wakePlans } from './wake';

/** Sends no more of a plan. What it has achieved is measured once its steps under way have ended. */
export async function stopRun(
  change: ClusterChange,
  { id }: StoredPlan,
  run: 'failed' | 'cancelled',
  runNote: string,
): Promise<void> {
  const { tx, row } = change;
  await tx.plan.updateMany({ where: { id }, data: { run, runNote, isEndingDue: true } });
  await wakePlans(tx, row.id);
  await refreshSoon(change);
  await checkAlertsSoon(tx, row.id);
}

/** Ends a run that has nothing more to send, by what a read begun since then shows. */
export async function endIfOver({ clusterId, id }: StoredPlan): Promise<void> {
  // Before the cluster, which then holds all that this read has brought.
  const lastRead = await lastReadOf(clusterId);
  if (await runtime().db.operation.count({ where: { planId: id, finishedAt: null } })) return;
  const seen = await readTogether(clusterId, id);
  if (!seen || seen.plan.statuses.includes('under-way')) return;
  const { plan, cluster } = seen;
  const isInProgress = IN_PROGRESS.includes(plan.run);
  if (!isInProgress && !plan.isEndingDue) return;

  const checked = isInProgress ? recheckPlan(cluster.state, plan) : null;
  if (checked?.statuses.some(isToCome)) return;
  if (
    checked &&
    plan.run === 'running' &&
    hostsDueForStandby(cluster.state, plan, checked).length > 0
  )
    return wakePlans(runtime().db, clusterId);
  if (await hasMovesOnItsHosts(plan)) return;
  if (lastRead !== null && (plan.readAfter === null || lastRead.revision < plan.readAfter))
    return askForRead(plan);

  const ending = await measureRun(cluster.state, plan, checked?.obstacles ?? []);
  await withPlan(plan, async (change, fresh) => {
    const isAsMeasured =
      fresh.changedAt.getTime() === plan.changedAt.getTime() &&
      fresh.statuses.join() === plan.statuses.join();
    await (isAsMeasured ? record(change, fresh, ending) : wakePlans(change.tx, clusterId));
  });
}

/** A move that another plan or a person began decides whether a host is empty, as much as ours. */
async function hasMovesOnItsHosts({ clusterId, request, result }: SolvedPlan): Promise<boolean> {
  const hosts = { in: hostsToEmpty(request, result) };
  // A host's operation that waits for a read is settled by the one that the plan asks for.
  const unfinished = { clusterId, finishedAt: null, NOT: { vmId: null, settleRequested: true } };
  const where = { ...unfinished, OR: [{ sourceHost: hosts }, { targetHost: hosts }] };
  return (await runtime().db.operation.count({ where })) > 0;
}

async function record(change: ClusterChange, plan: SolvedPlan, ending: Ending): Promise<void> {
  const wasStopped = plan.isEndingDue;
  const run = wasStopped ? plan.run : finalStateOf(plan, ending);
  const how = wasStopped ? [plan.runNote] : describeSteps(plan, ending.obstacles);
  const { goal } = plan.request;
  const isToHold = goal.kind === 'hold-room' && !wasStopped && ending.outcome === 'reached';
  const held = isToHold ? [await holdAfterPlan(change, plan, goal)] : [];
  const runNote = [...how, ...describeEnding(plan, ending), ...held].join(' ');
  await change.tx.plan.updateMany({
    where: { id: plan.id },
    data: { run, runNote, ending: asJson(ending), isEndingDue: false, readAfter: null },
  });
  const ended = ending.outcome === 'in-part' && run !== 'cancelled' ? 'done-in-part' : run;
  await change.audit(`plan.${wasStopped ? 'measured' : ended}`, `${plan.title}: ${runNote}`);
  await refreshSoon(change);
  await checkAlertsSoon(change.tx, change.row.id);
}

/** Sees to it that the cloud is read. The end of that sync wakes the plan. */
async function askForRead(plan: SolvedPlan): Promise<void> {
  const { clusterId } = plan;
  if (plan.readAfter !== null) {
    const waitMs = await retryRead(clusterId, plan.changedAt);
    if (waitMs > 0)
      await runtime().jobs.enqueue(runtime().db, 'advance-plans', { clusterId }, waitMs);
    return;
  }
  await withPlan(plan, async ({ tx, row }, fresh) => {
    if (fresh.statuses.includes('under-way')) return;
    await tx.plan.updateMany({ where: { id: plan.id }, data: { readAfter: row.revision } });
    await queueSync(tx, row.id, 'full');
  });
}

/** Counts what a run has achieved. It takes no lock, and lets pages be served meanwhile. */
async function measureRun(
  shared: ClusterState,
  plan: SolvedPlan,
  obstacles: Obstacle[],
): Promise<Ending> {
  const measuredAt = new Date().toISOString();
  // The shared state moves on during the pauses, and all figures must be of one moment.
  const state = shared.copy();
  return {
    ...measureEnding(state, plan),
    measuredAt,
    obstacles,
    figures: await figuresOf(state, plan),
  };
}

async function figuresOf(
  state: ClusterState,
  { request, review }: SolvedPlan,
): Promise<Ending['figures']> {
  const scope = attempt(() => hostsInScope(state, request.scope));
  if (scope.error) return null;
  const hosts = scope.value;
  const rooms: FlavorRoom[] = [];
  for (const room of countEveryRoom(state, hosts)) {
    rooms.push(room);
    await pause();
  }
  const before = [...review.slots, ...(review.unchangedSlots ?? [])];
  return { after: scoreOf(state, rooms, hosts), slots: changedSlots(before, rooms) };
}
