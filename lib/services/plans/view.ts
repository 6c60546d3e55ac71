import { notFound } from '@/lib/model/errors';
import type { OperationView } from '@/lib/model/operation';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import type { Step } from '@/lib/planner/plan';
import { hostsToClose, hostsToPowerOff } from '@/lib/planner/run/host-changes';
import type { Obstacle } from '@/lib/planner/run/recheck';
import { IN_PROGRESS, whyNotInState } from '@/lib/planner/run/run-state';
import { isToCome, type StepStatus } from '@/lib/planner/run/steps';
import { estimateSeconds } from '@/lib/planner/run/traffic';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { findLack } from '../approvals/bounded';
import { findOperations } from '../operations/list';
import { viewCluster } from '../store/read-cluster';
import { keptWith } from '../store/remember';
import { parseStored } from '../store/stored-json';
import { undertakingOf } from './approval';
import {
  findHindrance,
  type Hindrance,
  recheckPlan,
  warnOfForecast,
  whyOutdated,
} from './hindrance';
import { readTogether } from './in-cluster';
import { type Pace, paceOf } from './recent';
import { findPlans, isSolved, readPlan, type SolvedPlan, type StoredPlan } from './stored';
import { sceneSchema } from './stored-schemas';

export type { StoredPlan };

const MOST_LISTED = 200;

/** A plan, held against the cluster as it is now. */
export interface CheckedPlan extends SolvedPlan, Pick<ListedPlan, 'isOutdated'> {
  /** By step. */
  operations: (OperationView | null)[];
  hindrance: Hindrance | null;
  /** Why it may not run for want of a second person. */
  unapproved: string | null;
  /** The steps that are not to be sent, and why. */
  obstacles: Obstacle[];
  /** How it will fall short of what it promised. */
  warning: string | null;
  /** Set while no step is left and the ending has yet to be measured. `error` is the last sync's. */
  measuring: { error: string | null } | null;
  /** How long Run all would take from the start. */
  seconds: number;
  /** The same for the steps that are not done. */
  secondsLeft: number;
  pace: Pace;
  /** The VMs that it names and that still exist, as they are now, by id. */
  vmsNow: Map<string, VmNow>;
  /** What a run would do to hosts, if it began now. */
  hostsToClose: string[];
  hostsToPowerOff: string[];
}

interface VmNow {
  id: string;
  name: string;
  runsOn: string | null;
}

export interface ListedPlan extends StoredPlan {
  /** It has not begun, and the cluster has changed so that it cannot. */
  isOutdated: boolean;
}

export async function listPlans(actor: Actor, name: string): Promise<ListedPlan[]> {
  const { row, state } = await viewCluster(actor, name);
  const plans = await findPlans(runtime().db, { clusterId: row.id, listed: true }, MOST_LISTED);
  return plans.map((plan) => ({ ...plan, isOutdated: isOutdated(state, plan) }));
}

function isOutdated(state: ClusterState, plan: StoredPlan): boolean {
  if (plan.run !== 'new' || !isSolved(plan) || plan.result.steps.length === 0) return false;
  const byId = keptWith('outdated-plans', state.stamp, () => new Map<string, boolean>());
  const answer = byId.get(plan.id) ?? whyOutdated(state, plan, recheckPlan(state, plan)) !== null;
  byId.set(plan.id, answer);
  return answer;
}

export async function viewPlan(
  actor: Actor,
  name: string,
  id: string,
): Promise<StoredPlan | CheckedPlan> {
  const { row } = await viewCluster(actor, name);
  return (await checkPlan(row.id, id)) ?? readPlan(runtime().db, row.id, id);
}

export function isChecked(plan: StoredPlan | CheckedPlan): plan is CheckedPlan {
  return 'hindrance' in plan;
}

/** Null for a plan that has no answer. */
export async function checkPlan(
  clusterId: string,
  id: string | null | undefined,
): Promise<CheckedPlan | null> {
  const { db } = runtime();
  const seen = id ? await readTogether(clusterId, id) : null;
  if (!seen) return null;
  const { plan, cluster } = seen;
  const { steps } = plan.result;
  const isOver = plan.run === 'done' || plan.run === 'cancelled';
  const checked = isOver ? null : recheckPlan(cluster.state, plan);
  const warning = checked && warnOfForecast(cluster.state, plan, checked);
  const hindrance = checked && (await findHindrance(db, cluster, plan, checked));
  const statuses = checked?.statuses ?? plan.statuses.map(withNoMoreToSend);
  const isMeasuring =
    plan.isEndingDue || (IN_PROGRESS.includes(plan.run) && !statuses.some(isToCome));
  const byStep = new Map(
    (await findOperations({ planId: plan.id })).map((each) => [each.planStep, each]),
  );
  const pace = await paceOf(db, cluster);
  const secondsFor = ({ kind, vmId }: Step) => {
    const copiedMiB = kind === 'migrate' ? (plan.review.vms[vmId]?.memoryMiB ?? 0) : 0;
    return pace.fixedSeconds + copiedMiB / pace.mibPerSecond;
  };
  const limits = cluster.state.settings.planning;
  const done = new Set(steps.filter((_, index) => plan.statuses[index] === 'done'));
  return {
    ...plan,
    operations: steps.map((_, index) => byStep.get(index) ?? null),
    statuses,
    hindrance,
    unapproved: (await findLack(db, cluster, undertakingOf(plan)))?.why ?? null,
    isOutdated: plan.run === 'new' && hindrance?.obstacle !== undefined,
    obstacles: checked?.obstacles ?? plan.ending?.obstacles ?? [],
    warning,
    measuring: isMeasuring ? { error: await syncErrorOf(clusterId) } : null,
    seconds: estimateSeconds(steps, limits, secondsFor),
    secondsLeft: estimateSeconds(steps, limits, (step) => (done.has(step) ? 0 : secondsFor(step))),
    pace,
    vmsNow: vmsNamedBy(cluster.state, plan),
    hostsToClose: hostsToClose(cluster.state, plan.request),
    hostsToPowerOff: whyNotInState('run', plan.run)
      ? []
      : hostsToPowerOff(cluster.state, plan.request, plan.result, statuses),
  };
}

function vmsNamedBy(
  state: ClusterState,
  { request, result, ending }: SolvedPlan,
): Map<string, VmNow> {
  const ids = [
    ...request.leaveAlone,
    ...[...request.refused, ...result.steps].map(({ vmId }) => vmId),
    ...(ending?.vms ?? []).map(({ id }) => id),
  ];
  const vms = new Map<string, VmNow>();
  for (const vm of ids.flatMap((id) => state.vms.get(id) ?? [])) {
    const runsOn = state.statusOf(vm) === 'running' ? (vm.placement?.host ?? null) : null;
    vms.set(vm.id, { id: vm.id, name: vm.name, runsOn });
  }
  return vms;
}

function withNoMoreToSend(status: StepStatus): StepStatus {
  return status === 'ready' || status === 'waiting' ? 'stopped' : status;
}

async function syncErrorOf(clusterId: string): Promise<string | null> {
  const where = { clusterId };
  return (
    (await runtime().db.connection.findUnique({ where, select: { error: true } }))?.error ?? null
  );
}

/** For the page that waits for a plan. One that has been discarded has ended too. */
export async function viewSearch(
  actor: Actor,
  cluster: string,
  id: string,
): Promise<{ hasEnded: boolean; progress: StoredPlan['progress'] }> {
  authorise(actor, 'see-clusters');
  const where = { id, cluster: { name: cluster }, solvedAt: null };
  const [plan] = await findPlans(runtime().db, where);
  return { hasEnded: !plan, progress: plan?.progress ?? null };
}

export async function viewScene(actor: Actor, cluster: string, id: string): Promise<Snapshot> {
  authorise(actor, 'see-clusters');
  const row = await runtime().db.plan.findFirst({
    where: { id, cluster: { name: cluster } },
    select: { scene: true },
  });
  if (!row?.scene) throw notFound('That plan');
  return parseStored(sceneSchema, row.scene, `scene of plan ${id}`);
}
