import { type Board, tradesOf } from './board';
import { orderByGain } from './gain-order';
import type { CurvePoint } from './plan';
import type { Scoreboard, Solution } from './scoreboard';
import { playMove, playScript, scriptOf } from './script';
import type { Tally } from './tally';

/** The same moves with the cheapest gains first, or as they were if the scheduler refuses that order. */
export function withGainFirst(board: Board, scoreboard: Scoreboard, best: Solution): Solution {
  const { tally } = scoreboard;
  const gains = board.trial(() =>
    scriptOf(best).moves.map((move) => {
      const source = board.placeOf(move.from);
      const before = tally.worthOf(source);
      playMove(board, move);
      return tally.worthOf(source) - before;
    }),
  );
  const script = scriptOf({ ...best, moves: orderByGain(board.problem, best.moves, gains) });
  return board.trial(() => {
    const isAsGood =
      playScript(board, script) &&
      scoreboard.countWon() === best.won &&
      tradesOf(board.moves) <= best.trades;
    return isAsGood ? { ...best, moves: [...board.moves] } : best;
  });
}

export function curveOf(board: Board, tally: Tally, best: Solution): CurvePoint[] {
  const values = board.trial(() =>
    scriptOf(best).moves.map((move) => {
      const before = tally.value();
      playMove(board, move);
      return before;
    }),
  );
  return turningPoints([...values, best.won]);
}

/** Entry n of `values` is the value after n moves, or null if that is no place to stop. */
export function turningPoints(values: (number | null)[]): CurvePoint[] {
  return values.flatMap((value, moves) => {
    const isShown = value !== values[moves - 1] || moves === values.length - 1;
    return value !== null && isShown ? { moves, value } : [];
  });
}
