import { resolveHostNames } from '@/lib/formats/host-names';
import { invalid } from '@/lib/model/errors';
import { formatNumber } from '@/lib/model/words';
import type { BalanceMeasure, Goal, PlanOptions, PlanProgress } from '@/lib/planner/plan';
import { planOn } from '@/lib/planner/planner';
import { MEASURES, reportOf } from '@/lib/planner/review/plan-text';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { scriptFor } from '@/lib/services/plans/script';
import { EXIT } from './exit-codes';
import { printJson } from './io';
import { draftVm, findVm, loadState } from './offline';
import { printRolling, type RollingCommandOptions } from './plan-rolling';
import { statusLine } from './status-line';

type CommandGoal = Exclude<Goal['kind'], 'hold-room' | 'evacuate'> | 'rolling';

interface PlanCommandOptions extends RollingCommandOptions {
  goal: CommandGoal;
  vm?: string[];
  flavor?: string;

  maxMoves: number;

  measure?: BalanceMeasure;
  aggregate?: string;
  trait?: string;
  leaveAlone?: string[];
  avoid?: string;
  allowCold?: boolean;
  cloudChooses?: boolean;
  seconds: number;
  seed: number;
  workLimit?: number;
  strict?: boolean;

  script?: boolean;
}

const IN_ONE_GO: CommandGoal[] = ['make-room', 'drain', 'defragment', 'consolidate', 'balance'];

/** An option that the goal would ignore is refused: whoever gave it expects another plan. */
const GOALS_BY_OPTION: [keyof PlanCommandOptions, CommandGoal[]][] = [
  ['vm', ['make-room']],
  ['flavor', ['make-room', 'defragment', 'consolidate']],
  ['hosts', ['drain', 'rolling']],
  ['reserve', ['consolidate', 'rolling']],
  ['maxHostsOut', ['rolling']],
  ['maxHostsOutPerZone', ['rolling']],
  ['cold', ['rolling']],
  ['stop', ['rolling']],
  ['measure', ['balance']],
  ['script', IN_ONE_GO],
  ['aggregate', IN_ONE_GO],
  ['trait', IN_ONE_GO],
];

export async function planCommand(path: string, options: PlanCommandOptions): Promise<void> {
  const state = loadState(path);
  if (options.script && !state.platform.runsNova) {
    throw invalid(`--script writes openstack commands, and ${path} is not an OpenStack cluster.`);
  }
  if (options.script && options.cloudChooses === false) {
    throw invalid('--script cannot go with --no-cloud-chooses: Nova chooses the NUMA nodes.');
  }
  refuseUnusedOptions(options);
  if (options.goal === 'rolling') {
    const isComplete = printRolling(state, options, planOptionsOf(state, options));
    if (options.strict && !isComplete) process.exitCode = EXIT.noAnswer;
    return;
  }
  const goal = goalOf(state, options.goal, options);
  const progress = progressLine(goal, process.stderr);
  const plan = await planOn(state, goal, {
    ...planOptionsOf(state, options),
    onProgress: progress.show,
  }).finally(progress.clear);

  const vms = plan.steps.map(({ vmId }) => state.vm(vmId));
  if (options.json) printJson({ goal, ...plan, unmodelled: unmodelledForVms(state, vms) });
  else console.log(options.script ? scriptFor(state, goal, plan) : reportOf(state, goal, plan));
  const isFound = plan.verdict === 'optimal' || plan.verdict === 'feasible';
  if (options.strict && !isFound) process.exitCode = EXIT.noAnswer;
}

function planOptionsOf(state: ClusterState, options: PlanCommandOptions): PlanOptions {
  const { aggregate, trait, allowCold, seconds, workLimit, avoid } = options;
  if (!(seconds > 0 && seconds < Infinity)) throw invalid('--seconds must be above 0.');
  return {
    timeLimitMs: seconds * 1000,
    seed: wholeNumber(options.seed, '--seed'),
    workLimit: workLimit && wholeNumber(workLimit, '--work-limit'),
    now: () => performance.now(),
    scope: { aggregate, trait },
    leaveAlone: options.leaveAlone?.map((idOrName) => findVm(state, idOrName).id),
    avoidHosts: avoid
      ? resolveHostNames(avoid, state.catalog).map((name) => state.host(name).name)
      : [],
    allowCold,
    cloudChoosesCells: options.cloudChooses,
  };
}

function refuseUnusedOptions(options: PlanCommandOptions): void {
  const refused = GOALS_BY_OPTION.find(
    ([option, goals]) => options[option] !== undefined && !goals.includes(options.goal),
  )?.[0];

  if (!refused) return;
  const flag = refused.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  throw invalid(
    `The goal ${options.goal} takes no --${options[refused] === false ? 'no-' : ''}${flag}.`,
  );
}

function goalOf(
  state: ClusterState,
  kind: Exclude<CommandGoal, 'rolling'>,
  options: PlanCommandOptions,
): Goal {
  const { flavor, hosts, reserve, measure } = options;
  const maxMigrations = wholeNumber(options.maxMoves, '--max-moves');
  switch (kind) {
    case 'make-room':
      return { kind, vmIds: vmsToStart(state, options) };
    case 'drain':
      if (!hosts) throw invalid('The goal drain needs --hosts.');
      return { kind, hosts: resolveHostNames(hosts, state.catalog) };
    case 'defragment':
      if (!flavor) throw invalid('The goal defragment needs --flavor.');
      return { kind, flavor, maxMigrations };
    case 'consolidate':
      if (reserve === false && flavor) throw invalid('--no-reserve takes no --flavor.');
      if (reserve === false) return { kind, maxMigrations, failureReserve: false };
      if (reserve === undefined && !flavor) return { kind, maxMigrations };
      if (reserve === undefined || !flavor)
        throw invalid('A reserve needs both --reserve and --flavor.');
      return { kind, maxMigrations, reserve: { flavor, count: wholeNumber(reserve, '--reserve') } };
    case 'balance':
      return { kind, maxMigrations, measure };
  }
}

function wholeNumber(value: number, option: string): number {
  if (Number.isSafeInteger(value) && value >= 0) return value;
  throw invalid(`${option} must be a whole number.`);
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
    vms.length > 0
      ? vms
      : [...state.vms.values()].filter((vm) => !state.roomOf(vm) && !vm.cloudState);
  if (wanted.length === 0)
    throw invalid('Every VM has a host. Give --flavor to make room for a new one.');
  return wanted.map((vm) => vm.id);
}

export function progressLine(goal: Goal, stream: Pick<NodeJS.WriteStream, 'isTTY' | 'write'>) {
  const rewrite = statusLine(stream);
  return {
    show({ value, bound }: PlanProgress): void {
      const best =
        value === null ? 'No plan yet' : `${MEASURES[goal.kind]}: ${formatNumber(value)}`;
      const limit = bound === null ? '' : ` (bound: ${formatNumber(bound)})`;
      rewrite(`Planning. ${best}${limit}`);
    },
    clear: () => rewrite(''),
  };
}
