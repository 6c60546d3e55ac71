import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { planBalance } from './balance/balance';
import { Board } from './board';
import { Budget } from './budget';
import { findObstacles } from './obstacles';
import type { Goal, Plan, PlanOptions, Step } from './plan';
import { compile, type Problem } from './problem/problem';
import { Scoreboard, type Solution } from './scoreboard';
import { search } from './search';
import { stepsOf } from './steps';
import { taskOf } from './task';

/** The best plan found for a goal, with what is proven about it. Every step has been replayed. */
export async function makePlan(
  snapshot: Snapshot,
  goal: Goal,
  options: PlanOptions,
): Promise<Plan> {
  const budget = Budget.of(options);
  const state = new ClusterState(snapshot);
  const problem = compile(state, taskOf(state, goal, options), options);
  const board = new Board(problem);
  if (goal.kind === 'balance') return planBalance(board, goal, budget);

  const scoreboard = new Scoreboard(board);
  await search(board, scoreboard, budget);

  const { best } = scoreboard;
  const steps = best ? stepsOf(board, best) : [];
  const verdict = verdictOf(problem, scoreboard);
  const { prize } = problem.task;
  const plan: Plan = {
    verdict,
    steps,
    value: prize ? (best?.won ?? 0) : (best?.moves.length ?? 0),
    bound: verdict === 'impossible' ? null : scoreboard.progress().bound,
    ...findObstacles(problem, best),
  };
  if (prize) plan.valueBefore = scoreboard.wonBefore;
  if (goal.kind === 'drain' || goal.kind === 'consolidate') {
    plan.emptyHosts = best ? emptyHostsAfter(problem, best, steps) : [];
  }
  return plan;
}

function verdictOf({ sites }: Problem, scoreboard: Scoreboard): Plan['verdict'] {
  if (sites.some((site) => site.isDrained && site.fixed.length > 0)) return 'impossible';
  if (scoreboard.complete) return scoreboard.isOptimal ? 'optimal' : 'feasible';
  return scoreboard.isImpossible ? 'impossible' : 'none-found';
}

function emptyHostsAfter({ state, sites, task }: Problem, best: Solution, steps: Step[]): string[] {
  const reserved = new Set(best.bookings.map(({ place }) => place.site));
  return state.trial(() => {
    for (const { vmId, to } of steps) state.put({ ...state.vm(vmId), placement: to });
    return sites
      .filter((site) => (task.prize ? !reserved.has(site) : site.isDrained))
      .filter(({ host }) => host.holdings.size === 0)
      .map(({ host }) => host.name);
  });
}
