import type { Board, Place } from './board';
import type { Kind, Seat } from './problem/kind';
import type { Site } from './problem/problem';
import type { Solution } from './scoreboard';

interface Destination {
  vmId: string;
  to: Site;
  /** Null takes the first cells that the scheduler allows. */
  cells: number[] | null;
}

/** A plan by name, which any board of the same cluster can try. */
export interface Script {
  moves: (Destination & { from: Site })[];
  starts: Destination[];
}

export function scriptOf({ moves, bookings }: Pick<Solution, 'moves' | 'bookings'>): Script {
  return {
    moves: moves.map(({ resident, from, to, seat }) => ({
      vmId: resident.vm.id,
      from: from.site,
      to: to.site,
      cells: seat.cells,
    })),
    starts: bookings.map(({ guest, place, seat }) => ({
      vmId: guest.vm.id,
      to: place.site,
      cells: seat.cells,
    })),
  };
}

/** Plays a script up to the first step that the scheduler refuses, and says whether it got through. */
export function playScript(board: Board, { moves, starts }: Script): boolean {
  const hasMoved = moves.every(({ vmId, from, to, cells }) => {
    const [source, place] = [board.placeOf(from), board.placeOf(to)];
    const resident = source.movable.find(({ vm }) => vm.id === vmId);
    if (!resident) return false;
    return seatsAt(resident.seat.kind, place, cells).some((seat) =>
      board.move(resident, source, place, seat),
    );
  });
  return (
    hasMoved &&
    starts.every(({ vmId, to, cells }) => {
      const guest = board.problem.guests.find(({ vm }) => vm.id === vmId);
      const place = board.placeOf(to);
      return (
        guest &&
        seatsAt(guest.kind, place, cells).some((seat) => board.book({ guest, place, seat }))
      );
    })
  );
}

function seatsAt(kind: Kind, { site }: Place, cells: number[] | null): Seat[] {
  return kind.seatsOn(site.host).filter((seat) => !cells || seat.cells.join() === cells.join());
}
