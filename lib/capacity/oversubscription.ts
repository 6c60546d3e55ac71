import { range } from '@/lib/model/collections';
import { formatCpuSet, MAX_CPU_ID } from '@/lib/model/cpu-set';
import { invalid } from '@/lib/model/errors';
import { formatNumber } from '@/lib/model/words';

export interface Oversubscription {
  /** All vCPUs that can be given out, high and low, per physical CPU. */
  global: number;
  /** `cpu_allocation_ratio`: the vCPUs on each shared CPU when every high-priority VM peaks. */
  extreme: number;
  dedicated: number;
  shared: number;
  total: number;
  highVcpus: number;
  lowVcpus: number;
  dedicatedSet: string;
  sharedSet: string;
}

function checkCpuCount(value: number, field: string): void {
  if (Number.isInteger(value) && value >= 0 && value <= MAX_CPU_ID) return;
  throw invalid(`The ${field} CPU count must be a whole number from 0 to ${MAX_CPU_ID}.`, field);
}

function checkRatio(ratio: number): void {
  if (ratio > 0 && ratio <= 1000) return;
  throw invalid('The allocation ratio must be above 0 and at most 1000.', 'ratio');
}

/** global = (ratio × shared + dedicated) ÷ total */
export function ratioOfSplit(dedicated: number, shared: number, ratio: number): Oversubscription {
  checkCpuCount(dedicated, 'dedicated');
  checkCpuCount(shared, 'shared');
  checkRatio(ratio);
  const total = dedicated + shared;
  if (total === 0) throw invalid('A host needs at least one CPU.', 'dedicated');
  return {
    global: globalRatio(total, shared, ratio),
    extreme: ratio,
    dedicated,
    shared,
    total,
    highVcpus: dedicated,
    lowVcpus: Math.floor(shared * ratio),
    dedicatedSet: formatCpuSet(range(0, dedicated)),
    sharedSet: formatCpuSet(range(dedicated, total)),
  };
}

export function globalRatio(total: number, shared: number, ratio: number): number {
  return (ratio * shared + total - shared) / total;
}

/**
 * shared = total × (global − 1) ÷ (ratio − 1), rounded down so that the host is never more
 * oversubscribed than was asked.
 */
export function splitForRatio(total: number, wanted: number, ratio: number): Oversubscription {
  checkCpuCount(total, 'total');
  checkRatio(ratio);
  if (total === 0) throw invalid('A host needs at least one CPU.', 'total');
  if (ratio < 1)
    throw invalid('To reach a global ratio, the allocation ratio must be 1 or more.', 'ratio');
  if (!(wanted >= 1 && wanted <= ratio)) {
    const limit = formatNumber(ratio);
    throw invalid(
      `With an allocation ratio of ${limit}, the global ratio can be from 1 to ${limit}.`,
      'global',
    );
  }
  const exact = ratio === 1 ? 0 : (total * (wanted - 1)) / (ratio - 1);
  // The small addition keeps 1.9999999999999998 from being rounded down to 1.
  const shared = Math.floor(exact + 1e-9);
  return ratioOfSplit(total - shared, shared, ratio);
}
