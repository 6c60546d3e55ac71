import { dateOf } from '@/lib/model/dates';
import type { Vm } from '@/lib/model/vm';
import { listNames } from '@/lib/model/words';
import { describeObstacle, findObstacle, type Obstacle } from '@/lib/planner/run/recheck';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { hostsOf } from '@/lib/planner/run/steps';
import type { Transaction } from '@/lib/platform/database/client';
import { whyNoImage } from '../operations/boot-image';
import { whyNoActions } from '../operations/driver-of';
import type { LoadedCluster } from '../store/read-cluster';
import { findPlans, isSolved, type SolvedPlan } from './stored';

/** Why nothing more of a plan may be sent. */
export interface Hindrance {
  why: string;
  obstacle?: Obstacle;
  /** The plan in progress that is in the way. */
  rivalId?: string;
}

export async function findHindrance(
  tx: Transaction,
  cluster: LoadedCluster,
  plan: SolvedPlan,
): Promise<Hindrance | null> {
  const { result, statuses, request } = plan;
  const obstacle = findObstacle(cluster.state, result.steps, statuses, {
    cloudChoosesCells: request.cloudChoosesCells,
    today: dateOf(new Date()),
  });
  if (obstacle) return { why: describeObstacle(obstacle), obstacle };
  const why = whyNoActions(cluster) ?? (await whyNoImage(tx, cluster, vmsToStart(cluster, plan)));
  if (why) return { why };
  // A plan in progress was checked against the others when it began, as they were against it.
  return IN_PROGRESS.includes(plan.run) ? null : findRival(tx, plan);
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

function hostsNeededBy({ result, statuses }: SolvedPlan): Set<string> {
  const left = result.steps.filter((_, index) => statuses[index] !== 'done');
  return new Set([...left.flatMap(hostsOf), ...(result.emptyHosts ?? [])]);
}
