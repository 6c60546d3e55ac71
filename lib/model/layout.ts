import { itemAt, range } from './collections';
import type { Cell, PagePool } from './host';

export const SMALL_PAGE_KIB = 4;

export interface UniformLayout {
  cellCount: number;
  coresPerCell: number;
  threadsPerCore: number;
  memoryMiBPerCell: number;
  hugePagesPerCell?: { sizeKiB: number; total: number }[];
}

/** Equal cells, numbered as Linux numbers x86 CPUs: every core's first thread, then the second. */
export function uniformCells(layout: UniformLayout): Cell[] {
  const { cellCount, coresPerCell, threadsPerCore, memoryMiBPerCell } = layout;
  const coreCount = cellCount * coresPerCell;
  return range(0, cellCount).map((id) => ({
    id,
    cores: range(id * coresPerCell, (id + 1) * coresPerCell).map((core) =>
      range(0, threadsPerCore).map((thread) => core + thread * coreCount),
    ),
    memoryMiB: memoryMiBPerCell,
    pages: pagePools(memoryMiBPerCell, layout.hugePagesPerCell ?? []),
  }));
}

/** The pools of a cell whose memory is in the given huge pages, and small pages for the rest. */
export function pagePools(
  memoryMiB: number,
  hugePages: { sizeKiB: number; total: number }[],
): PagePool[] {
  if (hugePages.length === 0) return [];
  let smallKiB = memoryMiB * 1024;
  for (const pool of hugePages) smallKiB -= pool.sizeKiB * pool.total;
  const small = { sizeKiB: SMALL_PAGE_KIB, total: Math.floor(smallKiB / SMALL_PAGE_KIB) };
  return [small, ...hugePages].map((pool) => ({ ...pool, reserved: 0 }));
}

/** `cells` with the node and CPU numbers of `current`, provided that both have the same shape. */
export function keepNumbering(cells: Cell[], current: Cell[]): Cell[] {
  const shapeOf = (layout: Cell[]) =>
    JSON.stringify(layout.map(({ cores }) => cores.map((core) => core.length)));
  if (shapeOf(cells) !== shapeOf(current)) return cells;
  return cells.map((cell, index) => {
    const { id, cores } = itemAt(current, index);
    return { ...cell, id, cores };
  });
}
