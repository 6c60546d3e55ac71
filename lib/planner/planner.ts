import { addCount } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { planBalance } from './balance/balance';
import { Board } from './board';
import { Budget } from './budget';
import { findObstacles } from './obstacles';
import type { Goal, Plan, PlanOptions } from './plan';
import { chart } from './prize/curve';
import { compile, type Problem } from './problem/problem';
import { Scoreboard, type Solution } from './scoreboard';
import { search } from './search';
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
  const budget = Budget.of(options);
  const problem = compile(state, taskOf(state, goal, options), options);
  const board = new Board(problem);
  if (goal.kind === 'balance') return planBalance(board, goal, budget);

  const scoreboard = new Scoreboard(board);
  await search(board, scoreboard, budget);

  const { prize } = problem.task;
  const found = scoreboard.best;
  const charted = found && prize ? chart(board, scoreboard, found) : null;
  const best = charted?.solution ?? found;
  const verdict = verdictOf(problem, scoreboard);
  const plan: Plan = {
    verdict,
    steps: best ? stepsOf(board, best) : [],
    value: prize ? (best?.won ?? 0) : (best?.moves.length ?? 0),
    bound: verdict === 'impossible' ? null : scoreboard.progress().bound,
    ...findObstacles(problem, best),
  };
  if (prize) {
    plan.curve = charted?.curve ?? [];
    const [first] = plan.curve;
    plan.valueBefore = first?.moves === 0 ? first.value : 0;
  }
  if (goal.kind === 'drain' || goal.kind === 'consolidate') {
    plan.emptyHosts = best ? emptyHostsAfter(problem, best) : [];
  }
  const shortfall = findShortfall(problem, plan);
  return shortfall ? { ...plan, shortfall } : plan;
}

function verdictOf({ sites }: Problem, scoreboard: Scoreboard): Plan['verdict'] {
  if (sites.some((site) => site.isDrained && site.fixed.length > 0)) return 'impossible';
  if (scoreboard.complete) return scoreboard.isOptimal ? 'optimal' : 'feasible';
  return scoreboard.isImpossible ? 'impossible' : 'none-found';
}

function emptyHostsAfter({ sites, task }: Problem, { moves, bookings }: Solution): string[] {
  const vmCounts = new Map(sites.map((site) => [site, site.host.holdings.size]));
  for (const { from, to } of moves) {
    addCount(vmCounts, from.site, -1);
    addCount(vmCounts, to.site, 1);
  }
  for (const { place } of bookings) addCount(vmCounts, place.site, 1);
  return sites
    .filter((site) => (task.prize ? site.canBeFreed : site.isDrained) && !vmCounts.get(site))
    .map(({ host }) => host.name);
}
