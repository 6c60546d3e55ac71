import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCpuSets } from './cpu-sets';
import { runFilters } from './filters';
import { runNumaFit } from './numa-fit';
import type { Outcome } from './outcome';
import { runWeighers } from './weighers';

const RUNNERS = {
  'cpu-sets.json': runCpuSets,
  'numa-fit.json': runNumaFit,
  'filters.json': runFilters,
  'weighers.json': runWeighers,
};

/** Runs each vector file that the folder holds, by file name. */
export function runVectors(folder: string): Map<string, Outcome[]> {
  const results = new Map<string, Outcome[]>();
  for (const [name, run] of Object.entries(RUNNERS)) {
    const path = join(folder, name);
    if (existsSync(path)) results.set(name, run(JSON.parse(readFileSync(path, 'utf8'))));
  }
  if (results.size > 0) return results;
  throw new Error(`${folder} holds none of ${Object.keys(RUNNERS).join(', ')}.`);
}
