import { dateOf } from '@/lib/model/dates';
import type { Vm } from '@/lib/model/vm';
import { listNames } from '@/lib/model/words';
import { hostsToEmpty, hostsToPowerOff } from '@/lib/planner/run/host-changes';
import { describeForecast } from '@/lib/planner/run/outcome';
import { describeObstacle, type Obstacle, type Recheck, recheck } from '@/lib/planner/run/recheck';
import type { Terms } from '@/lib/planner/run/rehearse';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { hostsOf } from '@/lib/planner/run/steps';
import type { Transaction } from '@/lib/platform/database/client';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { whyNoImage, whyNotFenced } from '../operations/begin';
import { whyNoActions } from '../operations/driver-of';
import type { LoadedCluster } from '../store/read-cluster';
import { findPlans, isSolved, type SolvedPlan } from './stored';

/** Why nothing more of a plan may be sent. */
export interface Hindrance {
  why: string;
  /** Set if it is the cluster that has changed, so that only a new plan helps. */
  obstacle?: Obstacle;
  /** The plan in progress that is in the way. */
  rivalId?: string;
  /** Nobody has confirmed that the host to evacuate is off. */
  awaitsFence?: boolean;
}

export function termsOf({ request }: SolvedPlan): Terms {
  return { cloudChoosesCells: request.cloudChoosesCells, today: dateOf(new Date()) };
}

/** A run goes on without a step that has failed. Once it has ended, Try again repeats that step. */
export function recheckPlan(state: ClusterState, plan: SolvedPlan): Recheck {
  return recheck(state, plan, { ...termsOf(plan), retries: plan.run === 'failed' });
}

export async function findHindrance(
  tx: Transaction,
  cluster: LoadedCluster,
  plan: SolvedPlan,
  checked = recheckPlan(cluster.state, plan),
): Promise<Hindrance | null> {
  const outdated = whyOutdated(cluster.state, plan, checked);
  if (outdated) return outdated;
  const why = await whyCloudRefuses(tx, cluster, plan);
  if (why) return { why, awaitsFence: why === whyUnfenced(cluster.state, plan) };
  // A plan in progress was checked against the others when it began, as they were against it.
  return IN_PROGRESS.includes(plan.run) ? null : findRival(tx, plan);
}

/**
 * A plan that has not begun is better made again than run with a step that cannot be taken. One
 * that has begun goes on for as long as any of its steps is of use.
 */
export function whyOutdated(
  state: ClusterState,
  plan: SolvedPlan,
  checked: Recheck,
): Hindrance | null {
  const { obstacles, statuses } = checked;
  const { goal } = plan.request;
  const impossible = obstacles.find(({ kind }) => kind === 'impossible');
  const obstacle = impossible ?? obstacles[0];
  if (!obstacle) return null;
  if (goal.kind === 'evacuate' && state.findHost(goal.host)?.spec.status !== 'down')
    return { why: `${goal.host} answers again, so the plan is withdrawn.`, obstacle };
  const leftOut = new Set(obstacles.map(({ index }) => index));
  const hasWork =
    statuses.some((status, index) => status !== 'done' && !leftOut.has(index)) ||
    hostsToPowerOff(state, plan.request, plan.result, statuses).length > 0;
  if (impossible)
    return hasWork && plan.run !== 'new' ? null : { why: describeObstacle(impossible), obstacle };
  // A drain still has its hosts to close, and to find empty.
  if (hasWork || goal.kind === 'drain') return null;
  const warning = warnOfForecast(state, plan, checked) ?? '';
  return { why: `No step is worth taking any more. ${warning}`.trim(), obstacle };
}

/** Null if the plan will end as it promised. */
export function warnOfForecast(
  state: ClusterState,
  plan: SolvedPlan,
  { forecast }: Recheck,
): string | null {
  const nameOf = (id: string) => state.vms.get(id)?.name ?? plan.review.vms[id]?.name ?? id;
  return describeForecast(plan, forecast, nameOf);
}

export async function whyCloudRefuses(
  tx: Transaction,
  cluster: LoadedCluster,
  plan: SolvedPlan,
): Promise<string | null> {
  return (
    whyNoActions(cluster) ??
    whyUnfenced(cluster.state, plan) ??
    (await whyNoImage(tx, cluster, vmsToStart(cluster, plan)))
  );
}

function whyUnfenced(state: ClusterState, { request: { goal } }: SolvedPlan): string | null {
  return goal.kind === 'evacuate' ? whyNotFenced(state, goal.host) : null;
}

function vmsToStart({ state }: LoadedCluster, { result }: SolvedPlan): Vm[] {
  const starts = result.steps.filter(({ kind }) => kind === 'start');
  return starts.flatMap(({ vmId }) => state.vms.get(vmId) ?? []);
}

/** Plans that share no host cannot want the same VM or the same room. */
async function findRival(tx: Transaction, plan: SolvedPlan): Promise<Hindrance | null> {
  const wanted = hostsNeededBy(plan);
  const others = await findPlans(tx, { clusterId: plan.clusterId, run: { in: IN_PROGRESS } });
  for (const other of others.filter(isSolved)) {
    const shared = [...hostsNeededBy(other)].filter((host) => wanted.has(host));
    if (shared.length === 0) continue;
    const why = `The plan "${other.title}" is in progress on ${listNames(shared, 3)}. Finish or cancel that one first.`;
    return { why, rivalId: other.id };
  }
  return null;
}

function hostsNeededBy({ request, result, statuses }: SolvedPlan): Set<string> {
  const left = result.steps.filter((_, index) => statuses[index] !== 'done');
  return new Set([...left.flatMap(hostsOf), ...hostsToEmpty(request, result)]);
}
