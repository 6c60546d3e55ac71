import { itemAt } from '@/lib/model/collections';
import type { Placement } from '@/lib/model/vm';
import { runningAt } from '@/lib/scheduler/schedule';
import { preparePreferences } from '../preferences';
import { hasRoom, take, type Vector } from '../problem/dimensions';
import type { Seat } from '../problem/kind';
import type { CompiledHost, Pending, Problem, Resident } from '../problem/problem';
import { type Contents, DraftHost, type Move, type Reservation } from './draft-host';
import { StepChecks } from './step-checks';

/** Which items have changed, for those who cache what they saw. It keeps only the latest changes. */
class ChangeLog<Item> {
  private latest: Item[] = [];
  private forgotten = 0;

  constructor(private readonly all: readonly Item[]) {}

  /** Pass it to `since` later. */
  get mark(): number {
    return this.forgotten + this.latest.length;
  }

  add(item: Item): void {
    this.latest.push(item);
    if (this.latest.length < 4 * this.all.length) return;
    this.forgotten = this.mark - this.all.length;
    this.latest = this.latest.slice(-this.all.length);
  }

  /** The items changed since a mark, some maybe twice, or all items if that is the shorter list. */
  since(mark: number): readonly Item[] {
    return this.mark - mark > this.all.length ? this.all : this.latest.slice(mark - this.forgotten);
  }
}

/**
 * The plan being built, and the cluster as it would leave it. The scheduler judges every move as
 * it is added, and every change can be undone.
 */
export class Draft {
  readonly hosts: DraftHost[];
  readonly moves: Move[] = [];
  reservations: readonly Reservation[] = [];
  /** A move has been taken out from before others, so only a replay shows that the plan works. */
  needsReplay = false;
  readonly changes: ChangeLog<DraftHost>;
  readonly checks: StepChecks;
  private readonly hostsByIndex: DraftHost[] = [];
  private readonly journal: (() => void)[] = [];
  private openAttempts = 0;
  private movesMade = 0;

  constructor(readonly problem: Problem) {
    this.hosts = problem.hosts.map((host, position) => new DraftHost(problem, host, position));
    for (const host of this.hosts) this.hostsByIndex[host.index] = host;
    this.changes = new ChangeLog(this.hosts);
    this.checks = new StepChecks(problem);
  }

  get movesLeft(): number {
    return this.problem.task.moveLimit - this.moves.length;
  }

  hostOf({ index }: Pick<CompiledHost, 'index'>): DraftHost {
    return itemAt(this.hostsByIndex, index);
  }

  /** Adds a move if the scheduler allows it, and the seat that the VM gets lies within `room`. */
  move(resident: Resident, from: DraftHost, to: DraftHost, seat: Seat, room = to.free): boolean {
    const { state } = this.problem;
    const placement = this.checks.placement(resident.vm, to.state, seat);
    const taken = placement && this.seatTaken(seat, to, placement);
    if (!taken || !hasRoom(room, taken.needs)) return false;
    const moved = { vm: { ...resident.vm, placement }, seat: taken, burden: resident.burden };
    const trades = preparePreferences(state, resident.vm)?.(to.state) ?? [];
    const move = { resident, moved, from, to, trades, order: this.movesMade++ };

    state.put(moved.vm);
    this.moves.push(move);
    this.record(() => {
      state.put(resident.vm);
      this.moves.pop();
    });
    this.lift(resident, from, { departures: [...from.contents.departures, move] });
    this.seat(moved, to, { arrivals: [...to.contents.arrivals, move] });
    return true;
  }

  /** The later moves that may rely on this one: on its room, or on the cell that it has filled. */
  dependentsOf({ from, to, moved, order }: Move): Move[] {
    const swaysCloud = this.problem.cloudChoosesCells && moved.seat.cells.length > 0;
    const swayed = swaysCloud ? to.contents.arrivals : [];
    return [
      ...from.contents.arrivals,
      ...to.contents.departures.filter(({ resident }) => resident === moved),
      ...swayed.filter((other) => other.moved.seat.cells.length > 0 && to.state.cells.length > 1),
    ].filter((other) => other.order > order);
  }

  /** Takes a move out of the plan, with its dependents. Reservations stay, even without room. */
  revert(move: Move): void {
    const { resident, moved, from, to } = move;
    if (!from.contents.departures.includes(move)) return;
    for (const dependent of this.dependentsOf(move)) this.revert(dependent);

    const { state } = this.problem;
    const position = this.moves.lastIndexOf(move);
    state.put(resident.vm);
    this.moves.splice(position, 1);
    const { needsReplay, moves } = this;
    this.needsReplay = moves.length > 0 && (needsReplay || position < moves.length);
    this.record(() => {
      this.needsReplay = needsReplay;
      state.put(moved.vm);
      this.moves.splice(position, 0, move);
    });
    this.lift(moved, to, { arrivals: without(to.contents.arrivals, move) });
    this.seat(resident, from, { departures: without(from.contents.departures, move) });
  }

  /** Keeps room for a pending VM, if the scheduler would start it after those before it. */
  reserve(pending: Pending, host: DraftHost, seat: Seat): boolean {
    const { group } = pending.vm;
    const earlier = this.reservations.filter(
      (other) => other.host === host || (group !== null && other.pending.vm.group === group),
    );
    const taken = this.seatsOfStarts([...earlier, { pending, host, seat }])?.at(-1);
    if (!taken) return false;
    const reservation = { pending, host, seat: taken };
    this.setReservations([...this.reservations, reservation]);
    this.update(host, { reservations: [...host.contents.reservations, reservation] });
    return true;
  }

  cancel(reservation: Reservation): void {
    const { host } = reservation;
    this.setReservations(without(this.reservations, reservation));
    this.update(host, { reservations: without(host.contents.reservations, reservation) });
  }

  canStart(reservations: readonly Reservation[]): boolean {
    return this.seatsOfStarts(reservations) !== null;
  }

  setExpendable(host: DraftHost, isExpendable: boolean): void {
    this.update(host, { isExpendable });
  }

  /** Goes back to the cluster as it was. */
  clear(): void {
    for (const reservation of this.reservations) this.cancel(reservation);
    for (const move of this.moves.toReversed()) this.revert(move);
  }

  /** Takes the moves so far as carried out, so that none is changed any more, and gives them. */
  commit(): Move[] {
    for (const host of this.hosts) this.update(host, { arrivals: [], departures: [] });
    return this.moves.splice(0);
  }

  /** Keeps the changes of `work` if it succeeds, and undoes them if not. */
  attempt(work: () => boolean): boolean {
    const mark = this.journal.length;
    let succeeded = false;
    this.openAttempts++;
    try {
      succeeded = work();
      return succeeded;
    } finally {
      this.openAttempts--;
      if (!succeeded) this.rewind(mark);
      else if (this.openAttempts === 0) this.journal.length = 0;
    }
  }

  /** Runs `work` and undoes its changes. */
  trial<T>(work: () => T): T {
    const results: T[] = [];
    this.attempt(() => {
      results.push(work());
      return false;
    });
    return results[0] as T;
  }

  /** The seat that each start would get, one after another. Null if the scheduler refuses one. */
  private seatsOfStarts(reservations: readonly Reservation[]): Seat[] | null {
    const { state } = this.problem;
    return state.trial(() => {
      const seats: Seat[] = [];
      for (const { pending, host, seat } of reservations) {
        const placement = this.checks.placement(pending.vm, host.state, seat);
        if (!placement) return null;
        state.put(runningAt(pending.vm, placement));
        seats.push(this.seatTaken(seat, host, placement));
      }
      return seats;
    });
  }

  private seatTaken(asked: Seat, host: DraftHost, placement: Placement): Seat {
    return this.problem.cloudChoosesCells ? asked.kind.seatAt(host.state, placement) : asked;
  }

  private lift(resident: Resident, host: DraftHost, more: Partial<Contents>): void {
    const movable = without(host.movable, resident);
    this.update(host, { ...more, movable, unreserved: this.roomAfter(host, resident, -1) });
  }

  private seat(resident: Resident, host: DraftHost, more: Partial<Contents>): void {
    const movable = [...host.movable, resident];
    this.update(host, { ...more, movable, unreserved: this.roomAfter(host, resident, 1) });
  }

  private roomAfter(host: DraftHost, { seat }: Resident, times: 1 | -1): Vector {
    // Pools of pages overlap, and reported pins may too, so cells are read again.
    if (seat.cells.length > 0) return this.problem.dimensions.free(host.state);
    const room = host.contents.unreserved.slice();
    take(room, seat.takes, times);
    return room;
  }

  private update(host: DraftHost, changed: Partial<Contents>): void {
    const { contents, free, spare } = host;
    this.record(() => {
      host.contents = contents;
      host.free = free;
      host.spare = spare;
      this.changes.add(host);
    });
    host.set({ ...contents, ...changed });
    this.changes.add(host);
  }

  private setReservations(reservations: readonly Reservation[]): void {
    const before = this.reservations;
    this.record(() => {
      this.reservations = before;
    });
    this.reservations = reservations;
  }

  private record(undo: () => void): void {
    if (this.openAttempts > 0) this.journal.push(undo);
  }

  private rewind(mark: number): void {
    while (this.journal.length > mark) this.journal.pop()?.();
  }
}

function without<T>(items: readonly T[], item: T): T[] {
  return items.toSpliced(items.indexOf(item), 1);
}
