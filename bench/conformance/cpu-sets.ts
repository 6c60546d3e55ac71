import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import { attempt } from '@/lib/model/errors';
import { compare, type Outcome } from './outcome';

export interface CpuSetFile {
  parse: { id: string; input: string; cpus?: number[]; pythonOnly?: boolean }[];
  format: { id: string; cpus: number[]; ranges: string }[];
}

export function runCpuSets(file: CpuSetFile): Outcome[] {
  const parsed = file.parse.map(({ id, input, cpus, pythonOnly }) => {
    const result = attempt(() => parseCpuSet(input));
    // The vectors allow refusing text that passes only because of how Python reads integers.
    if (result.error && pythonOnly) return { id, difference: null };
    return compare(id, result.error ? 'refused' : result.value, cpus ?? 'refused');
  });
  const formatted = file.format.map(({ id, cpus, ranges }) =>
    compare(id, formatCpuSet(cpus), ranges),
  );
  return [...parsed, ...formatted];
}
