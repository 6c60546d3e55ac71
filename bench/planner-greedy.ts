import type { Snapshot } from '@/lib/model/snapshot';
import { Board } from '@/lib/planner/board';
import { Budget } from '@/lib/planner/budget';
import { playGreedily } from '@/lib/planner/greedy/greedy';
import type { Goal, PlanOptions } from '@/lib/planner/plan';
import { compile } from '@/lib/planner/problem/problem';
import { Scoreboard } from '@/lib/planner/scoreboard';
import { taskOf } from '@/lib/planner/task';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** What direct moves alone achieve, with no time limit. Null if they find no plan. */
export function greedyValue(snapshot: Snapshot, goal: Goal, options: PlanOptions): number | null {
  const state = new ClusterState(snapshot);
  const board = new Board(compile(state, taskOf(state, goal, options), options));
  const scoreboard = new Scoreboard(board);
  playGreedily(board, Budget.of({ ...options, timeLimitMs: Infinity }), { depth: 0 });
  scoreboard.offer();
  return scoreboard.progress().value;
}
