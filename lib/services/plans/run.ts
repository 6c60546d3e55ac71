import { conflict, notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { hostsToClose, hostsToPowerOff } from '@/lib/planner/run/host-changes';
import { describeObstacle, type Recheck } from '@/lib/planner/run/recheck';
import { whyStepWaits } from '@/lib/planner/run/steps';
import { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { isHeadroomItself, SYSTEM } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { requireApproved } from '../approvals/bounded';
import { requestCancel } from '../operations/cancel';
import { setHostStatus } from '../operations/host-status';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { sendStep } from './advance';
import { undertakingOf } from './approval';
import { stopRun } from './end';
import { findHindrance, recheckPlan } from './hindrance';
import { readPlan, readSolvedPlan, requireState, type SolvedPlan, type StoredPlan } from './stored';

/** A run that goes on has no ending yet. */
const REOPENED = {
  listed: true,
  runNote: null,
  ending: Prisma.DbNull,
  isEndingDue: false,
  readAfter: null,
};

/** Rechecks the plan against the cluster as it is now, and sends one step of it. */
export async function runStep(
  actor: Actor,
  cluster: string,
  id: string,
  index: number,
): Promise<string> {
  const key = { name: cluster };
  const toClose = await changeCluster(actor, 'operate', key, async (change) => {
    const { request } = await admitStep(change, id, index);
    return hostsToClose(change.state, request);
  });
  // The plan's approval covers this.
  for (const host of toClose)
    await setHostStatus({ ...actor, id: SYSTEM.id }, key, host, 'maintenance');

  return changeCluster(actor, 'operate', key, async (change) => {
    const plan = await admitStep(change, id, index);
    await change.tx.plan.update({
      where: { id },
      data: { run: plan.run === 'paused' ? 'paused' : 'stepping', ...REOPENED },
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
  const checked = recheckPlan(change.state, plan);
  await refuseIfHindered(change, plan, checked);
  const obstacle = checked.obstacles.find((each) => each.index === index);
  const reason = obstacle
    ? describeObstacle(obstacle)
    : whyStepWaits(step, index, checked.statuses);
  if (reason) throw conflict(reason);
  await requireApproved(change, undertakingOf(plan));
  return plan;
}

/** Run all, or Resume. Steps that have failed are tried again. */
export function runAll(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) =>
    beginRun(change, await readSolvedPlan(change.tx, change.row.id, id)),
  );
}

export async function beginRun(change: ClusterChange, plan: SolvedPlan): Promise<void> {
  const { tx, row, state, actor } = change;
  const { id, request, result } = plan;
  requireState(plan, 'run');
  const checked = recheckPlan(state, plan);
  await refuseIfHindered(change, plan, checked);
  const hosts = [
    ...hostsToClose(state, request),
    ...hostsToPowerOff(state, request, result, checked.statuses),
  ];
  const hasSteps = plan.run !== 'done' && plan.statuses.some((status) => status !== 'done');
  // One that was paused while its ending was being read has that left to do.
  if (!hasSteps && hosts.length === 0 && plan.run !== 'paused')
    throw conflict('The plan has nothing left to do.');
  // Automatic mode has an approval of its own.
  if (!isHeadroomItself(actor)) await requireApproved(change, undertakingOf(plan));

  await tx.operation.updateMany({
    where: { planId: id, state: { in: ['failed', 'cancelled'] } },
    data: { planStep: null },
  });
  await tx.plan.update({
    where: { id },
    data: { run: 'running', runBy: actor.email, standbyTries: [], ...REOPENED },
    select: { id: true },
  });
  await change.audit('plan.run', `${plan.run === 'new' ? 'Run all' : 'Resume'}: ${plan.title}`);
  await runtime().jobs.enqueue(tx, 'advance-plans', { clusterId: row.id });
  if (plan.run !== 'new') await checkAlertsSoon(tx, row.id);
}

async function refuseIfHindered(
  change: ClusterChange,
  plan: SolvedPlan,
  checked: Recheck,
): Promise<void> {
  const hindrance = await findHindrance(change.tx, change, plan, checked);
  if (hindrance) throw conflict(`Nothing was sent. ${hindrance.why}`);
}

/** Sends no more steps. Those under way go on. */
export function pausePlan(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const plan = await readPlan(change.tx, change.row.id, id);
    requireState(plan, 'pause');
    await change.tx.plan.update({ where: { id }, data: { run: 'paused' }, select: { id: true } });
    await change.audit('plan.pause', `Pause: ${plan.title}`);
  });
}

/** Sends no more steps, and asks the cloud to abort the migrations under way. */
export function cancelPlan(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const plan = await readPlan(change.tx, change.row.id, id);
    requireState(plan, 'cancel');
    await abortRun(change, plan, `Cancelled by ${actor.email}.`);
    await change.audit('plan.cancel', `Cancel: ${plan.title}`);
  });
}

export async function abortRun(
  change: ClusterChange,
  plan: StoredPlan,
  why: string,
): Promise<void> {
  await stopRun(change, plan, 'cancelled', why);
  const unfinished = await change.tx.operation.findMany({
    where: { planId: plan.id, finishedAt: null },
  });
  for (const operation of unfinished) await requestCancel(change, operation);
}
