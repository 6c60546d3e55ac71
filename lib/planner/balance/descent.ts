import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { tradedPreferences } from '../preferences';
import { hasRoom } from '../problem/dimensions';
import type { Seat } from '../problem/kind';
import { admits, type Resident } from '../problem/problem';
import type { Levels } from './levels';

interface Leaver {
  resident: Resident;
  from: Place;
  amounts: number[];
  relief: number;
}

interface Shift extends Leaver {
  to: Place;
  seat: Seat;
}

/** What a move must gain: about a VM of 2% of a host, moved across a gap of 7 points. */
const LEAST_RELIEF = 0.002;
/** How many worthwhile moves are compared before the best is made. */
const MOVES_COMPARED = 12;

/** Makes the best move again and again. Each lowers the strain, so the cluster never returns to a state. */
export function descend(board: Board, levels: Levels, budget: Budget): void {
  while (board.moves.length < board.problem.task.moveLimit && !budget.isOver()) {
    const shift = bestShift(board, levels, budget);
    if (!shift || !board.move(shift.resident, shift.from, shift.to, shift.seat)) return;
    levels.move(shift.resident.vm, shift.from, shift.to);
    board.problem.options.onProgress?.({ value: levels.spread, bound: 0 });
  }
}

function bestShift(board: Board, levels: Levels, budget: Budget): Shift | undefined {
  const leavers = board.places.flatMap((from) =>
    from.movable.map((resident) => {
      const amounts = levels.amountsOf(resident.vm);
      return { resident, from, amounts, relief: levels.relief(from, amounts, -1) };
    }),
  );
  budget.spend(leavers.length);
  const shifts: Shift[] = [];
  for (const leaver of leavers.filter(({ relief }) => relief > -Infinity).sort(bestFirst)) {
    if (shifts.length === MOVES_COMPARED || budget.isOver()) break;
    const shift = bestDestination(board, levels, leaver, budget);
    if (shift) shifts.push(shift);
  }
  return shifts.sort(bestFirst)[0];
}

/** An even cluster is not worth a preference. */
function bestDestination(board: Board, levels: Levels, leaver: Leaver, budget: Budget) {
  const { vm, seat: present } = leaver.resident;
  const seatsOn = ({ site }: Place) => present.kind.seatsOn(site.host);
  const destinations: { to: Place; relief: number }[] = [];
  for (const to of board.places) {
    if (to === leaver.from || !admits(to.site, present.kind)) continue;
    const relief = leaver.relief + levels.relief(to, leaver.amounts, 1);
    if (relief >= LEAST_RELIEF) destinations.push({ to, relief });
  }
  budget.spend(board.places.length / 5);

  for (const { to, relief } of destinations.sort((a, b) => b.relief - a.relief)) {
    for (const seat of seatsOn(to)) {
      if (!hasRoom(to.free, seat.needs)) continue;
      budget.spend(WORK_PER_MOVE);
      if (!board.placement(vm, to.site, seat)) continue;
      if (tradedPreferences(board.problem.state, vm, to.site.host).length > 0) break;
      return { ...leaver, to, seat, relief };
    }
  }
  return null;
}

function bestFirst(a: Leaver, b: Leaver): number {
  return b.relief - a.relief || a.resident.burden - b.resident.burden;
}
