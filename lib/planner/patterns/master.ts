import type { Highs, Model } from 'highs';
import { addCount, itemAt, sum } from '@/lib/model/collections';
import type { Budget } from '../budget';
import type { Kind } from '../problem/kind';
import type { Problem } from '../problem/problem';
import { type Change, keyOf, type Prices } from './change';
import type { HostClass } from './host-classes';

export interface Candidate {
  hostClass: HostClass;
  change: Change;
}

/** A change that the master may give to any number of a class's hosts. */
export interface Column extends Candidate {
  index: number;
  /** Its coefficient in each row. */
  terms: Map<number, number>;
}

/** The optimum of the master, in which a host may take a fraction of a change. */
export interface Relaxed {
  /** The moves, and the fines for what is not met. */
  cost: number;
  isFined: boolean;
  prices: Prices;
  /** The columns in use, with the number of hosts that take each. */
  levels: Map<Column, number>;
  /** The profit that a new column of the class must beat. */
  hurdleOf(hostClass: HostClass): number;
}

const PRIZE_ROW = 0;
const FIRST_FINE = 8;
const PRIMAL_SIMPLEX = 4;
const DUAL_SIMPLEX = 1;
const TOLERANCE = 1e-7;

/**
 * The linear programme that picks changes for hosts, with the fewest moves. Its rows ask for
 * enough of the prize, a seat for each VM that leaves or waits, and one change a host. Any of the
 * first two may be bought off with a fine, so that it always has a solution.
 */
export class Master {
  readonly columns: Column[] = [];
  /** The moves off drained hosts, which every plan makes. */
  readonly fixedMoves: number;
  /** The least that each row of prizes or seats must reach. */
  private readonly demands: number[] = [0];
  fine = FIRST_FINE;

  private surcharge = 0;
  private readonly model: Model;
  private readonly rowOfKind = new Map<Kind, number>();
  private readonly classRows = new Map<HostClass, { row: number; keys: Set<string> }>();

  constructor(
    private readonly highs: Highs,
    private readonly problem: Problem,
  ) {
    for (const kind of problem.arriving) {
      this.rowOfKind.set(kind, kind === problem.target ? PRIZE_ROW : this.demands.push(0) - 1);
    }
    const { displaced } = problem;
    this.fixedMoves = displaced.length;
    for (const { kind } of [...problem.guests, ...displaced.map(({ seat }) => seat)]) {
      const row = this.rowOf(kind);
      this.demands[row] = itemAt(this.demands, row) + 1;
    }

    this.model = highs.createModel();
    this.model.options.set({ output_flag: false, presolve: 'off' });
    for (const [row, demand] of this.demands.entries()) {
      this.model.addRow(demand, Infinity, { indices: [], values: [] });
      this.model.addCol(this.fine, 0, Infinity, { indices: [row], values: [1] });
    }
  }

  dispose(): void {
    this.model.dispose();
  }

  get aim(): number {
    return itemAt(this.demands, PRIZE_ROW);
  }

  aimFor(won: number): void {
    this.demands[PRIZE_ROW] = won;
    this.model.changeRowBounds(PRIZE_ROW, won, Infinity);
  }

  setFine(fine: number): void {
    this.fine = fine;
    for (const row of this.demands.keys()) this.model.changeColCost(row, fine);
  }

  /** From now on each move also costs this much for each unit of its VM's burden. */
  setSurcharge(surcharge: number): void {
    this.surcharge = surcharge;
    const first = this.demands.length;
    if (this.columns.length === 0) return;
    this.model.changeColsCost(
      { kind: 'range', from: first, to: first + this.columns.length - 1 },
      this.columns.map((column) => this.costOf(column)),
    );
  }

  /** What the seats that every plan must find are worth. */
  worthOfDemand({ ofKind }: Prices): number {
    return sum(this.rowOfKind, ([kind, row]) =>
      row === PRIZE_ROW ? 0 : itemAt(this.demands, row) * itemAt(ofKind, kind.index),
    );
  }

  /** Returns how many of the candidates were new. */
  add(candidates: Candidate[]): number {
    const added: Column[] = [];
    for (const { hostClass, change } of candidates) {
      const { row, keys } = this.rowOfClass(hostClass);
      const key = keyOf(change);
      if (keys.has(key)) continue;
      keys.add(key);
      const terms = new Map([[row, 1]]);
      for (const { kind } of change.arriving) addCount(terms, this.rowOf(kind), 1);
      for (const { kind } of change.leaving) addCount(terms, this.rowOf(kind), -1);
      if (change.empties) addCount(terms, PRIZE_ROW, 1);
      added.push({ hostClass, change, terms, index: this.columns.length + added.length });
    }
    if (added.length === 0) return 0;
    this.columns.push(...added);
    this.model.addCols({
      cost: Float64Array.from(added, (column) => this.costOf(column)),
      lower: new Float64Array(added.length),
      upper: new Float64Array(added.length).fill(Infinity),
      matrix: matrixOf(added, this.demands.length + this.classRows.size),
    });
    this.model.options.set('simplex_strategy', PRIMAL_SIMPLEX);
    return added.length;
  }

  limit(column: Column, least: number, most: number): void {
    this.model.changeColBounds(this.demands.length + column.index, least, most);
    this.model.options.set('simplex_strategy', DUAL_SIMPLEX);
  }

  /** Null if the solver fails, which only limits that contradict each other should cause. */
  solve(budget: Budget): Relaxed | null {
    const { modelStatus } = this.model.run();
    const iterations = Number(this.model.info.get('simplex_iteration_count'));
    budget.spend(300 + this.columns.length * (1 + Math.max(0, iterations) / 50));
    if (modelStatus !== this.highs.constants.modelStatus.optimal) return null;

    const { colValue, rowDual } = this.model.getSolution();
    const priceOfRow = (row: number) =>
      itemAt(rowDual, row) > TOLERANCE ? itemAt(rowDual, row) : 0;
    const levels = new Map<Column, number>();
    for (const column of this.columns) {
      const level = itemAt(colValue, this.demands.length + column.index);
      if (level > TOLERANCE) levels.set(column, level);
    }
    const moves = sum(levels, ([{ change }, level]) => level * change.leaving.length);
    const unmet = sum(this.demands.keys(), (row) => itemAt(colValue, row));
    return {
      cost: this.fixedMoves + moves + this.fine * unmet,
      isFined: unmet > TOLERANCE,
      prices: this.pricesFrom(priceOfRow),
      levels,
      hurdleOf: (hostClass) => -(rowDual[this.classRows.get(hostClass)?.row ?? -1] ?? 0),
    };
  }

  private pricesFrom(priceOfRow: (row: number) => number): Prices {
    const kindCount = Math.max(0, ...this.problem.arriving.map(({ index }) => index + 1));
    const ofKind = new Float64Array(kindCount);
    for (const [kind, row] of this.rowOfKind) ofKind[kind.index] = priceOfRow(row);
    const ofPrize = this.problem.task.prize ? priceOfRow(PRIZE_ROW) : 0;
    return { ofKind, ofPrize, ofBurden: this.surcharge };
  }

  private costOf({ change }: Column): number {
    return sum(change.leaving, ({ kind }) => 1 + this.surcharge * kind.burden);
  }

  private rowOf(kind: Kind): number {
    const row = this.rowOfKind.get(kind);
    if (row === undefined) throw new Error(`Kind ${kind.index} has no row.`);
    return row;
  }

  /** A class gets its row with its first column: most hosts of a large cluster never change. */
  private rowOfClass(hostClass: HostClass): { row: number; keys: Set<string> } {
    const known = this.classRows.get(hostClass);
    if (known) return known;
    const created = { row: this.demands.length + this.classRows.size, keys: new Set<string>() };
    this.model.addRow(-Infinity, hostClass.sites.length, { indices: [], values: [] });
    this.classRows.set(hostClass, created);
    return created;
  }
}

function matrixOf(columns: Column[], numRows: number) {
  const starts = [0];
  for (const { terms } of columns) starts.push(itemAt(starts, starts.length - 1) + terms.size);
  return {
    format: 'csc' as const,
    numRows,
    numCols: columns.length,
    starts: Int32Array.from(starts),
    indices: Int32Array.from(columns.flatMap(({ terms }) => [...terms.keys()])),
    values: Float64Array.from(columns.flatMap(({ terms }) => [...terms.values()])),
  };
}
