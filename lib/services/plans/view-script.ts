import { conflict } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { whyNoScript } from '@/lib/planner/review/plan-text';
import { describeObstacle } from '@/lib/planner/run/recheck';
import { runtime } from '@/lib/platform/runtime';
import { viewCluster } from '../store/read-cluster';
import { recheckPlan, whyOutdated } from './hindrance';
import { scriptFor } from './script';
import { readSolvedPlan } from './stored';

/** The plan as a shell script for the `openstack` client, if it still holds. */
export async function viewPlanScript(actor: Actor, cluster: string, id: string): Promise<string> {
  const { row, state } = await viewCluster(actor, cluster);
  const plan = await readSolvedPlan(runtime().db, row.id, id);
  const checked = recheckPlan(state, plan);
  const [obstacle] = checked.obstacles;
  const reason =
    whyNoScript(state.platform, plan) ??
    whyOutdated(state, plan, checked)?.why ??
    (obstacle && `The cluster has changed, so plan again. ${describeObstacle(obstacle)}`);
  if (reason) throw conflict(reason);
  return scriptFor(state, plan.request.goal, plan.result);
}
