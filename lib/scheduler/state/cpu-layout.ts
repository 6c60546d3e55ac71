import { cpuPoolsOf, type Host, hasLegacyCpuSets } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';

/** How a cell's CPUs fall into the two sets. It never changes. */
export interface CellLayout {
  /** The dedicated threads of each core that has any, ascending within the core. */
  dedicatedCores: readonly (readonly number[])[];
  dedicatedCpus: ReadonlySet<number>;
  sharedCpus: readonly number[];
  /** Counts a core's shared threads too, as Nova does, but not CPUs left to the host. */
  threadsPerCore: number;
  /** The shared CPUs serve as the dedicated ones too. */
  pinsOnShared: boolean;
}

/**
 * Gives the layout of each of a host's cells. A fleet has few kinds of host, and those of a kind
 * share one answer, which makes a state quicker to build and smaller to walk.
 */
export function layoutLookup(mayPinOnShared: boolean): (host: Host) => CellLayout[] {
  const known = new Map<string, CellLayout[]>();
  return (host) => {
    const pinsOnShared = mayPinOnShared && hasKnownLayout(host) && hasLegacyCpuSets(host);
    const key = JSON.stringify([
      pinsOnShared,
      host.dedicatedSet,
      host.sharedSet,
      host.cells.map((cell) => cell.cores),
    ]);
    const layouts = known.get(key) ?? layoutsOf(host, pinsOnShared);
    known.set(key, layouts);
    return layouts;
  };
}

function layoutsOf(host: Host, pinsOnShared: boolean): CellLayout[] {
  const pools = cpuPoolsOf(host);
  const dedicated = new Set(pinsOnShared ? pools.shared : pools.dedicated);
  const shared = new Set(pools.shared);
  const usableThreads = (core: number[]) =>
    core.filter((cpu) => dedicated.has(cpu) || shared.has(cpu)).length;

  return host.cells.map(({ cores }) => {
    const dedicatedCores = cores
      .map((core) => core.filter((cpu) => dedicated.has(cpu)).sort((a, b) => a - b))
      .filter((core) => core.length > 0);
    return {
      dedicatedCores,
      dedicatedCpus: new Set(dedicatedCores.flat()),
      sharedCpus: cores.flat().filter((cpu) => shared.has(cpu)),
      threadsPerCore: cores.reduce((most, core) => Math.max(most, usableThreads(core)), 1),
      pinsOnShared,
    };
  });
}
