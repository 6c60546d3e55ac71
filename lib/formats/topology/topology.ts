import { firstDuplicate } from '@/lib/model/collections';
import type { CpuModel } from '@/lib/model/cpu-model';
import { invalid } from '@/lib/model/errors';
import type { Host } from '@/lib/model/host';
import type { PageReserve } from '../nova-conf/values';

/** The command that prints each format. */
export const TOPOLOGY_COMMANDS = {
  'virsh-capabilities': 'virsh capabilities',
  lscpu: 'lscpu',
  'lscpu-p': 'lscpu -p',
  'lscpu-e': 'lscpu -e',
  'numactl-H': 'numactl -H',
  'nova-numa-topology': 'SELECT numa_topology FROM compute_nodes',
} as const;
type TopologyFormat = keyof typeof TOPOLOGY_COMMANDS;

/** Online CPUs. Here and below, null means that the file does not say. */
export interface CpuGroup {
  cpus: number[];
  /** The sibling threads of each core, in ascending order. */
  cores: number[][] | null;
}

export interface TopologyCell extends CpuGroup {
  id: number;
  memoryKiB: number | null;
  /** Page counts by size in KiB. */
  pages: Record<number, number> | null;
  /** Where the file gives their node. */
  offlineCpus?: number[];
}

/** What one file says about a host's layout, before anything is assumed. */
export interface Topology {
  format: TopologyFormat;
  /** In ascending order of id. */
  cells: TopologyCell[];
  withoutCell: CpuGroup;
  offlineCpus: number[];
  cpu?: CpuModel;
  /** Only Nova's own record has these two. */
  sets?: Pick<Host, 'dedicatedSet' | 'sharedSet' | 'isPinSet'>;
  reservedPages?: PageReserve[];
  /** Doubts about the file, as sentences for the user. */
  notes: string[];
}

export const MAX_CELL_ID = 65_535;

/** Orders the cells, and refuses a layout that no machine has. */
export function buildTopology(
  parts: Pick<Topology, 'format' | 'cells'> & Partial<Topology>,
): Topology {
  const cells = parts.cells.toSorted((a, b) => a.id - b.id);
  const repeated = firstDuplicate(cells.map((cell) => cell.id));
  if (repeated !== undefined) throw invalid(`NUMA node ${repeated} appears twice.`);
  if (cells.every((cell) => cell.cpus.length === 0)) throw invalid('The file lists no online CPU.');
  return { withoutCell: { cpus: [], cores: [] }, offlineCpus: [], notes: [], ...parts, cells };
}

export function sortCores(cores: Iterable<number[]>): number[][] {
  const sorted = Array.from(cores, (threads) => threads.toSorted((a, b) => a - b));
  return sorted.sort(([a = 0], [b = 0]) => a - b);
}
