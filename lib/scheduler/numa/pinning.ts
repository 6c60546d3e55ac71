import type { ThreadPolicy } from '@/lib/model/cpu-policy';
import type { CellState } from '../state/cell-state';

/**
 * The CPUs that Nova pins `count` vCPUs to, or fewer than `count` if the cell cannot take them.
 * It takes as many threads from each core as it can take evenly, so that whole cores fill first.
 * With 2 + 2 + 1 threads free, four vCPUs get the two whole cores, and five get everything.
 */
export function choosePins(cell: CellState, count: number, policy: ThreadPolicy): number[] {
  const cores = cell.freeThreads();
  const fewestThreads = policy === 'require' ? 2 : 1;
  let most: number[] = [];
  for (let threads = cell.threadsPerCore; threads >= fewestThreads; threads--) {
    const usable = cores.flatMap((core) => (core.length >= threads ? core.slice(0, threads) : []));
    if (usable.length >= count) return usable.slice(0, count);
    if (usable.length > most.length) most = usable;
  }
  return policy === 'require' ? most : cores.flat().slice(0, count);
}

/** The first free CPU that the vCPUs left. */
export function chooseEmulatorCpu(cell: CellState, pins: number[]): number | undefined {
  return cell
    .freeThreads()
    .flat()
    .find((cpu) => !pins.includes(cpu));
}
