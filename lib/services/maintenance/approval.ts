import { type Bounds, runBoundsSchema } from '@/lib/model/approval';
import { sum } from '@/lib/model/collections';
import { conflict, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { earliestStart } from '@/lib/planner/rolling/request';
import { whyNotInRun } from '@/lib/planner/rolling/run-state';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { usualEnd } from '../approvals/acts';
import {
  type ApprovalStanding,
  askWithin,
  standingOf,
  type Undertaking,
} from '../approvals/bounded';
import { changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';
import { readRun, type StoredRun } from './stored';

/** Each wave is planned again, and may then take more moves. */
const SLACK = 1.25;

export function subjectOfRun({ id }: StoredRun): string {
  return `run:${id}`;
}

/** Its hosts, its window and how many go out at once cannot be amended, so they need no bounds. */
export function undertakingOf(state: ClusterState, run: StoredRun): Undertaking {
  const { id, terms, outline, steps } = run;
  const waves = outline?.waves ?? [];
  const planned = sum(waves, ({ moves }) => moves);
  const named = (ids: string[]) =>
    ids.map((vmId) => ({ id: vmId, name: state.vms.get(vmId)?.name ?? vmId }));
  const remainder: Bounds = {
    hosts: null,
    moves: run.state === 'ready' ? planned : steps.length,
    coldVms: named(terms.coldVmIds),
    stoppedVms: named(terms.stopVmIds),
    liftsReserve: !terms.failureReserve,
  };
  let end = new Date();
  for (const { seconds } of waves)
    end = new Date(earliestStart(terms, end, seconds).getTime() + 1000 * seconds);
  return {
    ask: {
      subject: subjectOfRun(run),
      title: `Maintenance: ${terms.reason}`,
      lines: [],
      path: `maintenance/${id}`,
      bounds: { ...remainder, moves: Math.ceil(SLACK * Math.max(planned, steps.length)) },
      validUntil: usualEnd(end),
    },
    remainder,
    operations: { maintenanceId: id },
  };
}

/** Gives the id of the request. */
export function askToStartRun(
  actor: Actor,
  cluster: string,
  id: string,
  input: unknown,
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const stated = parseInput(runBoundsSchema, input);
    const run = await readRun(change.tx, change.row.id, id);
    const reason = whyNotInRun('amend', run.state);
    if (reason) throw conflict(reason);
    if (run.isOutlineDue || !run.outline) throw conflict('The run has no plan to review yet.');
    return askWithin(change, undertakingOf(change.state, run), stated);
  });
}

export async function viewRunApproval(
  actor: Actor,
  name: string,
  id: string,
): Promise<ApprovalStanding | null> {
  const cluster = await viewCluster(actor, name);
  if (!cluster.row.requiresApproval) return null;
  const run = await readRun(runtime().db, cluster.row.id, id);
  return standingOf(cluster, undertakingOf(cluster.state, run), actor);
}
