import type { Highs } from 'highs';
import { itemAt } from '@/lib/model/collections';
import type { Random } from '@/lib/model/random';
import type { Board } from '../board';
import type { Budget } from '../budget';
import type { Problem } from '../problem/problem';
import type { Scoreboard } from '../scoreboard';
import type { Change } from './change';
import { dive } from './dive';
import { Generator } from './generator';
import { classifyHosts, type HostClass } from './host-classes';
import { Market } from './market';
import { type Column, Master, type Relaxed } from './master';
import { Rehearsal } from './rehearsal';
import { type Selection, trimmedTo } from './selection';
import { Sequencer } from './sequence';

/** Once the prize meets its bound, only this many fruitless attempts go to saving moves. */
const PATIENCE_ONCE_OPTIMAL = 2;
/** What all the memory that a plan copies weighs against its moves. */
const SURCHARGE_IN_MOVES = 0.3;
const TOLERANCE = 1e-5;
const ORDERS_TRIED = 3;
/** How far below the highest aim successive fruitless attempts aim. */
const RETREATS = [0, 1, 4];

/** A VM that takes nothing finite fits without end, which no knapsack can count. */
export function suitsPatterns({ sites, arriving }: Problem): boolean {
  return sites.every(({ host, capacity }) =>
    arriving.every((kind) =>
      kind
        .seatsOn(host)
        .every(({ parts }) => parts.every(([main]) => Number.isFinite(capacity[main?.axis ?? -1]))),
    ),
  );
}

/** Chooses what changes on each host by putting a price on room, and orders the moves afterwards. */
export class PatternSearch {
  private readonly master: Master;
  private readonly classes: HostClass[];
  private readonly generator: Generator;
  private readonly rehearsal: Rehearsal;
  /** Columns that the scheduler refuses. */
  private readonly refused = new Set<Column>();
  /** Columns that jammed the last order, and sit out the next dive. */
  private benched: Column[] = [];
  private fruitless = 0;

  constructor(
    highs: Highs,
    private readonly board: Board,
    private readonly scoreboard: Scoreboard,
    budget: Budget,
    private readonly random: Random,
  ) {
    const { problem } = board;
    this.classes = classifyHosts(problem);
    this.master = new Master(highs, problem);
    this.generator = new Generator(problem, this.master, new Market(this.classes), scoreboard);
    this.rehearsal = new Rehearsal(problem, budget);
  }

  dispose(): void {
    this.master.dispose();
  }

  /** The aim rises while the relaxation has moves to spare, and falls with the bound, until they agree. */
  findBound(budget: Budget): void {
    const { master, generator, scoreboard } = this;
    const { moveLimit } = this.board.problem.task;
    const isWithinLimit = ({ isFined, cost }: Relaxed) => !isFined && cost <= moveLimit;
    let aim = Math.min((scoreboard.best?.won ?? 0) + 1, scoreboard.mostWon);
    const isTooLow = (relaxed: Relaxed) => aim < scoreboard.mostWon && isWithinLimit(relaxed);
    while (!scoreboard.isSettled && !budget.isOver()) {
      master.aimFor(Math.max(0, aim));
      const relaxed = generator.converge(budget, isTooLow);
      if (relaxed && isTooLow(relaxed)) {
        const affordable = (moveLimit - relaxed.cost) / Math.max(1, relaxed.prices.ofPrize);
        // Each further prize costs more than the last, so only half of the guess is taken.
        aim += Math.min(aim, Math.floor(affordable / 2)) + 1;
      } else if (aim <= scoreboard.mostWon) {
        break;
      }
      aim = Math.min(aim, scoreboard.mostWon);
    }
    generator.sharpen(budget.portion(0.5));
  }

  /** Looks for better plans until `patience` attempts in a row have found none. */
  improve(budget: Budget, patience: number): void {
    const { scoreboard, generator, board } = this;
    while (!scoreboard.isSettled && !budget.isOver()) {
      if (this.fruitless >= (scoreboard.isOptimal ? PATIENCE_ONCE_OPTIMAL : patience)) return;
      if (board.problem.options.cloudChoosesCells && !generator.accepts)
        this.startRehearsing(budget);
      const before = scoreboard.best;
      this.attempt(budget);
      const { best } = scoreboard;
      const isBetter = best?.won !== before?.won || best?.moves.length !== before?.moves.length;
      this.fruitless = isBetter ? 0 : this.fruitless + 1;
    }
  }

  /** Looks for a plan as good as the best that moves less memory. Nothing may be searched after it. */
  economise(budget: Budget): void {
    const { master, generator, classes, random, scoreboard } = this;
    const best = scoreboard.complete;
    if (!best || best.moves.length <= master.fixedMoves) return;
    this.bench([]);
    master.aimFor(best.won);
    master.setSurcharge(SURCHARGE_IN_MOVES / best.burden);
    const pricing = budget.portion(0.5);
    let relaxed = master.solve(pricing);
    while (relaxed && !pricing.isOver() && generator.extend(relaxed, classes, pricing)) {
      relaxed = master.solve(pricing);
    }
    const selection = dive({ master, generator, classes, random, budget }, best.moves.length);
    if (selection && !budget.isOver()) this.realise(selection, budget);
  }

  private attempt(budget: Budget): void {
    const { master, generator, classes, random, scoreboard } = this;
    const { moveLimit } = this.board.problem.task;
    const relaxed = this.aimWithinReach(budget.portion(0.4));
    // After a dive for the fewest moves has failed, the next may use all that are allowed.
    const isForPrize = master.aim > (scoreboard.complete?.won ?? Infinity);
    const wantedMoves = isForPrize && this.fruitless % 2 === 1 ? moveLimit : 0;
    const tools = { master, generator, classes, random, budget: budget.portion(0.8) };
    const selection = relaxed && dive(tools, wantedMoves);
    this.bench([]);
    if (selection) this.realise(trimmedTo(moveLimit, selection, this.board.problem), budget);
  }

  /** The highest aim whose relaxation keeps to the move limit, or after failures a lower one. */
  private aimWithinReach(budget: Budget): Relaxed | null {
    const { master, generator, scoreboard } = this;
    const { moveLimit } = this.board.problem.task;
    const won = scoreboard.complete?.won ?? 0;
    const top = Math.max(0, Math.min(scoreboard.mostWon, Math.max(master.aim, won) + 1));
    const retreat = itemAt(RETREATS, this.fruitless % RETREATS.length);
    let aim = Math.max(Math.min(top, won + 1), top - retreat);
    for (;;) {
      master.aimFor(aim);
      const relaxed = generator.converge(budget);
      if (!relaxed || relaxed.cost <= moveLimit + TOLERANCE || aim <= won) return relaxed;
      const excess = (relaxed.cost - moveLimit) / Math.max(1, relaxed.prices.ofPrize);
      aim = Math.max(won, aim - Math.max(1, Math.ceil(excess - TOLERANCE)));
    }
  }

  private realise(selection: Selection, budget: Budget): void {
    const { board, scoreboard, rehearsal, random } = this;
    let jammed: Column[] = [];
    for (let order = 0; order < ORDERS_TRIED; order++) {
      jammed = board.trial(() => {
        const suspects = new Sequencer(board, selection, rehearsal, budget, random).play();
        scoreboard.offer();
        return suspects;
      });
      if (jammed.length === 0 || scoreboard.isSettled || budget.isOver()) break;
    }
    if (scoreboard.isSettled) return;
    const isRefused = ({ hostClass, change }: Column) => !this.allows(hostClass, change);
    if (!this.generator.accepts && [...selection.keys()].some(isRefused)) {
      this.startRehearsing(budget);
    } else {
      this.bench(jammed.filter(({ change }) => change.leaving.length > 0 && random.next() < 0.5));
    }
  }

  private allows({ sites }: HostClass, change: Change): boolean {
    return this.rehearsal.allows(itemAt(sites, 0), change);
  }

  private startRehearsing(budget: Budget): void {
    this.generator.accepts = (hostClass, change) => this.allows(hostClass, change);
    for (const column of this.master.columns) {
      if (budget.isOver()) return;
      if (this.allows(column.hostClass, column.change)) continue;
      this.refused.add(column);
      this.master.limit(column, 0, 0);
    }
  }

  private bench(columns: Column[]): void {
    for (const column of this.benched) {
      if (!this.refused.has(column)) this.master.limit(column, 0, Infinity);
    }
    for (const column of columns) this.master.limit(column, 0, 0);
    this.benched = columns;
  }
}
