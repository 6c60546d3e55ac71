import { sum } from '@/lib/model/collections';
import type { Cell, PagePool } from '@/lib/model/host';
import { SMALL_PAGE_KIB } from '@/lib/model/layout';
import { formatPageSize } from '@/lib/model/words';
import type { PageReserve } from '../nova-conf/values';
import type { TopologyCell } from '../topology/topology';

/** A cell's pools: as the files list them, else as they were. Earlier reserves stay. */
export function pagesOf(
  cell: TopologyCell,
  memoryMiB: number,
  earlier: Cell | undefined,
  notes: string[],
): PagePool[] {
  if (cell.pages === null) {
    if (!earlier || earlier.memoryMiB === memoryMiB) return earlier?.pages ?? [];
    return refitSmallPages(cell.id, earlier.pages, memoryMiB, notes);
  }
  const pools = Object.entries(cell.pages).map(([size, total]) => {
    const sizeKiB = Number(size);
    const reserved = earlier?.pages.find((pool) => pool.sizeKiB === sizeKiB)?.reserved ?? 0;
    return { sizeKiB, total, reserved };
  });
  if (cell.memoryKiB === null) return refitSmallPages(cell.id, pools, memoryMiB, notes);
  if (kibIn(pools) > cell.memoryKiB) notes.push(excessPagesNote(cell.id));
  return pools;
}

/** Where memory and pages come from different sources, small pages are what huge ones leave. */
function refitSmallPages(id: number, pools: PagePool[], memoryMiB: number, notes: string[]) {
  const [small, ...huge] = pools.toSorted((a, b) => a.sizeKiB - b.sizeKiB);
  if (!small) return [];
  const restKiB = memoryMiB * 1024 - kibIn(huge);
  if (restKiB < 0) notes.push(excessPagesNote(id));
  notes.push(
    `Memory that is not in huge pages is taken as ${formatPageSize(small.sizeKiB)} pages.`,
  );
  return [{ ...small, total: Math.floor(Math.max(0, restKiB) / small.sizeKiB) }, ...huge];
}

function kibIn(pools: PagePool[]): number {
  return sum(pools, (pool) => pool.sizeKiB * pool.total);
}

function excessPagesNote(id: number): string {
  return `The pages of NUMA node ${id} add up to more than its memory. Check both.`;
}

/** Replaces the cells' reserves with those of `reserved_huge_pages`. */
export function reservePages(cells: Cell[], reserves: PageReserve[], notes: string[]): Cell[] {
  const applied = new Set<PageReserve>();
  const reservedCells = cells.map((cell) => {
    const own = reserves.filter((reserve) => reserve.cell === cell.id);
    const pages = poolsToReserveFrom(cell, own).map((pool) => {
      const reserve = own.find(({ sizeKiB }) => sizeKiB === pool.sizeKiB);
      if (reserve) applied.add(reserve);
      return { ...pool, reserved: reserve?.count ?? 0 };
    });
    return { ...cell, pages };
  });
  for (const { cell, sizeKiB } of reserves.filter((reserve) => !applied.has(reserve))) {
    notes.push(
      `The reserve of ${formatPageSize(sizeKiB)} pages on NUMA node ${cell} is left out, because no such pages are known there. Only virsh capabilities lists them.`,
    );
  }
  return reservedCells;
}

/** A cell without pools is all small pages, and needs that pool spelled out to hold a reserve. */
function poolsToReserveFrom(cell: Cell, reserves: PageReserve[]): PagePool[] {
  const reservesSmall = reserves.some(({ sizeKiB }) => sizeKiB === SMALL_PAGE_KIB);
  if (cell.pages.length > 0 || !reservesSmall) return cell.pages;
  return [
    { sizeKiB: SMALL_PAGE_KIB, total: (cell.memoryMiB * 1024) / SMALL_PAGE_KIB, reserved: 0 },
  ];
}
