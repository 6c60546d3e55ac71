import { seededRandom } from '@/lib/model/random';
import type { Board } from './board';
import type { Budget } from './budget';
import { type GreedyStyle, playGreedily } from './greedy/greedy';
import type { Scoreboard } from './scoreboard';
import { addSimpleBounds } from './simple-bounds';

const RESTARTS = 30;

/** Runs the solvers, cheapest first, until the scoreboard is settled or the budget is spent. */
export async function search(board: Board, scoreboard: Scoreboard, budget: Budget): Promise<void> {
  const random = seededRandom(board.problem.options.seed);
  function tryGreedy(style: GreedyStyle): void {
    board.trial(() => {
      playGreedily(board, budget, style);
      scoreboard.offer();
    });
  }

  scoreboard.offer();
  addSimpleBounds(board.problem, scoreboard);
  for (let round = 0; round < RESTARTS && !scoreboard.isSettled; round++) {
    tryGreedy({ depth: round % 3, random: round < 3 ? undefined : random });
    if (budget.isOver()) return;
  }
}
