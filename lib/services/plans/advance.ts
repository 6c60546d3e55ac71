import { itemAt } from '@/lib/model/collections';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import type { Step } from '@/lib/planner/plan';
import type { Recheck } from '@/lib/planner/run/recheck';
import { asMovedBy, cellsOf, rehearse } from '@/lib/planner/run/rehearse';
import type { StepStatus } from '@/lib/planner/run/steps';
import { firstThatWorks } from '@/lib/planner/run/traffic';
import { runtime } from '@/lib/platform/runtime';
import { checkAlertsSoon } from '../alerts/wake';
import type { ClusterChange } from '../store/cluster-change';
import { beginMove } from '../vms/move';
import { beginGroupMove } from '../vms/move-group';
import { beginRepin } from '../vms/repin';
import { whyUnapproved } from './approval';
import { endIfOver, stopRun } from './end';
import { recheckPlan, termsOf, whyCloudRefuses } from './hindrance';
import { AUTOMATIC_MODE_ENDED, mayStillAct } from './holds';
import { type PlanInCluster, readTogether, withPlan } from './in-cluster';
import { findPlans, isSolved, type SolvedPlan } from './stored';
import { hostsToSwitch, switchHost } from './switch-hosts';
import { UNENDED } from './wake';

/**
 * Takes a cluster's plans as far as they can go now. It runs whenever an operation ends, and all
 * that it knows is in the database, so it may be repeated, overlap or die at any point.
 */
export async function advancePlans(clusterId: string): Promise<void> {
  const plans = await findPlans(runtime().db, { clusterId, ...UNENDED });
  for (const plan of plans.filter(isSolved).reverse()) {
    try {
      if (plan.run === 'running') await carryOn(plan);
    } catch (error) {
      if (!isHeadroomError(error)) throw error;
      const why = [error.message, ...error.details].join(' ');
      await withPlan(plan, (change, fresh) => halt(change, fresh, 'failed', why));
    }
    await endIfOver(plan);
  }
}

/** A plan with its recheck, which was made without the cluster's lock. */
interface Checked extends PlanInCluster {
  checked: Recheck;
}

/** Null once the plan is no longer running. */
async function readRunning({ clusterId, id }: SolvedPlan): Promise<Checked | null> {
  const seen = await readTogether(clusterId, id);
  if (seen?.plan.run !== 'running') return null;
  return { ...seen, checked: recheckPlan(seen.cluster.state, seen.plan) };
}

async function carryOn(plan: SolvedPlan): Promise<void> {
  const switched = new Set<string>();
  // Read anew for each host: switching one may take a minute, in which the plan may be stopped.
  for (let seen = await readRunning(plan); seen; seen = await readRunning(plan)) {
    const { state } = seen.cluster;
    const host = hostsToSwitch(state, seen.plan, seen.checked).find((name) => !switched.has(name));
    if (host === undefined) return sendSteps(seen);
    if (!mayStillAct(state, seen.plan.runBy)) return withPlan(plan, callOff);
    const { requiresApproval } = seen.cluster.row;
    if (requiresApproval && (await withPlan(seen.plan, pauseIfUnapproved))) return;
    switched.add(host);
    await switchHost(seen.plan, host);
  }
}

async function halt(
  change: ClusterChange,
  plan: SolvedPlan,
  run: 'failed' | 'cancelled',
  why: string,
): Promise<void> {
  await stopRun(change, plan, run, why);
  await change.audit(`plan.${run}`, `${plan.title}: ${why}`);
}

/** Tells whether it has. */
async function pauseIfUnapproved(change: ClusterChange, plan: SolvedPlan): Promise<boolean> {
  const { tx, row } = change;
  const why = await whyUnapproved(tx, change, plan);
  if (!why) return false;
  const runNote = `Paused. ${why}`;
  await tx.plan.updateMany({ where: { id: plan.id }, data: { run: 'paused', runNote } });
  await change.audit('plan.pause', `${plan.title}: ${runNote}`);
  await checkAlertsSoon(tx, row.id);
  return true;
}

function callOff(change: ClusterChange, plan: SolvedPlan): Promise<void> {
  return halt(change, plan, 'cancelled', AUTOMATIC_MODE_ENDED);
}

async function sendSteps(seen: Checked): Promise<void> {
  let { checked } = seen;
  let { revision } = seen.cluster.row;

  /** Tells whether it sent one. */
  async function sendNext(change: ClusterChange, plan: SolvedPlan): Promise<boolean> {
    // A recheck holds until someone else changes the cluster: it has counted on our own steps.
    if (change.row.revision !== revision + 1) checked = recheckPlan(change.state, plan);
    revision = change.row.revision;
    const index = await chooseStep(change, plan, checked.statuses);
    if (index === undefined) return false;
    if (!mayStillAct(change.state, plan.runBy)) {
      await callOff(change, plan);
      return false;
    }
    if (await pauseIfUnapproved(change, plan)) return false;
    const refusal = await whyCloudRefuses(change.tx, change, plan);
    if (refusal) throw conflict(refusal);
    await sendStep(change, plan, index);
    checked = { ...checked, statuses: checked.statuses.with(index, 'under-way') };
    return true;
  }

  while (checked.statuses.includes('ready') && (await withPlan(seen.plan, sendNext)));
}

/** The recheck takes the moves in flight for done, so a step may still have to wait for one. */
async function chooseStep(
  change: ClusterChange,
  plan: SolvedPlan,
  rechecked: StepStatus[],
): Promise<number | undefined> {
  const inFlight = await hostsInFlight(change);
  return firstThatWorks(change.state, plan.result.steps, rechecked, inFlight, termsOf(plan));
}

export async function hostsInFlight({
  tx,
  row,
}: Pick<ClusterChange, 'tx' | 'row'>): Promise<string[][]> {
  const operations = await tx.operation.findMany({
    where: {
      clusterId: row.id,
      finishedAt: null,
      kind: { in: ['start', 'migrate', 'evacuate', 'resize'] },
    },
    select: { kind: true, sourceHost: true, targetHost: true },
  });
  return operations.map(({ kind, sourceHost, targetHost }) =>
    [...new Set([kind === 'evacuate' ? null : sourceHost, targetHost])].filter(
      (host) => host !== null,
    ),
  );
}

export async function sendStep(
  change: ClusterChange,
  plan: SolvedPlan,
  index: number,
): Promise<string> {
  const step = itemAt(plan.result.steps, index);
  const mark = { planId: plan.id, planStep: index };
  const { steps } = plan.result;
  const groupOf = ({ vmId, withGroup }: Step) => withGroup && change.state.vms.get(vmId)?.group;
  const group = groupOf(step);
  const together = group
    ? steps.flatMap((each, at) => (groupOf(each) === group ? at : []))
    : [index];
  // A constraint allows a step one operation, so a failed try gives up its place.
  await change.tx.operation.updateMany({
    where: { planId: plan.id, planStep: { in: together }, state: { in: ['failed', 'cancelled'] } },
    data: { planStep: null },
  });
  if (plan.readAfter !== null)
    await change.tx.plan.updateMany({ where: { id: plan.id }, data: { readAfter: null } });
  if (group) {
    const markOf = ({ id }: Vm) => ({
      planId: plan.id,
      planStep: together.find((at) => steps[at]?.vmId === id),
    });
    return beginGroupMove(change, change.state.vm(step.vmId), step.to.host, markOf);
  }
  if (step.kind === 'repin') {
    const to = rehearse(change.state, step, termsOf(plan));
    if (typeof to === 'string') throw conflict(to);
    return beginRepin(change, change.state.vm(step.vmId), to, mark);
  }
  const move = {
    from: step.from?.host ?? null,
    to: step.to.host,
    cells: cellsOf(step, plan.request.cloudChoosesCells),
  };
  return beginMove(change, step.kind, asMovedBy(step, change.state.vm(step.vmId)), move, mark);
}
