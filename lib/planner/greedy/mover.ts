import type { Random } from '@/lib/model/random';
import type { Vm } from '@/lib/model/vm';
import { runningAt } from '@/lib/scheduler/schedule';
import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { hasRoom } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import { admits, type Guest, type Resident } from '../problem/problem';
import { groupAllows } from '../problem/staying';
import { cheapestEviction, type Eviction } from './evictions';
import { Ranking, type Spot } from './ranking';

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
  private readonly gapsByKind = new Map<Kind, Ranking<Spot>>();
  private readonly openingsByKey = new Map<string, Ranking<Opening>>();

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

  /** Clears a seat for a VM, and keeps the moves if `use` accepts the seat. */
  open(
    { vm, kind }: Guest,
    depth: number,
    use: (place: Place, seat: Seat) => boolean,
    tries = TRIES_AT_HEAD,
  ): boolean {
    const { board } = this;
    const movesLeft = board.problem.task.moveLimit - board.moves.length;
    const openings = this.openings(kind, depth).cheapestFirst(this.wantedBy(vm));
    let triesLeft = tries;
    for (const { place, seat, residents } of openings) {
      if (residents.length > 0 && (triesLeft-- === 0 || this.budget.isOver())) break;
      if (residents.length > movesLeft) continue;
      if (board.attempt(() => this.evict(residents, place, depth) && use(place, seat))) return true;
    }
    return false;
  }

  private rehouse(resident: Resident, from: Place, depth: number): boolean {
    const { board } = this;
    const hasMovesLeft = () => board.moves.length < board.problem.task.moveLimit;
    const moveTo = (place: Place, seat: Seat) => {
      this.budget.spend(WORK_PER_MOVE);
      return hasMovesLeft() && board.move(resident, from, place, seat);
    };
    if (!hasMovesLeft()) return false;
    const { vm } = resident;
    const { kind } = resident.seat;
    for (const { place, seat } of this.gaps(kind).cheapestFirst(this.wantedBy(vm))) {
      if (moveTo(place, seat)) return true;
    }
    return (
      depth > 0 &&
      !this.budget.isOver() &&
      this.open({ vm, kind }, depth - 1, moveTo, TRIES_IN_CHAIN)
    );
  }

  /** The hosts that are open, and that the VM's group would accept once its guests have started. */
  private wantedBy(vm: Vm): (place: Place) => boolean {
    const { problem, bookings } = this.board;
    const { state, filters } = problem;
    const allows = state.trial(() => {
      for (const { guest, place } of bookings) {
        if (vm.group === null || guest.vm.group !== vm.group) continue;
        state.put(runningAt(guest.vm, { host: place.site.host.name, cells: [] }));
      }
      return groupAllows(state, vm, filters);
    });
    return (place) => !this.closed.has(place) && allows(place.site.host);
  }

  /** The seats that are free now. The cost is the room there, counted in VMs of the kind. */
  private gaps(kind: Kind): Ranking<Spot> {
    const gaps =
      this.gapsByKind.get(kind) ??
      this.rank(kind, (place, seat) => {
        if (!hasRoom(place.free, seat.needs)) return null;
        const [first] = seat.needs;
        return { place, seat, cost: first ? (place.free[first.axis] ?? 0) / first.amount : 0 };
      });
    this.gapsByKind.set(kind, gaps);
    return gaps;
  }

  /** The seats that could be cleared. The cost is a guess at the moves. */
  private openings(kind: Kind, depth: number): Ranking<Opening> {
    const homeless = new Set(this.board.problem.movers.filter((each) => this.gaps(each).isEmpty));
    const chainCost = depth > 0 ? CHAIN_COST : Infinity;
    const costOf = ({ seat, burden }: Resident) => {
      if (!homeless.has(seat.kind)) return 1 + COST_PER_BURDEN * burden;
      return seat.kind === kind ? Infinity : chainCost + burden / kind.burden;
    };
    const key = [kind.index, chainCost, ...Array.from(homeless, ({ index }) => index)].join();
    const openings =
      this.openingsByKey.get(key) ??
      this.rank(kind, (place, seat) => {
        this.budget.spend(10);
        const eviction = cheapestEviction(place.free, seat.needs, place.movable, costOf);
        return eviction && { place, seat, residents: eviction.residents, cost: eviction.cost };
      });
    this.openingsByKey.set(key, openings);
    return openings;
  }

  private rank<T extends Spot>(kind: Kind, spotAt: (place: Place, seat: Seat) => T | null) {
    return new Ranking(this.board, this.budget, (place) => {
      const spots: T[] = [];
      for (const seat of admits(place.site, kind) ? kind.seatsOn(place.site.host) : []) {
        const spot = spotAt(place, seat);
        if (spot && this.random) spot.cost *= 1 + this.random.next();
        if (spot) spots.push(spot);
      }
      return spots;
    });
  }
}
