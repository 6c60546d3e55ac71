import { addCount, itemAt } from '@/lib/model/collections';
import type { GuestCell } from '@/lib/model/guest-cells';
import type { Cell } from '@/lib/model/host';
import { SMALL_PAGE_KIB } from '@/lib/model/layout';
import type { CellPlacement } from '@/lib/model/vm';
import type { CellLayout } from './cpu-layout';

export interface PoolState {
  sizeKiB: number;
  totalKiB: number;
  reservedKiB: number;
  usedKiB: number;
}

/** One NUMA node of a host: what it has, and what guests with a NUMA topology take from it. */
export class CellState {
  readonly id: number;
  readonly memoryMiB: number;
  readonly dedicatedCpus: ReadonlySet<number>;
  readonly sharedCpus: readonly number[];
  readonly threadsPerCore: number;
  /** Largest page size first. */
  readonly pools: PoolState[];
  readonly smallPool: PoolState;

  /** How many VMs are pinned to each CPU. More than one is a conflict that a cloud reported. */
  readonly pinCounts = new Map<number, number>();
  freeDedicated: number;
  sharedVcpusUsed = 0;
  memoryUsedMiB = 0;

  private emptyTwin: CellState | undefined;

  constructor(
    readonly spec: Cell,
    private readonly layout: CellLayout,
  ) {
    this.id = spec.id;
    this.memoryMiB = spec.memoryMiB;
    this.dedicatedCpus = layout.dedicatedCpus;
    this.sharedCpus = layout.sharedCpus;
    this.threadsPerCore = layout.threadsPerCore;
    this.pools = poolsOf(spec);
    this.smallPool = itemAt(this.pools, this.pools.length - 1);
    this.freeDedicated = this.dedicatedCpus.size;
  }

  /** Adds (+1) or takes away (-1) a guest cell's memory and floating vCPUs. */
  account(guest: GuestCell, placed: CellPlacement, sign: 1 | -1): void {
    this.memoryUsedMiB += sign * guest.memoryMiB;
    this.sharedVcpusUsed += sign * guest.floatingVcpus.length;
    const pool = this.pools.find(({ sizeKiB }) => sizeKiB === placed.pageSizeKiB) ?? this.smallPool;
    pool.usedKiB += sign * guest.memoryMiB * 1024;
  }

  accountPin(cpu: number, sign: 1 | -1): void {
    const wasPinned = this.pinCounts.has(cpu);
    addCount(this.pinCounts, cpu, sign);
    if (wasPinned !== this.pinCounts.has(cpu)) this.freeDedicated -= sign;
  }

  /** Takes on the use of a cell with the same spec. */
  copyUseOf(other: CellState): void {
    for (const [cpu, count] of other.pinCounts) this.pinCounts.set(cpu, count);
    this.freeDedicated = other.freeDedicated;
    this.sharedVcpusUsed = other.sharedVcpusUsed;
    this.memoryUsedMiB = other.memoryUsedMiB;
    for (const [index, pool] of this.pools.entries())
      pool.usedKiB = itemAt(other.pools, index).usedKiB;
  }

  /** The free dedicated threads of each core. */
  freeThreads(): number[][] {
    return this.layout.dedicatedCores.map((core) => core.filter((cpu) => !this.pinCounts.has(cpu)));
  }

  /** This cell with no VM on it: what moving VMs away could achieve at best. */
  emptied(): CellState {
    this.emptyTwin ??= new CellState(this.spec, this.layout);
    return this.emptyTwin;
  }
}

export function freeKiB(pool: PoolState): number {
  return pool.totalKiB - pool.reservedKiB - pool.usedKiB;
}

function poolsOf({ pages, memoryMiB }: Cell): PoolState[] {
  if (pages.length === 0) {
    return [{ sizeKiB: SMALL_PAGE_KIB, totalKiB: memoryMiB * 1024, reservedKiB: 0, usedKiB: 0 }];
  }
  return pages
    .map(({ sizeKiB, total, reserved }) => ({
      sizeKiB,
      totalKiB: total * sizeKiB,
      reservedKiB: reserved * sizeKiB,
      usedKiB: 0,
    }))
    .sort((a, b) => b.sizeKiB - a.sizeKiB);
}
