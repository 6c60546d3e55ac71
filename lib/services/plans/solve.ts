import { once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Goal, Plan } from '@/lib/planner/plan';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { excerpt } from '@/lib/scheduler/state/excerpt';
import { readCluster } from '../store/read-cluster';

/** Far past the planner's own limit, and short of the job's expiry. */
const GIVE_UP_MS = 75_000;

/** Runs the planner for a plan that has no answer yet. The first answer stands. */
export async function solvePlan(id: string): Promise<void> {
  const { db, log } = runtime();
  const plan = await db.plan.findFirst({ where: { id, solvedAt: null } });
  if (!plan) return;
  const snapshot = (await readCluster({ id: plan.clusterId })).state.toSnapshot();

  let answer: Prisma.PlanUpdateManyMutationInput;
  try {
    const result = await inWorker(snapshot, plan.goal as unknown as Goal);
    answer = { result: asJson(result), scene: asJson(sceneOf(snapshot, result)) };
  } catch (error) {
    log.error(error, 'The planner failed');
    answer = { error: `The planner stopped: ${error instanceof Error ? error.message : error}` };
  }
  await db.plan.updateMany({
    where: { id, solvedAt: null },
    data: { ...answer, solvedAt: new Date() },
  });
}

export function asJson(value: object): Prisma.InputJsonValue {
  return value as Prisma.InputJsonValue;
}

async function inWorker(snapshot: Snapshot, goal: Goal): Promise<Plan> {
  const worker = new Worker(join(runtime().root, 'dist', 'planner-worker.js'), {
    workerData: { snapshot, goal },
  });
  try {
    const [plan] = await once(worker, 'message', { signal: AbortSignal.timeout(GIVE_UP_MS) });
    return plan;
  } finally {
    await worker.terminate();
  }
}

/** Enough of the cluster to name every VM of the plan and to play its steps. */
function sceneOf(snapshot: Snapshot, { steps, blockers }: Plan): Snapshot {
  const state = new ClusterState(snapshot);
  const hosts = steps.flatMap(({ from, to }) => (from ? [from.host, to.host] : to.host));
  const scene = excerpt(state, [...hosts, ...blockers.map((blocker) => blocker.host)]);
  const starting = steps.filter((step) => step.kind === 'start').map((step) => state.vm(step.vmId));
  return { ...scene, vms: [...scene.vms, ...starting] };
}
