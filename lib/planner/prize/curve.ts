import { type Board, type Move, tradesOf } from '../board';
import type { CurvePoint } from '../plan';
import type { Scoreboard, Solution } from '../scoreboard';
import { playMove, scriptedMove } from '../script';
import { orderByGain } from './gain-order';

interface Charted {
  solution: Solution;
  curve: CurvePoint[];
}

/** The best plan with its cheapest gains first, if the scheduler allows that order, and its curve. */
export function chart(board: Board, scoreboard: Scoreboard, best: Solution): Charted {
  // A plan that people have seen keeps its order.
  if (!scoreboard.isIncumbentBest) {
    const reordered = trace(board, scoreboard, best, orderByGain(board.problem, best.moves));
    if (reordered) return reordered;
  }
  const asFound = trace(board, scoreboard, best, best.moves);
  if (!asFound) throw new Error('The best plan failed its replay.');
  return asFound;
}

/** Plays the moves of a solution in some order. Null if that order does not do as well. */
function trace(
  board: Board,
  scoreboard: Scoreboard,
  best: Solution,
  moves: Move[],
): Charted | null {
  return board.trial(() => {
    const values: (number | null)[] = [];
    for (const move of moves) {
      values.push(scoreboard.tally.value());
      if (!playMove(board, scriptedMove(move))) return null;
    }
    // Another order may pin other CPUs, and so leave other threads paired.
    const isAsGood =
      (!board.problem.target || scoreboard.countWon() === best.won) &&
      board.canStart(best.bookings) &&
      tradesOf(board.moves) <= best.trades;
    if (!isAsGood) return null;
    return {
      solution: { ...best, moves: [...board.moves] },
      curve: turningPoints([...values, best.won]),
    };
  });
}

/** Entry n of `values` is the value after n moves, or null if that is no place to stop. */
export function turningPoints(values: (number | null)[]): CurvePoint[] {
  return values.flatMap((value, moves) => {
    const isShown = value !== values[moves - 1] || moves === values.length - 1;
    return value !== null && isShown ? { moves, value } : [];
  });
}
