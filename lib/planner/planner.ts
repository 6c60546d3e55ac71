import { cached, sum } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import { alikeLookup } from '@/lib/scheduler/alike';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { FILTERS } from '@/lib/scheduler/filters';
import { otherHost } from '@/lib/scheduler/filters/host-status';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { traits } from '@/lib/scheduler/filters/placement-aggregates';
import { requestFor } from '@/lib/scheduler/request';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { findObstacles, vmsLeftOn } from './blockers';
import { Budget } from './budget';
import { planEvacuation } from './evacuation';
import { afterGroups, groupsOn, mostFreeFirst, moveGroupsOff } from './groups';
import { consentOf, OPEN_QUESTIONS } from './mobility';
import { objectiveFor } from './objectives';
import { chart } from './objectives/curve';
import { type Blocker, type Goal, type Plan, type PlanOptions, vmsLeftBy } from './plan';
import type { Kind } from './problem/kind';
import { type CompiledHost, compile, type Problem } from './problem/problem';
import { planByRepins } from './repins';
import { Draft } from './search/draft';
import type { DraftHost } from './search/draft-host';
import { Incumbent, type Solution } from './search/incumbent';
import { load } from './search/script';
import { search } from './search/search';
import { findShortfall } from './shortfall';
import { stepsOf } from './steps';
import { taskOf } from './task';

/** The best plan found for a goal, with what is proven about it. Every step has been replayed. */
export async function makePlan(
  snapshot: Snapshot,
  goal: Goal,
  options: PlanOptions,
): Promise<Plan> {
  return planOn(new ClusterState(snapshot), goal, options);
}

/** As `makePlan`. The state is left as it was, but nothing else may use it meanwhile. */
export async function planOn(state: ClusterState, goal: Goal, options: PlanOptions): Promise<Plan> {
  if (goal.kind === 'evacuate') return planEvacuation(state, goal, options, planLiveFirst);
  const resizedId = goal.kind === 'hold-room' && goal.expected.comesFrom?.vmId;
  if (resizedId && !state.platform.hasScheduler && state.vms.has(resizedId)) {
    const without = state.copy();
    without.remove(resizedId);
    return planLiveFirst(without, goal, options);
  }
  const byRepins = planByRepins(state, goal, options);
  if (byRepins) return byRepins;
  const drained = goal.kind === 'drain' ? goal.hosts.map((name) => state.host(name)) : [];
  if (drained.every((host) => groupsOn(state, host).length === 0))
    return planLiveFirst(state, goal, options);

  const rest = state.copy();
  const { scope, avoided, drained: sources } = taskOf(rest, goal, options);
  const destinations = [...scope]
    .filter((host) => !sources.has(host) && !avoided.has(host))
    .sort(mostFreeFirst);
  const moves = [...sources].flatMap((host) =>
    moveGroupsOff(rest, host, destinations, consentOf(options)),
  );
  const plan = await planLiveFirst(rest, goal, options);
  return moves.length > 0
    ? afterGroups(
        moves,
        plan,
        sum(new Set(drained), (host) => host.holdings.size),
      )
    : plan;
}

async function planLiveFirst(state: ClusterState, goal: Goal, options: PlanOptions): Promise<Plan> {
  const isRequired = !('maxMigrations' in goal);
  const candidates =
    options.allowCold && isRequired ? barredFromLiveMoves(state) : new Set<string>();
  if (candidates.size === 0) return planAsItIs(state, goal, options);

  // A VM that could move live is shut down only if the goal cannot be reached otherwise.
  const halved = { ...options, timeLimitMs: options.timeLimitMs / 2 };
  const live = await planAsItIs(state, goal, halved);
  const stuck = vmsLeftBy(live).filter((id) => candidates.has(id));
  if (isReached(live) || stuck.length === 0) return live;
  const { vms, ...rest } = state.toSnapshot();
  const marked = vms.map((vm): Vm => (stuck.includes(vm.id) ? { ...vm, movesCold: true } : vm));
  const cold = await planAsItIs(new ClusterState({ ...rest, vms: marked }), goal, halved);
  return isReached(cold) || vmsLeftBy(cold).length < vmsLeftBy(live).length ? cold : live;
}

function isReached({ verdict }: Plan): boolean {
  return verdict === 'optimal' || verdict === 'feasible';
}

/** The ids of the VMs that some host would take cold, and not live. */
function barredFromLiveMoves(state: ClusterState): Set<string> {
  const rules = FILTERS.filter(({ onlyLive, reads }) => onlyLive || reads === 'source');
  const keyOf = alikeLookup(state);
  const verdicts = new Map<unknown, boolean>();
  function isBarred(vm: Vm): boolean {
    const live = prepareChecks(state, requestFor(state, vm), rules);
    const cold = prepareChecks(state, requestFor(state, { ...vm, movesCold: true }), rules);
    return live.length > 0 && state.hosts.some((host) => !passes(live, host) && passes(cold, host));
  }
  const vms = [...state.vms.values()].filter((vm) =>
    cached(verdicts, keyOf(vm), () => isBarred(vm)),
  );
  return new Set(vms.map(({ id }) => id));
}

async function planAsItIs(state: ClusterState, goal: Goal, options: PlanOptions): Promise<Plan> {
  const budget = Budget.of(options);
  const draft = new Draft(compile(state, taskOf(state, goal, options), options));
  const incumbent = new Incumbent(draft, objectiveFor(draft, budget));
  await search(draft, incumbent, budget);

  const { objective } = draft.problem.task;
  const charted = incumbent.best && objective ? chart(draft, incumbent, incumbent.best) : null;
  const best = charted?.solution ?? incumbent.best;
  const plan: Plan = {
    steps: best ? stepsOf(draft, incumbent.objective, best) : [],
    value: Math.abs((objective ? best?.value : best?.moveCount) ?? 0),
    ...endOf(draft, incumbent, best, goal),
  };
  if (objective) {
    plan.curve = charted?.curve ?? [];
    plan.valueBefore = Math.abs(incumbent.valueBefore ?? 0);
  }
  const shortfall = findShortfall(draft.problem, plan, incumbent.objective);
  return shortfall ? { ...plan, shortfall } : plan;
}

/** What is told from the cluster as the plan leaves it. */
function endOf(
  draft: Draft,
  incumbent: Incumbent,
  best: Solution | null,
  goal: Goal,
): Omit<Plan, 'steps' | 'value'> {
  return draft.trial(() => {
    if (best && best.stranded + best.breaches > 0) load(draft, best);
    const found = verdictOf(draft, incumbent);
    const obstacles = findObstacles(draft, incumbent.objective, best, found);
    const unknownHosts = findUnknownHosts(draft.problem);
    const isInDoubt = unknownHosts.length > 0;
    const mayYet = isInDoubt || obstacles.blockers.some(({ why }) => OPEN_QUESTIONS.includes(why));
    const isForGood = ({ why }: Pick<Blocker, 'why'>) =>
      why === 'no-destination' ? !isInDoubt : !OPEN_QUESTIONS.includes(why);
    const isHeldForGood = draft.hosts.some(
      ({ initial }) => initial.isDrained && initial.fixed.some(isForGood),
    );
    const verdict = found === 'impossible' && mayYet && !isHeldForGood ? 'none-found' : found;
    const bound = found === 'impossible' ? null : incumbent.progress().bound;
    const end = { verdict, bound, ...obstacles, ...(unknownHosts.length > 0 && { unknownHosts }) };
    if (goal.kind === 'consolidate') {
      const { exemptions } = incumbent.objective;
      return { ...end, emptyHosts: best?.spared ?? [], ...(exemptions && { exemptions }) };
    }
    if (goal.kind !== 'drain') return end;

    const drained = draft.hosts.filter(({ initial }) => initial.isDrained);
    const leftOn = (host: DraftHost) => vmsLeftOn(host, best);
    return {
      ...end,
      emptyHosts: drained
        .filter((host) => leftOn(host).length === 0)
        .map(({ state }) => state.name),
      leftVmIds: drained.flatMap(leftOn).map(({ vm }) => vm.id),
    };
  });
}

function verdictOf({ problem }: Draft, incumbent: Incumbent): Plan['verdict'] {
  if (problem.hosts.some((host) => host.isDrained && host.fixed.length > 0)) return 'impossible';
  if (incumbent.complete) return incumbent.isOptimal ? 'optimal' : 'feasible';
  return incumbent.bounds.isInfeasible ? 'impossible' : 'none-found';
}

/**
 * The hosts that might take a VM which the goal is about, if more were known of them or of it. No
 * plan uses them for that VM, so no bound or proof covers such a plan.
 */
function findUnknownHosts(problem: Problem): string[] {
  const { state, task, filters } = problem;
  // Whether a host has SMT, which is a trait, is read from its layout.
  const settled = filters.filter(
    (each) => each.kind === 'eligibility' && ![knownHost, otherHost, traits].includes(each),
  );
  const open = problem.hosts.filter((host) => !host.isDrained && !task.avoided.has(host.state));
  const unknown = new Set<CompiledHost>();
  for (const { sample } of kindsAtStake(problem)) {
    const request = requestFor(state, sample);
    const knowledge = knownHost.prepare(request, state);
    if (!knowledge) continue;
    const refused = open.filter((host) => !unknown.has(host) && knowledge(host.state) === 0);
    const checks = refused.length > 0 ? prepareChecks(state, request, settled) : [];
    for (const host of refused) if (passes(checks, host.state)) unknown.add(host);
  }
  return open.filter((host) => unknown.has(host)).map((host) => host.state.name);
}

/** Any VM may have to move for another, so all count, unless the goal is to drain. */
function kindsAtStake({ hosts, task, arriving }: Problem): Set<Kind> {
  const isDrain = task.drained.size > 0;
  const kinds = new Set(isDrain ? [] : arriving);
  for (const { isDrained, fixed, movable } of hosts) {
    if (isDrain && !isDrained) continue;
    for (const { seat } of isDrain ? movable : []) kinds.add(seat.kind);
    for (const { seat, why } of fixed) if (why === 'no-destination') kinds.add(seat.kind);
  }
  return kinds;
}
