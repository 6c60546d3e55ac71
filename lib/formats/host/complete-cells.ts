import { sortCpus } from '@/lib/model/cpu-set';
import type { Cell } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { TopologyCell } from '../topology/topology';
import { findCpuDifference } from './agreement';
import { type Fallbacks, memoryByCell } from './cell-memory';
import { pagesOf } from './cell-pages';

/** Fills what the files leave unsaid: from the existing host first, and then by assumption. */
export function completeCells(stated: TopologyCell[], from: Fallbacks, notes: string[]): Cell[] {
  const before = from.existing && hasKnownLayout(from.existing) ? from.existing.cells : [];
  const isSameMachine = !findCpuDifference(stated, before.map(asTopologyCell));
  if (before.length > 0 && !isSameMachine) {
    notes.push("The files' NUMA nodes and CPUs differ from the host's, and replace them.");
  }
  const kept = isSameMachine ? before : [];
  const layout = withUnseenCells(stated, kept);
  const memory = memoryByCell(layout, from, notes);

  return layout.map((cell) => {
    const earlier = before.find(({ id }) => id === cell.id);
    const memoryMiB = memory.get(cell.id) ?? 0;
    return {
      id: cell.id,
      memoryMiB,
      cores: coresOf(cell, isSameMachine ? earlier : undefined, notes),
      pages: pagesOf(cell, memoryMiB, earlier, notes),
    };
  });
}

function asTopologyCell({ id, cores }: Cell): TopologyCell {
  return { id, cpus: sortCpus(cores.flat()), cores, memoryKiB: null, pages: null };
}

/** lscpu cannot show a node that has only memory, so its silence does not remove one. */
function withUnseenCells(stated: TopologyCell[], kept: Cell[]): TopologyCell[] {
  if (stated.some((cell) => cell.memoryKiB !== null)) return stated;
  const unseen = kept.filter((cell) => !stated.some(({ id }) => id === cell.id));
  return [...stated, ...unseen.map(asTopologyCell)].sort((a, b) => a.id - b.id);
}

function coresOf(cell: TopologyCell, earlier: Cell | undefined, notes: string[]): number[][] {
  const known = cell.cores ?? earlier?.cores;
  if (known) return known;
  if (cell.cpus.length > 0) {
    notes.push(
      'No file says which CPUs are sibling threads, so each is taken as a core. Add lscpu -p if the host uses SMT.',
    );
  }
  return cell.cpus.map((cpu) => [cpu]);
}
