import type { Board } from '../board';
import type { Budget } from '../budget';
import type { Levels } from './levels';
import { Neighbourhood } from './neighbourhood';

/**
 * Makes the best move again and again, or where none is worth making, the best pair of moves.
 * Each lowers the strain, so the cluster never returns to a state.
 */
export function descend(
  board: Board,
  atStart: Levels,
  budget: Budget,
  report: (spread: number) => void,
): void {
  let levels = atStart.after(board.moves);
  while (!budget.isOver()) {
    const made = board.moves.length;
    const movesLeft = board.problem.task.moveLimit - made;
    if (movesLeft <= 0) return;
    const nearby = new Neighbourhood(board, levels, budget);
    const shifts = nearby.bestMove() ?? (movesLeft > 1 ? nearby.bestPair() : null);
    if (!shifts || !nearby.play(shifts)) return;
    levels = levels.after(board.moves.slice(made));
    report(levels.spread);
  }
}
