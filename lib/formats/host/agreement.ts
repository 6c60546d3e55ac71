import { canonicalJson } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { type HeadroomError, invalid } from '@/lib/model/errors';
import { formatNumber } from '@/lib/model/words';
import type { TopologyCell } from '../topology/topology';

/** Tools round differently, and the kernel's total shifts a little from one boot to the next. */
const MEMORY_TOLERANCE = 0.01;
const ROUNDING_KIB = 1024;

export function disagreement(first: string, second: string, subject: string): HeadroomError {
  return invalid(`${first} and ${second} disagree about ${subject}. Are both from this host?`);
}

/** What two layouts disagree about, if anything. What either leaves unsaid cannot disagree. */
export function findDifference(first: TopologyCell[], second: TopologyCell[]): string | undefined {
  const cpuDifference = findCpuDifference(first, second);
  if (cpuDifference) return cpuDifference;
  for (const cell of first) {
    const other = second.find(({ id }) => id === cell.id);
    const difference = other && findCellDifference(cell, other);
    if (difference) return difference;
  }
  return undefined;
}

/** A node that is absent equals a node without CPUs, because lscpu cannot show one. */
export function findCpuDifference(
  first: TopologyCell[],
  second: TopologyCell[],
): string | undefined {
  for (const { id } of [...first, ...second]) {
    const [a, b] = [first, second].map(
      (cells) => formatCpuSet(cells.find((cell) => cell.id === id)?.cpus ?? []) || 'none',
    );
    if (a !== b) return `the CPUs of NUMA node ${id}: ${a} against ${b}`;
  }
  return undefined;
}

function findCellDifference(a: TopologyCell, b: TopologyCell): string | undefined {
  if (a.cores && b.cores && canonicalJson(a.cores) !== canonicalJson(b.cores)) {
    return `which CPUs share a core on NUMA node ${a.id}`;
  }
  if (a.memoryKiB !== null && b.memoryKiB !== null) {
    const allowedKiB = Math.max(ROUNDING_KIB, a.memoryKiB * MEMORY_TOLERANCE);
    if (Math.abs(a.memoryKiB - b.memoryKiB) > allowedKiB) {
      const sizes = [a.memoryKiB, b.memoryKiB].map((kib) => formatNumber(Math.floor(kib / 1024)));
      return `the memory of NUMA node ${a.id}: ${sizes.join(' MiB against ')} MiB`;
    }
  }
  if (a.pages && b.pages && hugePagesOf(a.pages) !== hugePagesOf(b.pages)) {
    return `the huge pages of NUMA node ${a.id}`;
  }
  return undefined;
}

function hugePagesOf(pages: Record<number, number>): string {
  const hugePools = Object.entries(pages).slice(1);
  return canonicalJson(hugePools.filter(([, total]) => total > 0));
}
