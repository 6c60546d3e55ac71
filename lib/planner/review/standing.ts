import { flavorsRunningOut } from '@/lib/capacity/running-out';
import { itemAt } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { Goal, Plan, Step } from '../plan';
import { firstOverloaded } from './overload';
import { type PlanRequest, planRequestSchema } from './request';
import { type ReviewedPlan, solveRequest, withReview } from './reviewed-plan';

/** The two plans that a cluster keeps: for VMs that wait to start, and for its policy's goal. */
export type StandingKind = 'starts' | 'goal';

export interface StandingPlans extends Record<StandingKind, ReviewedPlan | null> {
  /** Why the goal's plan serves the flavor that it does, or why there is none. */
  reason: string | null;
}

export interface StandingBrief extends Pick<PlanRequest, 'avoidHosts' | 'cloudChoosesCells'> {
  /** The longest waiting first. */
  waitingVmIds: string[];
  /** Both plans leave these alone. */
  heldVmIds: string[];
  /** The goal's plan leaves these alone, and these hosts on. */
  coolingVmIds: string[];
  coolingHosts: string[];
  /** The flavor classes that are forecast to be full soon. */
  fillingFlavors: string[];
  previousSteps: Partial<Record<StandingKind, Step[]>>;
}

type GoalAnswer = Omit<StandingPlans, 'starts'>;
type LimitedGoal = Extract<Goal, { maxMigrations: number }>;

const HOSTS_PER_SECOND = 400;
const SEARCH_SECONDS = { least: 5, most: 25 };
const MOST_FLAVORS_TRIED = 3;
const MOST_SHORTENINGS = 2;

export async function recommend(
  snapshot: Snapshot,
  brief: StandingBrief,
  now: () => number,
): Promise<StandingPlans> {
  const search = new StandingSearch(new ClusterState(snapshot), brief, now);
  return { starts: await search.planStarts(), ...(await search.planGoal()) };
}

class StandingSearch {
  private readonly seconds: number;

  constructor(
    private readonly state: ClusterState,
    private readonly brief: StandingBrief,
    private readonly now: () => number,
  ) {
    const wanted = state.hosts.length / HOSTS_PER_SECOND;
    this.seconds = Math.min(Math.max(wanted, SEARCH_SECONDS.least), SEARCH_SECONDS.most);
  }

  /** One VM that can never start must not hold up the others. */
  async planStarts(): Promise<ReviewedPlan | null> {
    const { seconds, now } = this;
    const { waitingVmIds } = this.brief;
    if (waitingVmIds.length === 0) return null;
    const forAll = await this.plan('starts', { goal: { kind: 'make-room', vmIds: waitingVmIds } });
    if (forAll.result.steps.length > 0 || waitingVmIds.length === 1) return forAll;

    const deadline = now() + 1000 * seconds;
    let best = forAll;
    let served: string[] = [];
    for (const id of waitingVmIds) {
      if (now() > deadline) break;
      const goal: Goal = { kind: 'make-room', vmIds: [...served, id] };
      const tried = await this.plan('starts', { goal, seconds: seconds / 4 });
      if (tried.result.steps.length === 0) continue;
      best = tried;
      served = goal.vmIds;
    }
    return best;
  }

  async planGoal(): Promise<GoalAnswer> {
    const { policy, settings, flavors } = this.state;
    const { maxMigrations, flavor, reserve } = settings.planning;
    switch (policy.goal) {
      case 'none':
        return { goal: null, reason: null };
      case 'balance':
        return this.planWithin({ kind: 'balance', maxMigrations });
      case 'consolidate':
        if (reserve && !flavors.has(reserve.flavor)) return withoutFlavor(reserve.flavor);
        return this.planWithin({ kind: 'consolidate', maxMigrations, ...(reserve && { reserve }) });
      case 'defragment':
        if (flavor === null) return this.serveWhatRunsOut(maxMigrations);
        if (!flavors.has(flavor) || flavors.get(flavor)?.retired) return withoutFlavor(flavor);
        return this.planWithin({ kind: 'defragment', flavor, maxMigrations });
    }
  }

  /** The first flavor that a plan can help. Failing that, the answer for the one most in need. */
  private async serveWhatRunsOut(maxMigrations: number): Promise<GoalAnswer> {
    const needs = flavorsRunningOut(this.state, this.brief.fillingFlavors);
    const tried = needs.slice(0, MOST_FLAVORS_TRIED);
    if (tried.length === 0) {
      const reason =
        'Nothing is worth moving: scattered room leaves no flavor short of slots, now or soon.';
      return { goal: null, reason };
    }
    const answers: GoalAnswer[] = [];
    for (const { flavor, why } of tried) {
      const wanted = { kind: 'defragment', flavor, maxMigrations } as const;
      const { goal, reason } = await this.planWithin(wanted, this.seconds / tried.length);
      answers.push({ goal, reason: reason ? `${why} ${reason}` : why });
      if (goal?.result.steps.length) return itemAt(answers, answers.length - 1);
    }
    return itemAt(answers, 0);
  }

  /** A plan that would overload a host halfway is made again with fewer moves. */
  private async planWithin(
    goal: LimitedGoal,
    seconds = this.seconds,
    shortenings = 0,
  ): Promise<GoalAnswer> {
    const plan = await this.plan('goal', { goal, seconds });
    const { steps } = plan.result;
    const index = firstOverloaded(this.state, steps);
    if (index === undefined) return { goal: plan, reason: null };

    if (shortenings < MOST_SHORTENINGS) {
      const fewer = { ...goal, maxMigrations: index };
      const shorter = await this.planWithin(fewer, seconds / 2, shortenings + 1);
      if (shorter.goal?.result.steps.length) return shorter;
    }
    const reason = `The moves that were found would overload ${itemAt(steps, index).to.host}, so none is recommended.`;
    return { goal: null, reason };
  }

  private async plan(
    kind: StandingKind,
    asked: Pick<PlanRequest, 'goal'> & Partial<PlanRequest>,
  ): Promise<ReviewedPlan> {
    const { state, brief, seconds, now } = this;
    const { avoidHosts, cloudChoosesCells, heldVmIds, coolingVmIds, coolingHosts } = brief;
    const keptOn = asked.goal.kind === 'consolidate' ? coolingHosts : [];
    const theirVmIds = keptOn.flatMap((name) => state.findHost(name)?.vmIds ?? []);
    const resting = kind === 'goal' ? [...coolingVmIds, ...theirVmIds] : [];
    const leaveAlone = [...new Set([...heldVmIds, ...resting])];
    const options = { avoidHosts, seconds, leaveAlone };
    const request = { ...planRequestSchema.parse({ ...options, ...asked }), cloudChoosesCells };

    const hooks = { now, resumeFrom: brief.previousSteps[kind] };
    const result =
      keptOn.length === 0
        ? await solveRequest(state, request, hooks)
        : withoutProof(await solveRequest(setAside(state, keptOn), request, hooks));
    return withReview(state, request, result);
  }
}

function withoutFlavor(name: string): GoalAnswer {
  const reason = `Flavor ${name} has been deleted or retired, so nothing is recommended. Choose another in Planning settings.`;
  return { goal: null, reason };
}

/** Consolidating neither fills a disabled host nor powers it off. */
function setAside(state: ClusterState, names: string[]): ClusterState {
  const snapshot = state.toSnapshot();
  const hosts = snapshot.hosts.map((host) =>
    host.status === 'enabled' && names.includes(host.name)
      ? { ...host, status: 'disabled' as const }
      : host,
  );
  return new ClusterState({ ...snapshot, hosts });
}

/** What was proven with some hosts set aside does not hold for the cluster. */
function withoutProof({ shortfall: _shortfall, ...plan }: Plan): Plan {
  const isFound = plan.verdict === 'optimal' || plan.verdict === 'feasible';
  return {
    ...plan,
    verdict: isFound ? 'feasible' : 'none-found',
    bound: null,
    unavailableHosts: [],
  };
}
