import { z } from 'zod';
import { groupBy, ownValue, sum } from '@/lib/model/collections';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { describeUnmodelled, unmodelledForVms } from '@/lib/scheduler/unmodelled';
import type { Action } from '../plan';
import { estimateSeconds } from '../run/traffic';
import type { RollingBlocker, RollingProgress, Wave } from './plan';
import { planRolling } from './planner';
import { goalOf, type RunTerms } from './request';
import {
  describeRolling,
  describeRollingBlocker,
  describeUncovered,
  LEFT_OUT_WORDS,
} from './words';

/** What the console keeps of a rolling plan. Its steps are planned again for each wave. */
export const outlineSchema = z.object({
  answer: z.string(),
  waves: z.array(
    z.object({
      hosts: z.array(z.string()),
      moves: z.int(),
      coldMoves: z.int(),
      stops: z.array(z.string()),
      seconds: z.number(),
    }),
  ),
  leftOut: z.array(z.object({ host: z.string(), why: z.string() })),
  blockers: z.array(
    z.object({
      vmId: z.string(),
      vmName: z.string(),
      host: z.string(),
      why: z.string(),
      isRunning: z.boolean(),
      canMoveCold: z.boolean(),
      canStay: z.boolean(),
    }),
  ),
  uncoveredVmIds: z.array(z.string()),
  /** Of the cluster, when it was planned for review. */
  revision: z.int().optional(),
});
export type Outline = z.output<typeof outlineSchema>;

export interface OutlineBrief extends RollingProgress {
  terms: RunTerms;
  /** The hosts to plan for. */
  hosts: string[];
  cloudChoosesCells: boolean;
  avoidHosts: string[];
  /** The VMs whose migrations keep failing, with the last error of each. */
  failing: Record<string, string>;
  pace: { fixedSeconds: number; mibPerSecond: number };
}

export interface Outlined {
  outline: Outline;
  /** Null if no host can be emptied. */
  firstWave: Wave | null;
}

export function outlineRolling(
  state: ClusterState,
  brief: OutlineBrief,
  now: () => number,
): Outlined {
  const { terms, hosts, failing, pace: _pace, ...options } = brief;
  const plan = planRolling(state, goalOf(terms, hosts), {
    ...options,
    leaveAlone: Object.keys(failing),
    timeLimitMs: 1000 * terms.seconds,
    seed: 1,
    now,
  });
  const moved = plan.waves.flatMap(({ steps }) => steps.map(({ vmId }) => state.vm(vmId)));
  const sentences = [
    describeRolling(plan),
    describeUncovered(plan),
    describeUnmodelled(unmodelledForVms(state, moved), 'a step'),
  ];
  const outline: Outline = {
    answer: sentences.filter(Boolean).join(' '),
    waves: plan.waves.map((wave) => ({
      hosts: wave.hosts,
      moves: wave.steps.length,
      coldMoves: wave.steps.filter(({ cold }) => cold).length,
      stops: wave.stopVmIds.map((id) => state.vm(id).name),
      seconds: secondsOf(state, wave, brief),
    })),
    leftOut: plan.leftOut.map(({ host, why }) => ({ host, why: LEFT_OUT_WORDS[why] })),
    blockers: plan.blockers.map((blocker) =>
      showBlocker(state, blocker, ownValue(failing, blocker.vmId)),
    ),
    uncoveredVmIds: plan.uncoveredVmIds,
  };
  return { outline, firstWave: plan.waves[0] ?? null };
}

function secondsOf(state: ClusterState, wave: Wave, { terms, pace }: OutlineBrief): number {
  const secondsFor = ({ vmId }: Action) =>
    pace.fixedSeconds + state.vm(vmId).flavor.memoryMiB / pace.mibPerSecond;
  const steps = wave.steps.map((step) => ({ ...step, waitsFor: [] }));
  const byProject = groupBy(steps, ({ vmId }) => state.vm(vmId).project).values();
  const slowestProject =
    Math.max(0, ...Array.from(byProject, (own) => sum(own, secondsFor))) /
    (terms.maxMovesPerProject ?? Infinity);
  const emptying = Math.max(
    estimateSeconds(steps, state.settings.planning, secondsFor),
    slowestProject,
  );
  return emptying + 60 * terms.hostMinutes;
}

function showBlocker(
  state: ClusterState,
  blocker: RollingBlocker,
  failure: string | undefined,
): Outline['blockers'][number] {
  const { vmId, host, why, coldHost } = blocker;
  const { name, state: power, claim, cloudState } = state.vm(vmId);
  const hasFailed = why === 'left-alone' && failure !== undefined;
  return {
    vmId,
    vmName: name,
    host,
    why: hasFailed ? `Its migrations keep failing. ${failure}` : describeRollingBlocker(blocker),
    isRunning: power === 'running',
    canMoveCold: coldHost !== undefined || hasFailed,
    canStay: !claim && !cloudState,
  };
}
