import { itemAt, sum } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import { preparePreferences } from './preferences';
import { type Charge, giveBack, take, type Vector } from './problem/dimensions';
import type { Seat } from './problem/kind';
import type { Guest, Problem, Resident, Site } from './problem/problem';

/** A host while a plan is being built. */
export interface Place {
  site: Site;
  /** In the board's list. */
  position: number;
  /** What is really free, less the room that is held. */
  free: Vector;
  held: Vector;
  /** The VMs that may move. */
  movable: readonly Resident[];
}

export interface Move {
  /** The VM as it was before the move. */
  resident: Resident;
  from: Place;
  to: Place;
  seat: Seat;
  /** The ids of the weighers whose preference the move goes against. */
  trades: string[];
}

export function tradesOf(moves: readonly Move[]): number {
  return sum(moves, ({ trades }) => trades.length);
}

/** The room that a guest will start in. */
export interface Booking {
  guest: Guest;
  place: Place;
  seat: Seat;
}

/** The cluster while a plan is being built. The scheduler judges every move, and each can be undone. */
export class Board {
  readonly places: Place[];
  readonly moves: Move[] = [];
  readonly bookings: Booking[] = [];
  /** Every change of a host so far, undoing included, for those who cache what they saw. */
  readonly changes: Place[] = [];
  private readonly placesByIndex: Place[] = [];
  private readonly undoSteps: (() => void)[] = [];

  constructor(readonly problem: Problem) {
    this.places = problem.sites.map((site, position) => {
      const free = problem.dimensions.free(site.host);
      return { site, position, free, held: new Float64Array(free.length), movable: site.movable };
    });
    for (const place of this.places) this.placesByIndex[place.site.index] = place;
  }

  placeOf(site: Site): Place {
    return itemAt(this.placesByIndex, site.index);
  }

  /** Where the scheduler would put a VM, or null if it refuses or the cloud would pick another seat. */
  placement(vm: Vm, { host }: Site, seat: Seat): Placement | null {
    const { state, options } = this.problem;
    const request = requestFor(state, vm);
    if (!options.cloudChoosesCells) {
      const cellIds = seat.cells.map((cell) => itemAt(host.cells, cell).id);
      return placeOn(state, request, host, cellIds);
    }
    const placement = placeOn(state, request, host);
    return placement && seat.kind.seatAt(host, placement) === seat ? placement : null;
  }

  /** Makes the move if the scheduler allows it. */
  move(resident: Resident, from: Place, to: Place, seat: Seat): boolean {
    const placement = this.placement(resident.vm, to.site, seat);
    if (!placement) return false;
    const { state } = this.problem;
    const moved = { ...resident, vm: { ...resident.vm, placement }, seat };
    const trades = preparePreferences(state, resident.vm)(to.site.host);
    state.put(moved.vm);
    this.undoSteps.push(() => {
      state.put(resident.vm);
      this.moves.pop();
    });
    this.moves.push({ resident, from, to, seat, trades });
    this.update(
      from,
      from.movable.filter((other) => other !== resident),
    );
    this.update(to, [...to.movable, moved]);
    return true;
  }

  /** Keeps room from later moves. The scheduler does not see it, so the cloud's choices stay true. */
  hold(place: Place, charges: readonly Charge[], times = 1): void {
    giveBack(place.held, charges, times);
    this.undoSteps.push(() => take(place.held, charges, times));
    this.update(place, place.movable);
  }

  /** Holds a seat for a guest, if the scheduler would start it after those booked before it. */
  book(booking: Booking): boolean {
    const { group } = booking.guest.vm;
    const earlier = this.bookings.filter(
      ({ place, guest }) => place === booking.place || (group !== null && guest.vm.group === group),
    );
    if (!this.canStart([...earlier, booking])) return false;
    this.hold(booking.place, booking.seat.takes);
    this.bookings.push(booking);
    this.undoSteps.push(() => this.bookings.pop());
    return true;
  }

  canStart(bookings: readonly Booking[]): boolean {
    const { state } = this.problem;
    return state.trial(() =>
      bookings.every(({ guest, place, seat }) => {
        const placement = this.placement(guest.vm, place.site, seat);
        if (placement) state.put(runningAt(guest.vm, placement));
        return placement !== null;
      }),
    );
  }

  /** Keeps the changes of `work` if it succeeds, and undoes them if not. */
  attempt(work: () => boolean): boolean {
    const mark = this.undoSteps.length;
    const succeeded = work();
    if (!succeeded) this.rewind(mark);
    return succeeded;
  }

  /** Runs `work` and undoes its changes. */
  trial<T>(work: () => T): T {
    const mark = this.undoSteps.length;
    const result = work();
    this.rewind(mark);
    return result;
  }

  /** Runs `work`, undoes its changes, and gives the moves that it made. */
  movesOf(work: () => void): Move[] {
    return this.trial(() => {
      work();
      return [...this.moves];
    });
  }

  private rewind(mark: number): void {
    for (const undo of this.undoSteps.splice(mark).reverse()) undo();
  }

  private update(place: Place, movable: readonly Resident[]): void {
    const before = { free: place.free, movable: place.movable };
    this.undoSteps.push(() => this.changes.push(Object.assign(place, before)));
    this.changes.push(place);
    place.movable = movable;
    place.free = this.problem.dimensions
      .free(place.site.host)
      .map((amount, axis) => amount - (place.held[axis] ?? 0));
  }
}
