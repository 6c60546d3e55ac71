import { sum } from '@/lib/model/collections';
import type { PageRequest } from '@/lib/model/page-size';
import type { CellAmount, CellClaim } from '../rule';
import { freeKiB } from '../state/cell-state';
import { type CellDemand, candidatePools, cellRoom, PINNED_PAGE_CHECK_SINCE } from './cell-room';

/** The sums behind `cellRoom`, for solvers. It leaves out which threads and pools are free. */
export function cellClaim(demand: CellDemand): CellClaim {
  const { guest, shape, dedicatedCpus, novaRelease } = demand;
  const isPinned = shape.cpuPolicy !== 'shared';
  const isFloating = shape.cpuPolicy !== 'dedicated';
  const checksPages = novaRelease >= PINNED_PAGE_CHECK_SINCE;
  const amounts: CellAmount[] = [
    {
      resource: 'dedicated-cpus',
      needed: dedicatedCpus,
      checked: isPinned,
      free: (cell) => cell.freeDedicated,
    },
    {
      resource: 'shared-vcpus',
      needed: guest.floatingVcpus.length,
      checked: isFloating,
      free: (cell, { spec }) =>
        Math.floor(cell.sharedCpus.length * spec.cpuRatio) - cell.sharedVcpusUsed,
    },
    {
      resource: 'memory',
      needed: guest.memoryMiB,
      checked: isFloating,
      free: (cell, { spec }) => Math.floor(cell.memoryMiB * spec.ramRatio) - cell.memoryUsedMiB,
    },
    {
      resource: 'real-memory',
      needed: guest.memoryMiB,
      checked: isPinned && !checksPages,
      free: (cell) => cell.memoryMiB - cell.memoryUsedMiB,
    },
    pagesAmount(
      shape.pageRequest ?? 'small',
      guest.memoryMiB,
      shape.pageRequest !== null || (isPinned && checksPages),
    ),
  ];
  return { amounts, suits: (cell, host) => cellRoom(cell.emptied(), demand, host.spec) > 0 };
}

function pagesAmount(request: PageRequest, needed: number, checked: boolean): CellAmount {
  return {
    resource: `pages:${request}`,
    needed,
    checked,
    free(cell) {
      const pools = candidatePools(cell, request);
      // One overdrawn pool takes nothing from the others.
      const floor = pools.length > 1 ? 0 : -Infinity;
      return sum(pools, (pool) => Math.max(floor, Math.floor(freeKiB(pool) / 1024)));
    },
  };
}
