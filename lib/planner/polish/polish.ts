import { itemAt } from '@/lib/model/collections';
import type { Board } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import type { Resident } from '../problem/problem';
import type { Scoreboard, Solution } from '../scoreboard';
import { playScript, type Script, scriptOf } from '../script';
import { couldStay } from './could-stay';

/** Offers a variant of the best plan, and says whether it took its place. */
export function tryVariant(
  board: Board,
  scoreboard: Scoreboard,
  script: Script,
  budget: Budget,
): boolean {
  if (budget.isOver()) return false;
  budget.spend(WORK_PER_MOVE * (script.moves.length + script.starts.length) + board.places.length);
  return board.trial(() => playScript(board, script) && scoreboard.offer());
}

/** Drops each move that the best plan can do without, and moves a lighter VM where that serves. */
export function polish(board: Board, scoreboard: Scoreboard, budget: Budget): void {
  const improves = (script: Script) => tryVariant(board, scoreboard, script, budget);

  function improveMove(best: Solution, index: number): void {
    const move = itemAt(best.moves, index);
    const couldStayFor = (instead?: Resident) => couldStay(board.problem, best, move, instead);
    budget.spend(best.moves.length / 10);
    const mayBeSpare = best.moves.length > scoreboard.fewestMoves(best.won) && couldStayFor();
    if (mayBeSpare && improves(scriptOf({ ...best, moves: best.moves.toSpliced(index, 1) })))
      return;

    const lighter = move.from.movable
      .filter(({ burden }) => burden < move.resident.burden)
      .filter(
        (other) => best.moves.every(({ resident }) => resident !== other) && couldStayFor(other),
      )
      .sort((a, b) => a.burden - b.burden);
    for (const { vm } of lighter) {
      const { moves, starts } = scriptOf(best);
      const instead = { ...itemAt(moves, index), vmId: vm.id, cells: null };
      if (improves({ moves: moves.with(index, instead), starts })) return;
    }
  }

  for (let index = (scoreboard.best?.moves.length ?? 0) - 1; index >= 0; index--) {
    if (!scoreboard.best || budget.isOver()) return;
    improveMove(scoreboard.best, index);
  }
}
