import { roomByFlavor, worstHitFlavor } from '@/lib/capacity/fragmentation';
import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Goal, Step } from '../plan';
import { type PlanRequest, planRequestSchema } from './request';
import { type ReviewedPlan, solveRequest, withReview } from './reviewed-plan';

/** The two plans that a cluster keeps: for VMs that wait to start, and for its policy's goal. */
const STANDING_KINDS = ['starts', 'goal'] as const;
export type StandingKind = (typeof STANDING_KINDS)[number];
export type StandingPlans = Record<StandingKind, ReviewedPlan | null>;

export interface StandingBrief extends Pick<PlanRequest, 'avoidHosts' | 'cloudChoosesCells'> {
  /** The longest waiting first. */
  waitingVmIds: string[];
  /** The goal's plan leaves these alone. */
  coolingVmIds: string[];
  previousSteps: Partial<Record<StandingKind, Step[]>>;
}

const HOSTS_PER_SECOND = 400;
const SEARCH_SECONDS = { least: 5, most: 25 };

export async function recommend(
  snapshot: Snapshot,
  brief: StandingBrief,
  now: () => number,
): Promise<StandingPlans> {
  const state = new ClusterState(snapshot);
  const { waitingVmIds, coolingVmIds, previousSteps, ...options } = brief;
  const wanted = state.hosts.length / HOSTS_PER_SECOND;
  const seconds = Math.min(Math.max(wanted, SEARCH_SECONDS.least), SEARCH_SECONDS.most);

  async function plan(kind: StandingKind, asked: Partial<PlanRequest>): Promise<ReviewedPlan> {
    const request = planRequestSchema.parse({ ...options, seconds, ...asked });
    const result = await solveRequest(state, request, { now, resumeFrom: previousSteps[kind] });
    return withReview(state, request, result);
  }

  /** One VM that can never start must not hold up the others. */
  async function planStarts(): Promise<ReviewedPlan | null> {
    if (waitingVmIds.length === 0) return null;
    const forAll = await plan('starts', { goal: { kind: 'make-room', vmIds: waitingVmIds } });
    if (forAll.result.steps.length > 0 || waitingVmIds.length === 1) return forAll;

    const deadline = now() + 1000 * seconds;
    let best = forAll;
    let served: string[] = [];
    for (const id of waitingVmIds) {
      if (now() > deadline) break;
      const goal: Goal = { kind: 'make-room', vmIds: [...served, id] };
      const tried = await plan('starts', { goal, seconds: seconds / 4 });
      if (tried.result.steps.length === 0) continue;
      best = tried;
      served = goal.vmIds;
    }
    return best;
  }

  const goal = standingGoal(state);
  return {
    starts: await planStarts(),
    goal: goal && (await plan('goal', { goal, leaveAlone: coolingVmIds })),
  };
}

/** The goal that a cluster's policy and settings ask for. Null when they ask for nothing. */
function standingGoal(state: ClusterState): Goal | null {
  const { maxMigrations, flavor, reserve } = state.settings.planning;
  switch (state.policy.goal) {
    case 'none':
      return null;
    case 'balance':
      return { kind: 'balance', maxMigrations };
    case 'consolidate':
      return { kind: 'consolidate', maxMigrations, ...(reserve && { reserve }) };
    case 'defragment': {
      const name = flavor ?? worstHitFlavor(roomByFlavor(state))?.name;
      return name === undefined ? null : { kind: 'defragment', flavor: name, maxMigrations };
    }
  }
}
