import { fillingFlavors } from '@/lib/capacity/running-out';
import { canonicalJson } from '@/lib/model/collections';
import type { ReviewedPlan } from '@/lib/planner/review/reviewed-plan';
import type { StandingBrief, StandingPlans } from '@/lib/planner/review/standing';
import type { Transaction } from '@/lib/platform/database/client';
import type { Recommendation, StartRequest } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { leavesCellsToCloud } from '../operations/driver-of';
import type { ClusterChange } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { PUBLISHED } from '../store/rows';
import { forecastFor } from '../usage/forecast';
import { describeFailure, searchStanding } from './in-worker';
import { coolDownsOf, recentlyFailedHosts } from './recent';
import { findPlans, type StoredPlan, toColumns } from './stored';

export const STANDING_AUTHOR = 'standing recommendation';

const HALF_MINUTE_MS = 30_000;
/** Cool-downs end and failures age with no change to the cluster. */
const STALE_AFTER_MS = 10 * 60_000;
/** A page may still show a plan that a newer one has replaced. */
const KEEP_REPLACED_MS = 15 * 60_000;
/** In a cloud that never stops changing, open pages must not keep the planner at work without rest. */
const REST_MS_PER_HOST = 20;

/** For someone who looks at a recommendation that the cluster has left behind. */
export async function refreshIfRested(
  { row, state }: LoadedCluster,
  last: Recommendation | null,
): Promise<void> {
  if (last?.revision === row.revision) return;
  const restMs = Math.min(REST_MS_PER_HOST * state.hosts.length, HALF_MINUTE_MS);
  const isResting =
    last !== null &&
    last.revision >= row.settingsRevision &&
    Date.now() - last.checkedAt.getTime() < restMs;
  if (!isResting) await runtime().jobs.enqueue(runtime().db, 'recommend', { clusterId: row.id });
}

export function refreshSoon({ tx, row }: ClusterChange): Promise<void> {
  return runtime().jobs.enqueue(tx, 'recommend', { clusterId: row.id });
}

/** Runs every minute, and has each cluster looked at twice in that time. */
export async function scheduleRecommendations(): Promise<void> {
  const { db, jobs } = runtime();
  for (const { id } of await db.cluster.findMany({ where: PUBLISHED, select: { id: true } })) {
    await jobs.enqueue(db, 'recommend', { clusterId: id });
    await jobs.enqueue(db, 'recommend', { clusterId: id }, HALF_MINUTE_MS);
  }
}

/** Whether the settings have changed, or a plan has ended, since the cluster was read for it. */
export async function isOvertaken(
  tx: Transaction,
  { row }: LoadedCluster,
  last: Recommendation,
): Promise<boolean> {
  if (last.revision < row.settingsRevision) return true;
  if (last.revision >= row.revision) return false;
  const ended = await tx.plan.count({
    where: {
      clusterId: row.id,
      run: { in: ['done', 'failed', 'cancelled'] },
      changedAt: { gte: last.readAt },
    },
  });
  return ended > 0;
}

/** When a recommendation is made again if nothing changes. After each failure the wait doubles. */
export function dueAt({ checkedAt, error, failures }: Recommendation): Date {
  const waitMs = error === null ? Infinity : HALF_MINUTE_MS * 2 ** Math.max(0, failures - 1);
  return new Date(checkedAt.getTime() + Math.min(waitMs, STALE_AFTER_MS));
}

/** Brings a cluster's standing plans up to date, starting from the last ones. */
export async function refreshRecommendation(clusterId: string): Promise<void> {
  const { db } = runtime();
  // A running plan changes the cluster faster than a new one could be used.
  const isQuiet = await db.cluster.count({
    where: { id: clusterId, plans: { none: { run: 'running' } } },
  });
  if (!isQuiet) return;
  const readAt = new Date();
  const cluster = await readCluster({ id: clusterId });
  const { revision } = cluster.row;
  const last = await db.recommendation.findUnique({ where: { clusterId } });
  if (last?.revision === revision && Date.now() < dueAt(last).getTime()) return;

  const brief = await briefFor(cluster, last);
  const { plans, error } = await searchStanding(cluster.state.toSnapshot(), brief).then(
    (plans) => ({ plans, error: null }),
    (error) => ({
      plans: { starts: null, goal: null, reason: null },
      error: describeFailure(error),
    }),
  );
  if (!plans) return;
  await db.$transaction((tx) => store(tx, { clusterId, revision, readAt, error }, plans));
}

async function briefFor(
  cluster: LoadedCluster,
  last: Recommendation | null,
): Promise<StandingBrief> {
  const { db } = runtime();
  const clusterId = cluster.row.id;
  const cooling = await coolDownsOf(db, cluster);
  const holds = await db.vmHold.findMany({ where: { clusterId }, orderBy: { createdAt: 'asc' } });
  return {
    waitingVmIds: (await waitingStarts(cluster)).map(({ vmId }) => vmId),
    heldVmIds: holds.map(({ vmId }) => vmId),
    coolingVmIds: [...cooling.vms.keys()],
    coolingHosts: [...cooling.hosts.keys()],
    fillingFlavors: fillingFlavors(await forecastFor(cluster)),
    avoidHosts: await recentlyFailedHosts(db, cluster),
    cloudChoosesCells: leavesCellsToCloud(cluster),
    previousSteps: {
      starts: (await planById(db, last?.startsPlanId))?.result?.steps,
      goal: (await planById(db, last?.goalPlanId))?.result?.steps,
    },
  };
}

/** The Optimize starts whose VMs have no room yet, the oldest first. */
export async function waitingStarts({ row, state }: LoadedCluster): Promise<StartRequest[]> {
  const requests = await runtime().db.startRequest.findMany({
    where: { clusterId: row.id },
    orderBy: { createdAt: 'asc' },
  });
  return requests.filter(({ vmId }) => {
    const vm = state.vms.get(vmId);
    return vm && !vm.cloudState && !state.roomOf(vm);
  });
}

export async function planById(
  tx: Transaction,
  id?: string | null,
): Promise<StoredPlan | undefined> {
  return id ? (await findPlans(tx, { id }))[0] : undefined;
}

async function store(
  tx: Transaction,
  facts: Pick<Recommendation, 'clusterId' | 'revision' | 'readAt' | 'error'>,
  plans: StandingPlans,
): Promise<void> {
  const { clusterId, revision } = facts;
  // The cluster's lock, without a new revision: that would make this answer look out of date.
  const locked = await tx.$queryRaw<
    unknown[]
  >`SELECT id FROM "Cluster" WHERE id = ${clusterId} FOR UPDATE`;
  const last = await tx.recommendation.findUnique({ where: { clusterId } });
  if (locked.length === 0 || (last && last.revision > revision)) return;

  const startsPlanId = await storePlan(tx, clusterId, plans.starts, last?.startsPlanId);
  const goalPlanId = await storePlan(tx, clusterId, plans.goal, last?.goalPlanId);
  const failures = facts.error === null ? 0 : (last?.failures ?? 0) + 1;
  const { reason } = plans;
  const data = { ...facts, startsPlanId, goalPlanId, reason, failures, checkedAt: new Date() };
  await tx.recommendation.upsert({ where: { clusterId }, create: data, update: data });

  await tx.startRequest.deleteMany({ where: { clusterId, vm: { state: 'running' } } });
  const shown = [startsPlanId, goalPlanId, last?.startsPlanId, last?.goalPlanId];
  await tx.plan.deleteMany({
    where: {
      clusterId,
      listed: false,
      solvedAt: { lt: new Date(Date.now() - KEEP_REPLACED_MS) },
      id: { notIn: shown.filter((id) => typeof id === 'string') },
    },
  });
}

/** A plan whose steps have not changed keeps its id, and so its place on the page, unless it is frozen. */
async function storePlan(
  tx: Transaction,
  clusterId: string,
  plan: ReviewedPlan | null,
  lastId: string | null | undefined,
): Promise<string | null> {
  if (!plan) return null;
  const last = await planById(tx, lastId);
  const isSame =
    last?.run === 'new' &&
    !last.frozen &&
    canonicalJson([last.request.goal, last.result?.steps]) ===
      canonicalJson([plan.request.goal, plan.result.steps]);
  const select = { id: true };
  const { id } = isSame
    ? await tx.plan.update({ where: { id: last.id }, data: toColumns(plan), select })
    : await tx.plan.create({
        data: { ...toColumns(plan), clusterId, listed: false, requestedBy: STANDING_AUTHOR },
        select,
      });
  return id;
}
