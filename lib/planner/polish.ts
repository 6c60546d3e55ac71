import { itemAt } from '@/lib/model/collections';
import type { Board } from './board';
import { type Budget, WORK_PER_MOVE } from './budget';
import type { Scoreboard, Solution } from './scoreboard';
import { playScript, type Script, scriptOf } from './script';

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
    const script = scriptOf(best);
    const move = itemAt(script.moves, index);
    budget.spend(script.moves.length);
    const mayBeSpare = best.moves.length > scoreboard.fewestMoves(best.won);
    if (mayBeSpare && improves({ ...script, moves: script.moves.toSpliced(index, 1) })) return;

    const { burden } = itemAt(best.moves, index).resident;
    const moved = new Set(script.moves.map(({ vmId }) => vmId));
    const lighter = move.from.movable
      .filter((other) => other.burden < burden && !moved.has(other.vm.id))
      .sort((a, b) => a.burden - b.burden);
    for (const { vm } of lighter) {
      const moves = script.moves.with(index, { ...move, vmId: vm.id, cells: null });
      if (improves({ ...script, moves })) return;
    }
  }

  for (let index = (scoreboard.best?.moves.length ?? 0) - 1; index >= 0; index--) {
    if (!scoreboard.best || budget.isOver()) return;
    improveMove(scoreboard.best, index);
  }
}
