import type { Request } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import type { CellState } from '@/lib/scheduler/state/cell-state';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { TwinOf } from './hardware';

/** What a VM, or one of its guest cells, takes of one dimension. */
export interface Share {
  dimension: string;
  amount: number;
  /** Whether a lack of it refuses the VM. */
  checked: boolean;
}

export interface Demand {
  host: Share[];
  cells: Share[][];
}

/** An amount at one position of a host's vector. */
export interface Charge {
  axis: number;
  amount: number;
}

/** A host's amounts: its own dimensions first, then those of each cell in turn. */
export type Vector = Float64Array;

interface HostDimension {
  capacity(host: HostState): number;
  used(host: HostState): number;
}

type CellDimension = (cell: CellState, host: HostState) => number;

/** The quantities that the policy's additive rules declare. None is named in the planner. */
export class Dimensions {
  private readonly ofHost = new Map<string, HostDimension>();
  private readonly ofCell = new Map<string, CellDimension>();

  constructor(
    private readonly state: ClusterState,
    private readonly twinOf: TwinOf,
  ) {}

  /** Learns the dimensions that a request is checked on. Declare every request before the rest. */
  declare(request: Request, filters: readonly Filter[]): Demand {
    const demand: Demand = { host: [], cells: [] };
    for (const filter of filters) {
      for (const amount of filter.amounts?.(request, this.state) ?? []) {
        if (amount.needed === 0) continue;
        const dimension = `${filter.id}/${amount.resource}`;
        this.ofHost.set(dimension, loosest(this.ofHost.get(dimension), amount, this.state));
        demand.host.push({ dimension, amount: amount.needed, checked: true });
      }
      for (const [index, claim] of (filter.cellClaims?.(request, this.state) ?? []).entries()) {
        const shares = demand.cells[index] ?? [];
        demand.cells[index] = shares;
        for (const { resource, needed, checked, free } of claim.amounts) {
          if (needed === 0) continue;
          const dimension = `${filter.id}/${resource}`;
          if (checked) this.ofCell.set(dimension, free);
          shares.push({ dimension, amount: needed, checked });
        }
      }
    }
    return demand;
  }

  /** Null for `cell` means the host itself. Shares that no VM is checked on are left out. */
  charges(shares: Share[], cell: number | null): Charge[] {
    const names = [...(cell === null ? this.ofHost : this.ofCell).keys()];
    const start = cell === null ? 0 : this.ofHost.size + cell * this.ofCell.size;
    return shares
      .filter(({ dimension }) => names.includes(dimension))
      .map(({ dimension, amount }) => ({ axis: start + names.indexOf(dimension), amount }));
  }

  /** What is free now. */
  free(host: HostState): Vector {
    return this.read(host, host.cells, ({ capacity, used }) => capacity(host) - used(host));
  }

  /** What would be free with no VM on the host. */
  capacity(host: HostState): Vector {
    const cells =
      this.ofCell.size === 0 ? [] : this.twinOf(host).cells.map((cell) => cell.emptied());
    return this.read(host, cells, ({ capacity }) => capacity(host));
  }

  private read(
    host: HostState,
    cells: CellState[],
    amountOf: (dimension: HostDimension) => number,
  ): Vector {
    const vector = new Float64Array(this.ofHost.size + cells.length * this.ofCell.size);
    let axis = 0;
    for (const dimension of this.ofHost.values()) vector[axis++] = amountOf(dimension);
    for (const cell of cells) {
      for (const free of this.ofCell.values()) vector[axis++] = free(cell, host);
    }
    return vector;
  }
}

/** Two copies of a flavor may give one resource different caps. A bound must allow the larger. */
function loosest(
  known: HostDimension | undefined,
  added: HostDimension,
  { hosts }: ClusterState,
): HostDimension {
  if (!known) return added;
  return hosts.some((host) => added.capacity(host) > known.capacity(host)) ? added : known;
}

export function amountOn(charges: readonly Charge[], axis: number): number {
  for (const charge of charges) {
    if (charge.axis === axis) return charge.amount;
  }
  return 0;
}

export function hasRoom(free: Vector, needs: readonly Charge[]): boolean {
  for (const { axis, amount } of needs) {
    if ((free[axis] ?? 0) < amount) return false;
  }
  return true;
}

/** How many times `needs` fits. */
export function timesRoom(free: Vector, needs: readonly Charge[]): number {
  let times = Infinity;
  for (const { axis, amount } of needs) {
    times = Math.min(times, Math.floor((free[axis] ?? 0) / amount));
  }
  return Math.max(0, times);
}

export function take(free: Vector, charges: readonly Charge[], times = 1): void {
  for (const { axis, amount } of charges) free[axis] = (free[axis] ?? 0) - times * amount;
}

export function giveBack(free: Vector, charges: readonly Charge[], times = 1): void {
  take(free, charges, -times);
}
