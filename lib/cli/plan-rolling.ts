import { resolveHostNames } from '@/lib/formats/host-names';
import { invalid, parseInput } from '@/lib/model/errors';
import { count, listNames } from '@/lib/model/words';
import type { PlanOptions } from '@/lib/planner/plan';
import { type RollingGoal, type RollingPlan, rollingGoalSchema } from '@/lib/planner/rolling/plan';
import { planRolling } from '@/lib/planner/rolling/planner';
import {
  describeRolling,
  describeRollingBlocker,
  describeUncovered,
  LEFT_OUT_WORDS,
} from '@/lib/planner/rolling/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { describeUnmodelled, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import { printJson } from './io';
import { findVm } from './offline';

export interface RollingCommandOptions {
  hosts?: string;
  maxHostsOut?: number;
  maxHostsOutPerZone?: number;
  /** False for `--no-reserve`. */
  reserve?: number | false;
  cold?: string[];
  stop?: string[];
  json?: boolean;
}

/** Prints the waves, and tells whether every host is in one. */
export function printRolling(
  state: ClusterState,
  asked: RollingCommandOptions,
  options: PlanOptions,
): boolean {
  const goal = goalOf(state, asked);
  const plan = planRolling(state, goal, options);
  const moved = plan.waves.flatMap(({ steps }) => steps.map(({ vmId }) => state.vm(vmId)));
  const unmodelled = unmodelledForVms(state, moved);
  if (asked.json) printJson({ goal: { kind: 'rolling', ...goal }, ...plan, unmodelled });
  else console.log(reportOf(state, plan, unmodelled));
  return plan.leftOut.length === 0;
}

function goalOf(state: ClusterState, asked: RollingCommandOptions): RollingGoal {
  const { hosts, maxHostsOut, maxHostsOutPerZone, reserve, cold = [], stop = [] } = asked;
  if (!hosts) throw invalid('The goal rolling needs --hosts.');
  if (typeof reserve === 'number') throw invalid('The goal rolling takes no --reserve.');
  const { shape } = rollingGoalSchema;
  const idOf = (idOrName: string) => findVm(state, idOrName).id;
  return {
    hosts: resolveHostNames(hosts, state.catalog),
    maxHostsOut: parseInput(shape.maxHostsOut, maxHostsOut, '--max-hosts-out'),
    maxHostsOutPerZone: parseInput(
      shape.maxHostsOutPerZone,
      maxHostsOutPerZone,
      '--max-hosts-out-per-zone',
    ),
    failureReserve: reserve !== false,
    coldVmIds: cold.map(idOf),
    stopVmIds: stop.map(idOf),
  };
}

function reportOf(state: ClusterState, plan: RollingPlan, unmodelled: string[]): string {
  const nameOf = (id: string) => state.vm(id).name;
  const summary = [
    describeRolling(plan),
    describeUncovered(plan),
    describeUnmodelled(unmodelled, 'a step'),
  ];
  const waves = plan.waves.map(({ hosts, steps, stopVmIds }, index) => {
    const stops = stopVmIds.length > 0 ? `, stops ${listNames(stopVmIds.map(nameOf))}` : '';
    return `Wave ${index + 1}: ${listNames(hosts, Infinity)} (${count(steps.length, 'move')}${stops})`;
  });
  const obstacles = plan.leftOut.flatMap(({ host, why }) => [
    `Left out: ${host}. ${LEFT_OUT_WORDS[why]}`,
    ...plan.blockers
      .filter((blocker) => blocker.host === host)
      .map((blocker) => `  ${nameOf(blocker.vmId)}: ${describeRollingBlocker(blocker)}`),
  ]);
  const hint =
    plan.blockers.length > 0
      ? ['Name such a VM with --cold to move it cold, or with --stop to stop it for its turn.']
      : [];
  const paragraphs = [
    summary.filter(Boolean).join(' '),
    waves.join('\n'),
    [...obstacles, ...hint].join('\n'),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}
