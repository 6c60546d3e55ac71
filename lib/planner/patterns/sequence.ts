import { addCount, groupBy } from '@/lib/model/collections';
import type { Random } from '@/lib/model/random';
import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { Mover } from '../greedy/mover';
import { hasRoom } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import type { Resident } from '../problem/problem';
import type { Column } from './master';
import { type Rehearsal, residentsIn } from './rehearsal';
import type { Selection } from './selection';

/** What is still to happen on one host. */
interface Errand {
  place: Place;
  column: Column | null;
  leaving: Resident[];
  arriving: Seat[];
  /** The kinds that could not arrive since the host last changed. */
  refused: Set<Kind>;
}

/** Turns changes of hosts into moves: it pairs each VM that leaves with a seat that is free by then. */
export class Sequencer {
  private readonly errands: Errand[];
  private readonly takersByKind = new Map<Kind, Errand[]>();
  private readonly movers: ReadonlySet<Kind>;
  private readonly cloudChooses: boolean;

  constructor(
    private readonly board: Board,
    selection: Selection,
    private readonly rehearsal: Rehearsal,
    private readonly budget: Budget,
    random: Random,
  ) {
    this.movers = new Set(board.problem.movers);
    this.cloudChooses = board.problem.options.cloudChoosesCells ?? false;
    this.errands = shuffled(errandsOf(board, selection, random), random);
    if (this.cloudChooses) this.dropSpareSeats();
    // A VM cannot move to its own host, so hosts that also give up its kind are served first.
    const seats = this.errands
      .toSorted((a, b) => b.leaving.length - a.leaving.length)
      .flatMap((errand) => errand.arriving.map(({ kind }) => ({ kind, errand })));
    for (const [kind, takers] of groupBy(seats, (seat) => seat.kind)) {
      this.takersByKind.set(kind, [...new Set(takers.map(({ errand }) => errand))]);
    }
  }

  /** Makes the moves and books the guests. Returns the columns whose VMs found no seat in turn. */
  play(): Column[] {
    while (this.sendAwaited() || this.sendAny());
    const jammed = this.errands.filter(({ leaving }) => leaving.length > 0);
    const suspects = jammed.length > 0 ? [...jammed, ...this.takersFor(jammed)] : [];
    if (jammed.length > 0) this.improvise(jammed);
    this.bookGuests();
    return [...new Set(suspects.flatMap(({ column }) => column ?? []))];
  }

  /** Sends VMs that others wait for, from the hosts that are nearest to being ready. */
  private sendAwaited(): boolean {
    const before = this.board.moves.length;
    const waiting = this.errands.filter((errand) => this.isBlocked(errand));
    for (const errand of waiting.sort((a, b) => a.leaving.length - b.leaving.length)) {
      for (const resident of errand.leaving) {
        if (this.isBlocked(errand)) this.send(resident, errand);
      }
    }
    return this.board.moves.length > before;
  }

  /** Sends the rest. Members of groups go first, while they have the most seats to choose from. */
  private sendAny(): boolean {
    const before = this.board.moves.length;
    const rankOf = (errand: Errand, { vm }: Resident) =>
      (vm.group === null ? 2 : 0) + (errand.arriving.length === 0 ? 1 : 0);
    const waiting = this.errands.flatMap((errand) =>
      errand.leaving.map((resident) => ({ errand, resident, rank: rankOf(errand, resident) })),
    );
    for (const { errand, resident } of waiting.sort((a, b) => a.rank - b.rank)) {
      this.send(resident, errand);
    }
    return this.board.moves.length > before;
  }

  private isBlocked({ leaving, arriving }: Errand): boolean {
    return leaving.length > 0 && arriving.some(({ kind }) => this.movers.has(kind));
  }

  private send(resident: Resident, from: Errand): void {
    const { kind } = resident.seat;
    for (const to of this.takersByKind.get(kind) ?? []) {
      if (to === from || to.refused.has(kind)) continue;
      const seats = [...new Set(to.arriving)].filter((seat) => seat.kind === kind);
      const seat = seats
        .slice(0, this.cloudChooses ? 1 : undefined)
        .find((planned) => this.tryMove(resident, from, to, planned));
      if (seat) {
        from.leaving = from.leaving.filter((other) => other !== resident);
        to.arriving = without(to.arriving, seat);
        from.refused.clear();
        to.refused.clear();
        return;
      }
      // A member of a group may be refused where others of its kind are not.
      if (resident.vm.group === null) to.refused.add(kind);
    }
  }

  private tryMove(resident: Resident, from: Errand, to: Errand, planned: Seat): boolean {
    const { board, rehearsal } = this;
    const { site, free } = to.place;
    return this.seatsFor(planned, to.place).some((seat) => {
      if (!hasRoom(free, seat.needs)) return false;
      this.budget.spend(WORK_PER_MOVE);
      return board.attempt(
        () =>
          board.move(resident, from.place, to.place, seat) &&
          (!this.cloudChooses ||
            rehearsal.canFinish(site, to.leaving, without(to.arriving, planned))),
      );
    });
  }

  private seatsFor(planned: Seat, { site }: Place): Seat[] {
    return this.cloudChooses ? planned.kind.seatsOn(site.host) : [planned];
  }

  private takersFor(jammed: Errand[]): Errand[] {
    const kinds = new Set(jammed.flatMap(({ leaving }) => leaving.map(({ seat }) => seat.kind)));
    return this.errands.filter(({ arriving }) => arriving.some(({ kind }) => kinds.has(kind)));
  }

  /** Finds the jammed VMs any other seats, at the cost of more moves, but not those of the prize. */
  private improvise(jammed: Errand[]): void {
    const { board } = this;
    const mover = new Mover(board, this.budget);
    const holdWanted = (times: number) => {
      for (const { place, arriving } of this.errands) {
        const wanted = arriving.filter(({ kind }) => !this.movers.has(kind));
        for (const { takes } of wanted) board.hold(place, takes, times);
      }
    };
    for (const { place, column } of this.errands) {
      if (column?.change.empties) mover.closed.add(place);
    }
    holdWanted(1);
    for (const { place, leaving } of jammed) {
      for (const resident of leaving) {
        if (place.movable.includes(resident)) mover.evict([resident], place, 2);
      }
    }
    holdWanted(-1);
  }

  private bookGuests(): void {
    const { board } = this;
    for (const guest of board.problem.guests) {
      const offers = (this.takersByKind.get(guest.kind) ?? []).flatMap((errand) =>
        errand.arriving
          .filter(({ kind }) => kind === guest.kind)
          .flatMap((planned) =>
            this.seatsFor(planned, errand.place).map((seat) => ({ errand, planned, seat })),
          ),
      );
      const taken = offers.find(({ errand: { place }, seat }) =>
        board.book({ guest, place, seat }),
      );
      if (taken) taken.errand.arriving = without(taken.errand.arriving, taken.planned);
    }
  }

  /** The cloud's choice for one VM depends on those before it, so none may be left to chance. */
  private dropSpareSeats(): void {
    const spare = new Map<Kind, number>();
    for (const { leaving, arriving } of this.errands) {
      for (const { kind } of arriving) if (this.movers.has(kind)) addCount(spare, kind, 1);
      for (const { seat } of leaving) addCount(spare, seat.kind, -1);
    }
    for (const errand of this.errands.toSorted((a, b) => b.leaving.length - a.leaving.length)) {
      for (const seat of errand.arriving) {
        if ((spare.get(seat.kind) ?? 0) <= 0) continue;
        const fewer = without(errand.arriving, seat);
        if (!this.rehearsal.canFinish(errand.place.site, errand.leaving, fewer)) continue;
        errand.arriving = fewer;
        addCount(spare, seat.kind, -1);
      }
    }
  }
}

function errandsOf(board: Board, selection: Selection, random: Random): Errand[] {
  const errands: Errand[] = board.places
    .filter(({ site }) => site.isDrained)
    .map((place) => ({
      place,
      column: null,
      leaving: [...place.movable],
      arriving: [],
      refused: new Set(),
    }));
  for (const [hostClass, picks] of groupBy(selection, ([column]) => column.hostClass)) {
    const sites = shuffled(hostClass.sites, random);
    for (const [column, count] of picks) {
      for (const site of sites.splice(0, count)) {
        const { leaving, arriving } = column.change;
        const place = board.placeOf(site);
        errands.push({
          place,
          column,
          leaving: residentsIn(place.movable, leaving),
          arriving,
          refused: new Set(),
        });
      }
    }
  }
  return errands;
}

function without(seats: Seat[], seat: Seat): Seat[] {
  return seats.toSpliced(seats.indexOf(seat), 1);
}

function shuffled<T>(items: readonly T[], random: Random): T[] {
  return items
    .map((item) => ({ item, rank: random.next() }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
