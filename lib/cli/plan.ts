import { expandHostNames } from '@/lib/formats/host-names';
import { invalid } from '@/lib/model/errors';
import type { Placement } from '@/lib/model/vm';
import { count, formatNumber, listNames } from '@/lib/model/words';
import type { Goal, Plan } from '@/lib/planner/plan';
import { makePlan } from '@/lib/planner/planner';
import {
  describeBlocker,
  describeReason,
  describeTrades,
  describeVerdict,
} from '@/lib/planner/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { printJson } from './io';
import { draftVm, findVm, loadState } from './offline';

interface PlanCommandOptions {
  goal: Goal['kind'];
  vm?: string[];
  flavor?: string;
  hosts?: string;
  maxMoves: number;
  aggregate?: string;
  trait?: string;
  allowCold?: boolean;
  cloudChooses?: boolean;
  seconds: number;
  json?: boolean;
}

const MEASURES: Partial<Record<Goal['kind'], string>> = {
  defragment: 'Slots',
  consolidate: 'Empty hosts',
  balance: 'Spread',
};

export async function planCommand(path: string, options: PlanCommandOptions): Promise<void> {
  const { aggregate, trait, allowCold, seconds } = options;
  if (!(seconds > 0 && seconds < Infinity)) throw invalid('--seconds must be above 0.');
  const state = loadState(path);
  const goal = goalOf(state, options);
  const plan = await makePlan(state.toSnapshot(), goal, {
    timeLimitMs: seconds * 1000,
    seed: 1,
    now: () => performance.now(),
    scope: { aggregate, trait },
    allowCold,
    cloudChoosesCells: options.cloudChooses,
  });
  if (options.json) printJson({ goal, ...plan });
  else printPlan(state, goal, plan);
}

function goalOf(state: ClusterState, options: PlanCommandOptions): Goal {
  const { goal: kind, maxMoves: maxMigrations, flavor, hosts } = options;
  if (!Number.isInteger(maxMigrations) || maxMigrations < 0)
    throw invalid('--max-moves must be a whole number.');
  switch (kind) {
    case 'make-room':
      return { kind, vmIds: vmsToStart(state, options) };
    case 'drain':
      if (!hosts) throw invalid('The goal drain needs --hosts.');
      return { kind, hosts: expandHostNames(hosts) };
    case 'defragment':
      if (!flavor) throw invalid('The goal defragment needs --flavor.');
      return { kind, flavor, maxMigrations };
    default:
      return { kind, maxMigrations };
  }
}

/** A new VM is added to `state`, on no host. */
function vmsToStart(state: ClusterState, { vm: named = [], flavor }: PlanCommandOptions): string[] {
  const vms = named.map((idOrName) => findVm(state, idOrName));
  if (flavor) {
    const added = draftVm(state, { flavor });
    state.put(added);
    vms.push(added);
  }
  const wanted =
    vms.length > 0 ? vms : [...state.vms.values()].filter((vm) => !state.heldPlacement(vm));
  if (wanted.length === 0)
    throw invalid('Every VM has a host. Give --flavor to make room for a new one.');
  return wanted.map((vm) => vm.id);
}

function describePlace({ host, cells }: Placement): string {
  return cells.length === 0 ? host : `${host} node ${cells.map(({ cell }) => cell).join('+')}`;
}

function printPlan(state: ClusterState, goal: Goal, plan: Plan): void {
  const nameOf = (id: string) => state.vm(id).name;
  const moves = plan.steps.filter((step) => step.kind === 'migrate');
  const gain =
    plan.valueBefore === undefined
      ? ''
      : ` ${MEASURES[goal.kind]}: ${formatNumber(plan.valueBefore)} before, ${formatNumber(plan.value)} after.`;
  console.log(`${count(moves.length, 'migration')}.${gain} ${describeVerdict(goal, plan)}`);

  for (const [index, step] of plan.steps.entries()) {
    const { vmId, from, to, cold, waitsFor } = step;
    const action = from
      ? `Migrate ${nameOf(vmId)}${cold ? ' cold' : ''} from ${describePlace(from)} to ${describePlace(to)}.`
      : `Start ${nameOf(vmId)} on ${describePlace(to)}.`;
    const waits =
      waitsFor.length > 0 && `After ${listNames(waitsFor.map((earlier) => String(earlier + 1)))}.`;
    const sentences = [action, describeReason(step.reason, nameOf), describeTrades(step), waits];
    console.log(`${String(index + 1).padStart(4)}. ${sentences.filter(Boolean).join(' ')}`);
  }
  for (const blocker of plan.blockers) {
    console.log(
      `In the way: ${nameOf(blocker.vmId)} on ${blocker.host}. ${describeBlocker(blocker)}`,
    );
  }
  if (plan.unavailableHosts.length > 0) {
    console.log(`There is room on hosts that take no VMs: ${listNames(plan.unavailableHosts)}.`);
  }
}
