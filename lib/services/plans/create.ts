import { conflict, invalid, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { listNames } from '@/lib/model/words';
import type { EvacuateGoal, Goal } from '@/lib/planner/plan';
import {
  type AskedPlan,
  LONGEST_SEARCH_SECONDS,
  type PlanRequest,
  planRequestSchema,
  titleOf,
} from '@/lib/planner/review/request';
import { failuresOf } from '@/lib/planner/run/outcome';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { taskOf } from '@/lib/planner/task';
import { runtime } from '@/lib/platform/runtime';
import { checkCreatable } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { withdrawApprovals } from '../approvals/stored';
import { leavesCellsToCloud } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { originOf, subjectOfPlan } from './approval';
import { stopRun } from './end';
import { keepHolds, releaseHold } from './holds';
import { asJson, readPlan, requireState, type StoredPlan } from './stored';

/** Asks the planner for a plan, and gives its id at once. */
export function createPlan(actor: Actor, cluster: string, input: unknown): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, (change) => {
    const asked = parseInput(planRequestSchema, input);
    if (asked.goal.kind === 'evacuate') refuseStrangers(change.state, asked.goal);
    return queuePlan(change, asked);
  });
}

function refuseStrangers(state: ClusterState, { host, rebuild }: EvacuateGoal): void {
  const stranger = rebuild.find((id) => !state.host(host).holdings.has(id));
  if (stranger) throw invalid(`No VM on ${host} has the id ${stranger}.`, 'goal.rebuild');
}

export async function queuePlan(
  change: ClusterChange,
  asked: AskedPlan,
  resumesId?: string,
): Promise<string> {
  const { tx, row, state, actor } = change;
  const request = { ...asked, cloudChoosesCells: leavesCellsToCloud(change, asked) };
  checkRequest(state, request);
  const title = titleOf(state, request);
  const { id } = await tx.plan.create({
    data: {
      clusterId: row.id,
      title,
      request: asJson(request),
      resumesId,
      requestedBy: actor.email,
    },
    select: { id: true },
  });
  await change.audit('plan.create', title + describeConsent(state, request.goal));
  await runtime().jobs.enqueue(tx, 'solve-plan', { planId: id });
  return id;
}

function describeConsent(state: ClusterState, goal: Goal): string {
  const ids = goal.kind === 'evacuate' ? goal.rebuild : [];
  const names = ids.flatMap((id) => state.vms.get(id)?.name ?? []);
  return names.length > 0 ? `. These may lose a local disk: ${listNames(names, Infinity)}` : '';
}

/** Throws now what the planner would throw later, while the form is still open. */
function checkRequest(state: ClusterState, { goal, scope }: PlanRequest): void {
  const task = taskOf(state, goal, { scope, timeLimitMs: 0, seed: 0, now: Date.now });
  if (task.scope.size === 0) throw invalid('No host is in that scope.', 'scope');
  if (goal.kind === 'hold-room') for (const vm of task.pending) checkCreatable(state, vm);
  if (goal.kind === 'evacuate') {
    const { spec } = state.host(goal.host);
    const reason =
      state.platform.lacks.evacuation ??
      (spec.status !== 'down' && `${goal.host} is not down. Drain it instead.`);
    if (reason) throw conflict(reason);
  }
  if (goal.kind === 'make-room' && task.pending.length === 0) {
    throw conflict('There is nothing to make room for: every one of these VMs has its room.');
  }
}

export interface PlanChanges {
  /** One more VM that must not move. */
  leaveAlone?: string;
  /** A VM that was left alone, and may move again. */
  release?: string;
  maxMigrations?: number;
  allowCold?: boolean;
  /** Avoids no host, and no move, for having failed before. */
  forgetFailures?: boolean;
}

/** A new plan for the same goal, on the cluster as it is now. It takes the old one's place. */
export function replan(
  actor: Actor,
  cluster: string,
  id: string,
  changes: PlanChanges = {},
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row, state } = change;
    const old = await readPlan(tx, row.id, id);
    requireState(old, 'replan');
    const { goal, leaveAlone, allowCold } = old.request;
    const request = parseInput(planRequestSchema, {
      ...old.request,
      goal: renewGoal(state, goal, changes.maxMigrations),
      leaveAlone: [...new Set([...leaveAlone, changes.leaveAlone ?? []].flat())].filter(
        (vmId) => vmId !== changes.release,
      ),
      ...(changes.forgetFailures ? { avoidHosts: [], refused: [] } : failuresToAvoid(old)),
      allowCold: changes.allowCold ?? allowCold,
      seconds: secondsAfter(old),
    });

    const newId = await queuePlan(change, request, id);
    await tx.plan.updateMany({ where: { id: newId }, data: { originId: originOf(old) } });
    await tx.approval.updateMany({
      where: { clusterId: row.id, subject: subjectOfPlan(old) },
      data: { path: `plans/${newId}` },
    });
    await checkAlertsSoon(tx, row.id);
    await keepHolds(change, old, newId, changes.leaveAlone);
    if (changes.release !== undefined) await releaseHold(change, changes.release);
    if (old.run === 'new') await tx.plan.update({ where: { id }, data: { listed: false } });
    if (IN_PROGRESS.includes(old.run))
      await stopRun(change, old, 'cancelled', 'A new plan took its place.');
    return newId;
  });
}

const LONGER_BY = 3;

/** A search that ran out of time would only do so again within the same limit. */
function secondsAfter({ request: { seconds }, result, stopRequested }: StoredPlan): number {
  const ranOut = result?.verdict === 'none-found' && !stopRequested;
  return ranOut ? Math.min(LONGER_BY * seconds, LONGEST_SEARCH_SECONDS) : seconds;
}

function renewGoal(state: ClusterState, goal: Goal, maxMigrations: number | undefined): Goal {
  if (goal.kind === 'make-room')
    return { ...goal, vmIds: goal.vmIds.filter((id) => state.vms.has(id)) };
  if (!('maxMigrations' in goal)) return goal;
  return { ...goal, maxMigrations: maxMigrations ?? goal.maxMigrations };
}

/** The cloud seldom tells whether the host or the VM was at fault, so the next plan doubts both. */
function failuresToAvoid(plan: StoredPlan): Pick<PlanRequest, 'avoidHosts' | 'refused'> {
  const { request, result } = plan;
  const refused = failuresOf(plan)
    .flatMap((index) => result?.steps[index] ?? [])
    .map(({ vmId, to }) => ({ vmId, host: to.host }));
  return {
    avoidHosts: [...new Set([...request.avoidHosts, ...refused.map(({ host }) => host)])],
    refused: [...request.refused, ...refused],
  };
}

/** Ends a search early. The plan is then the best that was found so far. */
export async function stopSearch(actor: Actor, cluster: string, id: string): Promise<void> {
  authorise(actor, 'operate');
  await runtime().db.plan.updateMany({
    where: { id, cluster: { name: cluster } },
    data: { stopRequested: true },
  });
}

/** Its operations stay in the history. */
export function discardPlan(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const plan = await readPlan(change.tx, change.row.id, id);
    requireState(plan, 'discard');
    await change.tx.plan.delete({ where: { id }, select: { id: true } });
    // Its moves would no longer count against the bounds.
    await withdrawApprovals(change.tx, actor, change.row.id, { subject: subjectOfPlan(plan) });
    await checkAlertsSoon(change.tx, change.row.id);
    await change.audit('plan.discard', `Discarded: ${plan.title}`);
  });
}
