import { conflict, notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { hostsToClose, hostsToPowerOff } from '@/lib/planner/run/host-changes';
import { whyStepWaits } from '@/lib/planner/run/steps';
import { runtime } from '@/lib/platform/runtime';
import { setHostStatus } from '../inventory/host-status';
import { requestCancel } from '../operations/cancel';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { findHindrance } from './hindrance';
import { sendStep } from './send-step';
import { readPlan, readSolvedPlan, requireState, type SolvedPlan } from './stored';

/** Rechecks the plan against the cluster as it is now, and sends one step of it. */
export async function runStep(
  actor: Actor,
  cluster: string,
  id: string,
  index: number,
): Promise<string> {
  const key = { name: cluster };
  const toClose = await changeCluster(actor, key, async (change) => {
    const { request } = await admitStep(change, id, index);
    return hostsToClose(change.state, request);
  });
  for (const host of toClose) await setHostStatus(actor, key, host, 'maintenance');

  return changeCluster(actor, key, async (change) => {
    const plan = await admitStep(change, id, index);
    await change.tx.plan.update({
      where: { id },
      data: { run: plan.run === 'paused' ? 'paused' : 'stepping', runNote: null, listed: true },
      select: { id: true },
    });
    return sendStep(change, plan, index);
  });
}

async function admitStep(change: ClusterChange, id: string, index: number): Promise<SolvedPlan> {
  const plan = await readSolvedPlan(change.tx, change.row.id, id);
  const step = plan.result.steps[index];
  if (!step) throw notFound('That step');
  requireState(plan, 'step');
  const reason = whyStepWaits(step, index, plan.statuses);
  if (reason) throw conflict(reason);
  await refuseIfHindered(change, plan);
  return plan;
}

/** Run all, or Resume. Steps that have failed are tried again. */
export function runAll(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) =>
    beginRun(change, await readSolvedPlan(change.tx, change.row.id, id)),
  );
}

export async function beginRun(change: ClusterChange, plan: SolvedPlan): Promise<void> {
  const { tx, row, state, actor } = change;
  const { id, request, result, statuses } = plan;
  requireState(plan, 'run');
  await refuseIfHindered(change, plan);
  const hosts = [
    ...hostsToClose(state, request),
    ...hostsToPowerOff(state, request, result, statuses),
  ];
  const hasSteps = statuses.some((status) => status !== 'done');
  if (!hasSteps && hosts.length === 0) throw conflict('The plan has nothing left to do.');

  await tx.operation.updateMany({
    where: { planId: id, state: { in: ['failed', 'cancelled'] } },
    data: { planStep: null },
  });
  await tx.plan.update({
    where: { id },
    data: { run: 'running', runBy: actor.email, runNote: null, listed: true },
    select: { id: true },
  });
  await change.audit('plan.run', `${plan.run === 'new' ? 'Run all' : 'Resume'}: ${plan.title}`);
  await runtime().jobs.enqueue(tx, 'advance-plans', { clusterId: row.id });
}

async function refuseIfHindered(change: ClusterChange, plan: SolvedPlan): Promise<void> {
  const hindrance = await findHindrance(change.tx, change, plan);
  if (hindrance) throw conflict(`Nothing was sent. ${hindrance.why}`);
}

/** Sends no more steps. Those under way go on. */
export function pausePlan(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const plan = await readPlan(change.tx, change.row.id, id);
    requireState(plan, 'pause');
    await change.tx.plan.update({ where: { id }, data: { run: 'paused' }, select: { id: true } });
    await change.audit('plan.pause', `Pause: ${plan.title}`);
  });
}

/** Sends no more steps, and asks the cloud to abort the migrations under way. */
export function cancelPlan(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, { name: cluster }, async (change) => {
    const { tx, row } = change;
    const plan = await readPlan(tx, row.id, id);
    requireState(plan, 'cancel');
    await tx.plan.update({
      where: { id },
      data: { run: 'cancelled', runNote: `Cancelled by ${actor.email}.` },
      select: { id: true },
    });
    const unfinished = await tx.operation.findMany({ where: { planId: id, finishedAt: null } });
    for (const operation of unfinished) await requestCancel(change, operation);
    await change.audit('plan.cancel', `Cancel: ${plan.title}`);
  });
}
