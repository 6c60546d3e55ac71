import type { Move, Place } from '../board';
import { giveBack, take, type Vector } from '../problem/dimensions';
import type { Seat } from '../problem/kind';
import type { Problem, Resident } from '../problem/problem';
import type { Solution } from '../scoreboard';

/**
 * Whether the source of a move would still do its part if the VM stayed, and `instead` left.
 * It reads only the compiled rules, which spares most variants of a plan their replay.
 */
export function couldStay(
  problem: Problem,
  best: Solution,
  move: Move,
  instead?: Resident,
): boolean {
  const { site } = move.from;
  const { free, arrivals, vms } = endOf(best, move.from);
  const isFreed = problem.task.prize?.kind === 'empty-hosts' && site.canBeFreed && vms === 0;
  if (site.isDrained || isFreed) return false;

  const varied = free.slice();
  take(varied, move.resident.seat.takes);
  if (instead) giveBack(varied, instead.seat.takes);
  const slotsIn = (room: Vector) => problem.target?.roughSlots(site.host, room) ?? 0;
  const stillFits = ({ needs }: Seat) => needs.every(({ axis }) => (varied[axis] ?? 0) >= 0);
  return arrivals.every(stillFits) && slotsIn(varied) >= slotsIn(free);
}

/** What a host holds once the plan has run. */
function endOf({ moves, bookings }: Solution, place: Place) {
  const departures = moves
    .filter(({ from }) => from === place)
    .map(({ resident }) => resident.seat);
  const arrivals = [
    ...moves.filter(({ to }) => to === place),
    ...bookings.filter((booking) => booking.place === place),
  ].map(({ seat }) => seat);
  const free = place.site.free.slice();
  for (const { takes } of departures) giveBack(free, takes);
  for (const { takes } of arrivals) take(free, takes);
  return { free, arrivals, vms: place.site.movable.length - departures.length + arrivals.length };
}
