import { itemAt, range } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { burdenOf } from '../mobility';
import {
  type Charge,
  type Demand,
  type Dimensions,
  type Share,
  take,
  timesRoom,
  type Vector,
} from './dimensions';

/** One way for a VM to sit on a host. Equal seats are the same object. */
export interface Seat {
  key: string;
  kind: Kind;
  /** The position of each guest cell's host cell in the host's list. */
  cells: number[];
  /** What must be free for the VM to arrive. */
  needs: Charge[];
  /** What the VM holds once it is there. */
  takes: Charge[];
  /** The needs on each cell, or those on the host for a VM that has no cells. */
  parts: Charge[][];
}

/** A guest of 4 unequal nodes has 1,680 seats on 8. Only this many are tried. */
const MOST_SEATS = 256;

/** VMs that the compiled rules cannot tell apart. Solvers count them instead of naming them. */
export class Kind {
  readonly burden: number;
  private readonly hasEqualCells: boolean;
  private readonly seatsByCells = new Map<number | string, Seat>();
  private readonly seatsByCellCount: Seat[][] = [];

  constructor(
    readonly index: number,
    readonly sample: Vm,
    readonly demand: Demand,
    /** By host index: 1 where the VM could go if there were room. */
    readonly eligible: Uint8Array,
    private readonly dimensions: Dimensions,
  ) {
    this.burden = burdenOf(sample);
    this.hasEqualCells = new Set(demand.cells.map((shares) => JSON.stringify(shares))).size <= 1;
  }

  seatsOn(host: HostState): Seat[] {
    const cellCount = host.cells.length;
    this.seatsByCellCount[cellCount] ??= this.listSeats(cellCount);
    return this.seatsByCellCount[cellCount];
  }

  /** How many such VMs go into `free`, seat by seat. A guess: another order may fit more. */
  roughSlots(host: HostState, free: Vector): number {
    const left = free.slice();
    let slots = 0;
    for (const { needs } of this.seatsOn(host)) {
      const times = timesRoom(left, needs);
      take(left, needs, times);
      slots += times;
    }
    return slots;
  }

  /** False where `seatsOn` is cut short, so that a search of its seats proves nothing. */
  listsEverySeat(host: HostState): boolean {
    return this.seatsOn(host).length < MOST_SEATS;
  }

  seatAt(host: HostState, placement: Placement): Seat {
    // Without a known layout, use is counted for the host as a whole.
    if (!host.hasKnownLayout) return this.seat([]);
    const cells = placement.cells.map(({ cell }) => host.cells.findIndex(({ id }) => id === cell));
    return this.seat(this.hasEqualCells ? cells.sort((a, b) => a - b) : cells);
  }

  private listSeats(cellCount: number): Seat[] {
    const seats: Seat[] = [];
    const extend = (cells: number[]): void => {
      if (cells.length === this.demand.cells.length) {
        seats.push(this.seat(cells));
        return;
      }
      const first = this.hasEqualCells ? (cells.at(-1) ?? -1) + 1 : 0;
      for (const cell of range(first, cellCount)) {
        if (seats.length < MOST_SEATS && !cells.includes(cell)) extend([...cells, cell]);
      }
    };
    if (this.demand.cells.length <= cellCount) extend([]);
    return seats;
  }

  private seat(cells: number[]): Seat {
    // Every VM asks for its seat, and most have one cell, which needs no text to find.
    const name = cells.length === 1 ? itemAt(cells, 0) : cells.join('+');
    const known = this.seatsByCells.get(name);
    if (known) return known;

    const needs = this.charges(cells, (share) => share.checked);
    const takes = this.charges(cells, () => true);
    const seat = {
      key: `${this.index}@${name}`,
      kind: this,
      cells,
      needs: [...needs.onCells.flat(), ...needs.onHost],
      takes: [...takes.onCells.flat(), ...takes.onHost],
      parts: needs.onCells.length > 0 ? needs.onCells : [needs.onHost],
    };
    this.seatsByCells.set(name, seat);
    return seat;
  }

  private charges(cells: number[], counts: (share: Share) => boolean) {
    const { dimensions, demand } = this;
    // A cloud may report a VM on a cell that its host lacks.
    const onCells = cells.flatMap((cell, guest) =>
      cell < 0 ? [] : [dimensions.charges(itemAt(demand.cells, guest).filter(counts), cell)],
    );
    return { onCells, onHost: dimensions.charges(demand.host.filter(counts), null) };
  }
}
