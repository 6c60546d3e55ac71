import { itemAt } from '@/lib/model/collections';
import { type Board, type Move, tradesOf } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { playScript, type Script, scriptOf } from '../script';

/**
 * Sends a VM that moves twice straight to where it ends, or leaves it, where the rules allow.
 * A plan that would still bring a VM back ends before that move.
 */
export function withoutDetours(board: Board, moves: Move[], budget: Budget): Move[] {
  function played(script: Script): Move[] | null {
    budget.spend(WORK_PER_MOVE * script.moves.length);
    return board.trial(() => {
      const works = playScript(board, script) && tradesOf(board.moves) <= tradesOf(moves);
      return works ? [...board.moves] : null;
    });
  }

  let shortest = moves;
  for (let second = moves.length - 1; second > 0 && !budget.isOver(); second--) {
    if (second >= shortest.length) continue;
    const { id } = itemAt(shortest, second).resident.vm;
    const first = shortest.findLastIndex(
      ({ resident }, at) => at < second && resident.vm.id === id,
    );
    if (first < 0) continue;
    const script = scriptOf({ moves: shortest, bookings: [] });
    const direct = { ...itemAt(script.moves, second), from: itemAt(script.moves, first).from };
    const merged = direct.from === direct.to ? [] : [direct];
    const late = script.moves.toSpliced(second, 1, ...merged).toSpliced(first, 1);
    const early = script.moves.toSpliced(second, 1).toSpliced(first, 1, ...merged);
    shortest =
      played({ ...script, moves: early }) ?? played({ ...script, moves: late }) ?? shortest;
  }
  return shortest.slice(0, firstReturn(shortest));
}

/** The index of the first move that brings a VM back to a host that it has left, if there is one. */
function firstReturn(moves: Move[]): number | undefined {
  const left = new Set<string>();
  for (const [index, { resident, from, to }] of moves.entries()) {
    if (left.has(`${to.position} ${resident.vm.id}`)) return index;
    left.add(`${from.position} ${resident.vm.id}`);
  }
  return undefined;
}
