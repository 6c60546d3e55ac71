import { z } from 'zod';
import { attempt, invalid } from './errors';

/** Far above any real machine, and low enough that a mistyped range cannot exhaust memory. */
export const MAX_CPU_ID = 65_535;

const TERM = /^(\^)?\s*(\d+)(?:\s*-\s*(\d+))?$/;

/**
 * Reads a CPU set such as `0-7,^2,12` into ascending CPU numbers.
 * As in Nova, exclusions apply last wherever they stand, and empty terms are skipped.
 */
export function parseCpuSet(text: string): number[] {
  const included = new Set<number>();
  const excluded = new Set<number>();
  for (const term of text.split(',').map((part) => part.trim())) {
    if (term === '') continue;
    const match = TERM.exec(term);
    if (!match) throw invalid(`"${term}" is not a CPU number or a range such as 0-3.`);
    const first = Number(match[2]);
    const last = Number(match[3] ?? match[2]);
    if (first > last) throw invalid(`The range "${term}" runs backwards.`);
    if (last > MAX_CPU_ID) throw invalid(`"${term}" is past the highest CPU, ${MAX_CPU_ID}.`);
    const target = match[1] ? excluded : included;
    for (let cpu = first; cpu <= last; cpu++) target.add(cpu);
  }
  return sortCpus(included).filter((cpu) => !excluded.has(cpu));
}

export function sortCpus(cpus: Iterable<number>): number[] {
  return [...new Set(cpus)].sort((a, b) => a - b);
}

/** Writes plain ranges only, because Nova and libvirt read `^` differently. */
export function formatCpuSet(cpus: Iterable<number>): string {
  const runs: { first: number; last: number }[] = [];
  for (const cpu of sortCpus(cpus)) {
    const run = runs.at(-1);
    if (run?.last === cpu - 1) run.last = cpu;
    else runs.push({ first: cpu, last: cpu });
  }
  return runs.map(({ first, last }) => (first === last ? first : `${first}-${last}`)).join(',');
}

/** Accepts any CPU set text and gives it back as plain ranges. */
export const cpuSetSchema = z.string().transform((text, context) => {
  const parsed = attempt(() => parseCpuSet(text));
  if (!parsed.error) return formatCpuSet(parsed.value);
  context.addIssue({ code: 'custom', message: parsed.error.message });
  return z.NEVER;
});

export const cpuIdSchema = z.int().min(0).max(MAX_CPU_ID);
