import { groupBy, itemAt, sum } from '@/lib/model/collections';
import { type Amount, type CellAmount, timesInto } from '@/lib/scheduler/rule';
import type { HostState } from '@/lib/scheduler/state/host-state';

interface Pool<Source> {
  source: Source;
  needed: number;
  free: number;
}

/** What a `PooledRoom` has added up. */
export interface PooledSums {
  hosts: number;
  free: number[];
}

/** The free room of some hosts, as if it lay in one piece. */
export class PooledRoom {
  hosts = 0;

  private readonly onHosts: Pool<Amount>[];
  private readonly onCells: Pool<CellAmount>[];

  constructor(
    hostAmounts: Amount[],
    cellAmounts: CellAmount[],
    private readonly most: number,
  ) {
    const checked = cellAmounts.filter((amount) => amount.checked);
    const byResource = groupBy(checked, ({ resource }) => resource);
    const isNeeded = ({ needed }: Pool<unknown>) => needed > 0;
    this.onHosts = hostAmounts
      .map((source) => ({ source, needed: source.needed, free: 0 }))
      .filter(isNeeded);
    this.onCells = Array.from(byResource.values(), (alike) => ({
      source: itemAt(alike, 0),
      needed: sum(alike, ({ needed }) => needed),
      free: 0,
    })).filter(isNeeded);
  }

  add(host: HostState): void {
    this.hosts++;
    for (const pool of this.onHosts)
      pool.free += Math.max(0, pool.source.capacity(host) - pool.source.used(host));
    for (const pool of this.onCells) {
      for (const cell of host.cells) pool.free += Math.max(0, pool.source.free(cell, host));
    }
  }

  get sums(): PooledSums {
    return { hosts: this.hosts, free: this.pools.map(({ free }) => free) };
  }

  /** Adds the sums of the same amounts on other hosts. */
  absorb({ hosts, free }: PooledSums): void {
    this.hosts += hosts;
    for (const [index, pool] of this.pools.entries()) pool.free += itemAt(free, index);
  }

  get slots(): number {
    if (this.hosts === 0) return 0;
    return Math.min(this.most, ...this.pools.map(({ needed, free }) => timesInto(needed, free)));
  }

  private get pools(): Pool<unknown>[] {
    return [...this.onHosts, ...this.onCells];
  }
}
