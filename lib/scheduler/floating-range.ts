import { sortCpus } from '@/lib/model/cpu-set';
import type { Priority } from '@/lib/model/vm';
import type { HostState } from './state/host-state';

/**
 * The CPUs that a floating vCPU may run on: the shared set, and for a low-priority VM on a host
 * with mixing the whole dedicated set too, pinned or not. `cellId` confines it to one NUMA node.
 * It is derived from the host each time, so a migrated VM gets its destination's range.
 */
export function floatingRange(
  host: HostState,
  priority: Priority | null,
  cellId?: number,
): number[] {
  const borrows = priority === 'low' && host.spec.priorityMix;
  const cells = host.cells.filter((cell) => cellId === undefined || cell.id === cellId);
  return sortCpus(
    cells.flatMap((cell) =>
      borrows ? [...cell.sharedCpus, ...cell.dedicatedCpus] : cell.sharedCpus,
    ),
  );
}
