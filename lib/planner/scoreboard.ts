import { sum } from '@/lib/model/collections';
import { type Board, type Booking, type Move, type Place, tradesOf } from './board';
import type { PlanProgress } from './plan';
import { isFreed, Tally } from './prize/tally';

/** A plan that the scheduler has allowed move by move. */
export interface Solution {
  moves: Move[];
  bookings: Booking[];
  /** VMs that could move and are still on a drained host. */
  stranded: number;
  /** Slots or empty hosts. 0 for a task without a prize. */
  won: number;
  /** The preferences that its moves go against. */
  trades: number;
  burden: number;
}

/** Every plan obeys `moves >= base + perPrize × won`. An infinite base means that there is none. */
export interface Cut {
  base: number;
  perPrize: number;
}

/** A drain that cannot finish is not worth stirring the whole cluster for one VM more. */
const MOVES_PER_STRANDED = 6;
/** Keeps rounding errors from tightening a bound. */
const TOLERANCE = 1e-5;

function freedPlaces({ places, bookings }: Board): Place[] {
  const booked = new Set(bookings.map(({ place }) => place));
  return places.filter((place) => isFreed(place) && !booked.has(place));
}

/** The best plan and the best bound so far. Every solver reports to it. */
export class Scoreboard {
  best: Solution | null = null;
  readonly tally: Tally;
  private readonly cuts: Cut[] = [];
  private readonly floors: { won: number; moves: number }[] = [];
  private incumbent: Solution | null = null;
  private mostPrizes = Infinity;

  constructor(private readonly board: Board) {
    this.tally = new Tally(board);
  }

  /** Keeps the plan on the board if it is the best so far, and says whether it was. */
  offer({ winsTie = false } = {}): boolean {
    const { moves, bookings, places, problem } = this.board;
    if (bookings.length < problem.guests.length || moves.length > problem.task.moveLimit) {
      return false;
    }
    const solution = {
      moves: [...moves],
      bookings: [...bookings],
      stranded: sum(places, ({ site, movable }) => (site.isDrained ? movable.length : 0)),
      won: this.countWon(),
      trades: tradesOf(moves),
      burden: sum(moves, ({ resident }) => resident.burden),
    };
    const order = this.best ? this.compare(solution, this.best) : -1;
    if (order > 0 || (order === 0 && !winsTie)) return false;
    if (!this.board.canStart(bookings)) return false;
    this.best = solution;
    this.report();
    return true;
  }

  /** Lets the best plan stand against any that is only lighter, since people have seen it. */
  favourBest(): void {
    this.incumbent = this.best;
  }

  get isIncumbentBest(): boolean {
    return this.best !== null && this.best === this.incumbent;
  }

  addCut(cut: Cut): void {
    const { isComplete, task } = this.board.problem;
    if (!isComplete) return;
    const before = this.progress().bound;
    this.cuts.push(cut);
    if (cut.perPrize > 0) this.capPrizes((task.moveLimit - cut.base) / cut.perPrize);
    if (this.progress().bound !== before) this.report();
  }

  /** Notes that no plan wins this much, or more, in fewer moves. */
  addFloor(won: number, moves: number): void {
    const { isComplete, task } = this.board.problem;
    if (!isComplete) return;
    this.floors.push({ won, moves });
    if (moves > task.moveLimit) this.capPrizes(won - 1);
    this.report();
  }

  capPrizes(most: number): void {
    if (!this.board.problem.isComplete) return;
    this.mostPrizes = Math.min(this.mostPrizes, Math.floor(most + TOLERANCE));
  }

  /** No plan wins more. */
  get mostWon(): number {
    return this.board.problem.task.prize ? this.mostPrizes : 0;
  }

  /** No plan wins this much in fewer moves. */
  fewestMoves(won: number): number {
    const least = Math.max(
      ...this.cuts.map(({ base, perPrize }) => base + perPrize * won),
      ...this.floors.map((floor) => (won >= floor.won ? floor.moves : 0)),
    );
    return Math.max(0, Math.ceil(least - TOLERANCE));
  }

  /** The best plan, if it does all that the task asks. */
  get complete(): Solution | null {
    return this.best?.stranded === 0 ? this.best : null;
  }

  get isImpossible(): boolean {
    const fewest = this.fewestMoves(0);
    return fewest === Infinity || fewest > this.board.problem.task.moveLimit;
  }

  /** Whether the value of the best plan meets the bound. */
  get isOptimal(): boolean {
    const { value, bound } = this.progress();
    return value !== null && value === bound;
  }

  /** Whether nothing is left to find, not even the same prize in fewer moves. */
  get isSettled(): boolean {
    const best = this.complete;
    if (!best) return this.isImpossible;
    return this.isOptimal && best.moves.length <= this.fewestMoves(best.won);
  }

  progress(): PlanProgress {
    const best = this.complete;
    const [value, bound] = this.board.problem.task.prize
      ? [best?.won, this.mostWon]
      : [best?.moves.length, this.fewestMoves(0)];
    return { value: value ?? null, bound: Number.isFinite(bound) ? bound : null };
  }

  private report(): void {
    this.board.problem.options.onProgress?.(this.progress());
  }

  /** What the plan on the board wins. */
  countWon(): number {
    const { prize } = this.board.problem.task;
    if (!prize) return 0;
    return prize.kind === 'slots' ? this.tally.slots() : freedPlaces(this.board).length;
  }

  /** Below zero if `a` is the better. */
  private compare(a: Solution, b: Solution): number {
    const costOf = ({ moves, stranded }: Solution) => moves.length + MOVES_PER_STRANDED * stranded;
    // A finished drain beats any that is not.
    return (
      Math.sign(a.stranded) - Math.sign(b.stranded) ||
      b.won - a.won ||
      costOf(a) - costOf(b) ||
      a.trades - b.trades ||
      (b === this.incumbent ? 0 : a.burden - b.burden)
    );
  }
}
