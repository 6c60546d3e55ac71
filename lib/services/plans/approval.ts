import { type Bounds, planBoundsSchema } from '@/lib/model/approval';
import { compareNames } from '@/lib/model/collections';
import { conflict, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { hostsToEmpty } from '@/lib/planner/run/host-changes';
import { whyNotInState } from '@/lib/planner/run/run-state';
import { hostsOf } from '@/lib/planner/run/steps';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { AUTOMATIC_MODE } from '../access';
import { usualEnd } from '../approvals/acts';
import {
  type ApprovalStanding,
  askWithin,
  findLack,
  standingOf,
  type Undertaking,
} from '../approvals/bounded';
import { checkHostsExist } from '../inventory/aggregates';
import { changeCluster } from '../store/cluster-change';
import { type LoadedCluster, viewCluster } from '../store/read-cluster';
import { findAutomaticLack } from './automatic-approval';
import { readSolvedPlan, type SolvedPlan, type StoredPlan } from './stored';

/** The same for a plan and those that take its place. */
export function originOf({ id, originId }: StoredPlan): string {
  return originId ?? id;
}

export function subjectOfPlan(plan: StoredPlan): string {
  return `plan:${originOf(plan)}`;
}

export function undertakingOf(plan: SolvedPlan): Undertaking {
  const { id, title, request, result, review, statuses } = plan;
  const left = result.steps.filter(
    (_, index) => statuses[index] !== 'done' && statuses[index] !== 'under-way',
  );
  const hosts = new Set([...hostsToEmpty(request, result), ...left.flatMap(hostsOf)]);
  const remainder: Bounds = {
    hosts: [...hosts].sort(compareNames),
    moves: left.filter(({ kind }) => kind !== 'start').length,
    coldVms: left
      .filter(({ cold }) => cold)
      .map(({ vmId }) => ({ id: vmId, name: review.vms[vmId]?.name ?? vmId })),
    stoppedVms: [],
    liftsReserve: request.goal.kind === 'consolidate' && request.goal.failureReserve === false,
  };
  const origin = originOf(plan);
  return {
    ask: {
      subject: subjectOfPlan(plan),
      title,
      lines: [],
      path: `plans/${id}`,
      bounds: remainder,
      validUntil: usualEnd(),
      planId: id,
    },
    remainder,
    operations: { plan: { OR: [{ id: origin }, { originId: origin }] } },
  };
}

/** Why a plan that is running may send nothing more, or null. */
export async function whyUnapproved(
  tx: Transaction,
  cluster: LoadedCluster,
  plan: SolvedPlan,
): Promise<string | null> {
  if (!cluster.row.requiresApproval) return null;
  const lack =
    plan.runBy === AUTOMATIC_MODE.email
      ? await findAutomaticLack(tx, cluster)
      : await findLack(tx, cluster, undertakingOf(plan));
  return lack?.why ?? null;
}

/** Gives the id of the request. */
export function askToRunPlan(
  actor: Actor,
  cluster: string,
  id: string,
  input: unknown,
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const stated = parseInput(planBoundsSchema, input);
    const plan = await readSolvedPlan(change.tx, change.row.id, id);
    const reason = whyNotInState('run', plan.run);
    if (reason) throw conflict(reason);
    checkHostsExist(change.state, stated.hosts ?? [], 'hosts');
    return askWithin(change, undertakingOf(plan), stated);
  });
}

export async function viewPlanApproval(
  actor: Actor,
  name: string,
  id: string,
): Promise<ApprovalStanding | null> {
  const cluster = await viewCluster(actor, name);
  if (!cluster.row.requiresApproval) return null;
  const plan = await readSolvedPlan(runtime().db, cluster.row.id, id);
  return standingOf(cluster, undertakingOf(plan), actor);
}
