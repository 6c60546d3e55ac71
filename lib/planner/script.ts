import type { Board, Move } from './board';
import type { Kind, Seat } from './problem/kind';
import { admits, type Site } from './problem/problem';
import type { Solution } from './scoreboard';

export interface Destination {
  vmId: string;
  to: Site;
  /** Null takes the first cells that the scheduler allows. */
  cells: number[] | null;
}

export interface ScriptedMove extends Destination {
  from: Site;
}

/** A plan by name, which any board of the same cluster can try. */
export interface Script {
  moves: ScriptedMove[];
  starts: Destination[];
}

export function scriptOf({ moves, bookings }: Pick<Solution, 'moves' | 'bookings'>): Script {
  return {
    moves: moves.map(scriptedMove),
    starts: bookings.map(({ guest, place, seat }) => ({
      vmId: guest.vm.id,
      to: place.site,
      cells: seat.cells,
    })),
  };
}

export function scriptedMove({ resident, from, to, seat }: Move): ScriptedMove {
  return { vmId: resident.vm.id, from: from.site, to: to.site, cells: seat.cells };
}

/** Plays moves that were undone. */
export function playMoves(board: Board, moves: Move[]): boolean {
  return moves.every((move) => playMove(board, scriptedMove(move)));
}

/** Plays a script up to the first step that the scheduler refuses, and says whether it got through. */
export function playScript(board: Board, { moves, starts }: Script): boolean {
  return (
    moves.every((move) => playMove(board, move)) && starts.every((start) => playStart(board, start))
  );
}

export function playMove(board: Board, { vmId, from, to, cells }: ScriptedMove): boolean {
  const [source, place] = [board.placeOf(from), board.placeOf(to)];
  const resident = source.movable.find(({ vm }) => vm.id === vmId);
  if (!resident) return false;
  const seats = seatsAt(resident.seat.kind, to, cells);
  return seats.some((seat) => board.move(resident, source, place, seat));
}

export function playStart(board: Board, { vmId, to, cells }: Destination): boolean {
  const guest = board.problem.guests.find(({ vm }) => vm.id === vmId);
  if (!guest) return false;
  const place = board.placeOf(to);
  return seatsAt(guest.kind, to, cells).some((seat) => board.book({ guest, place, seat }));
}

function seatsAt(kind: Kind, site: Site, cells: number[] | null): Seat[] {
  if (!admits(site, kind)) return [];
  const seats = kind.seatsOn(site.host);
  return cells ? seats.filter((seat) => seat.cells.every((cell, at) => cell === cells[at])) : seats;
}
