import type { Random } from '@/lib/model/random';
import type { Board, Place } from '../board';
import type { Budget } from '../budget';
import { hasRoom } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import { admits, type Resident } from '../problem/problem';
import { cheapestEviction, type Eviction } from './evictions';

interface Spot {
  place: Place;
  seat: Seat;
  cost: number;
}

type Opening = Spot & Eviction;

/** What it is guessed to cost to move a VM that fits nowhere until others move. */
const CHAIN_COST = 2.5;
/** Scales burdens so that they only break ties. */
const COST_PER_BURDEN = 1e-9;
/** How many openings are tried for a VM in the middle of a chain, and for the one at its head. */
const TRIES_IN_CHAIN = 4;
const TRIES_AT_HEAD = 40;

/** Moves VMs to the tightest gap that fits them, and opens gaps by moving others. */
export class Mover {
  /** Hosts that take no VM for now. */
  readonly closed = new Set<Place>();
  private readonly known = new Map<string, WeakMap<Place['movable'], Opening[]>>();

  constructor(
    private readonly board: Board,
    private readonly budget: Budget,
    /** Without it, the cheapest choice is always taken. */
    private readonly random?: Random,
  ) {}

  /** Moves the VMs off a host, all or none. Each may set off a chain of `depth` displacements. */
  evict(residents: readonly Resident[], from: Place, depth: number): boolean {
    const wasClosed = this.closed.has(from);
    this.closed.add(from);
    const largestFirst = residents.toSorted((a, b) => b.burden - a.burden);
    const succeeded = this.board.attempt(() =>
      largestFirst.every((resident) => this.rehouse(resident, from, depth)),
    );
    if (!wasClosed) this.closed.delete(from);
    return succeeded;
  }

  /** Clears a seat for a kind, and keeps the moves if `use` accepts the seat. */
  open(
    kind: Kind,
    depth: number,
    use: (place: Place, seat: Seat) => boolean,
    tries = TRIES_AT_HEAD,
  ): boolean {
    const { board } = this;
    const movesLeft = board.problem.task.moveLimit - board.moves.length;
    const openings = this.openings(kind, depth).filter(
      ({ residents }) => residents.length <= movesLeft,
    );
    let triesLeft = tries;
    for (const { place, seat, residents } of this.cheapestFirst(openings)) {
      if (residents.length > 0 && (triesLeft-- === 0 || this.budget.isOver())) break;
      if (board.attempt(() => this.evict(residents, place, depth) && use(place, seat))) return true;
    }
    return false;
  }

  private rehouse(resident: Resident, from: Place, depth: number): boolean {
    const { board } = this;
    const hasMovesLeft = () => board.moves.length < board.problem.task.moveLimit;
    const moveTo = (place: Place, seat: Seat) => {
      this.budget.spend(30);
      return hasMovesLeft() && board.move(resident, from, place, seat);
    };
    if (!hasMovesLeft()) return false;
    const { kind } = resident.seat;
    for (const { place, seat } of this.cheapestFirst(this.gaps(kind))) {
      if (moveTo(place, seat)) return true;
    }
    return depth > 0 && this.open(kind, depth - 1, moveTo, TRIES_IN_CHAIN);
  }

  /** The seats that are free now. The cost is what would be left over, in VMs of the kind. */
  private gaps(kind: Kind, most = Infinity): Spot[] {
    const gaps: Spot[] = [];
    for (const place of this.board.places) {
      if (!admits(place.site, kind)) continue;
      for (const seat of kind.seatsOn(place.site.host)) {
        if (!hasRoom(place.free, seat.needs) || this.closed.has(place)) continue;
        const [first] = seat.needs;
        gaps.push({ place, seat, cost: first ? (place.free[first.axis] ?? 0) / first.amount : 0 });
      }
      if (gaps.length >= most) return gaps;
    }
    this.budget.spend(this.board.places.length / 20);
    return gaps;
  }

  private openings(kind: Kind, depth: number): Opening[] {
    const { places, problem } = this.board;
    const homeless = new Set(problem.movers.filter((mover) => this.gaps(mover, 1).length === 0));
    const chainCost = depth > 0 ? CHAIN_COST : Infinity;
    const costOf = ({ seat, burden }: Resident) => {
      if (!homeless.has(seat.kind)) return 1 + COST_PER_BURDEN * burden;
      return seat.kind === kind ? Infinity : chainCost + burden / kind.burden;
    };
    const key = [kind.index, chainCost, ...Array.from(homeless, ({ index }) => index)].join();
    const known = this.known.get(key) ?? new WeakMap<Place['movable'], Opening[]>();
    this.known.set(key, known);

    const openings: Opening[] = [];
    for (const place of places) {
      if (!admits(place.site, kind) || this.closed.has(place)) continue;
      const here = known.get(place.movable) ?? this.openingsOn(place, kind, costOf);
      known.set(place.movable, here);
      openings.push(...here);
    }
    this.budget.spend(places.length / 5);
    return openings;
  }

  private openingsOn(place: Place, kind: Kind, costOf: (resident: Resident) => number): Opening[] {
    return kind.seatsOn(place.site.host).flatMap((seat) => {
      this.budget.spend(5);
      const eviction = cheapestEviction(place.free, seat.needs, place.movable, costOf);
      return eviction ? { place, seat, ...eviction } : [];
    });
  }

  /** The first choice mostly serves, so the others are sorted only when it does not. */
  private *cheapestFirst<T extends Spot>(spots: T[]): Generator<T> {
    if (spots.length === 0) return;
    const ranked = spots.map((spot) => ({
      spot,
      rank: spot.cost * (1 + (this.random?.next() ?? 0)),
    }));
    const first = ranked.reduce((best, other) => (other.rank < best.rank ? other : best));
    yield first.spot;
    for (const other of ranked.sort((a, b) => a.rank - b.rank)) {
      if (other !== first) yield other.spot;
    }
  }
}
