import { type UsageSample, usageSampleSchema } from '@/lib/model/cluster';
import { invalid, parseInput } from '@/lib/model/errors';
import type { HostIndex } from '../host-index';
import { within } from '../problems';
import { mergeRows, type Sources } from './sources';

/** The samples of the tables, oldest first. */
export function buildUsage(sources: Sources, index: HostIndex): UsageSample[] {
  const rows = sources.rowsOf('usage').map(({ name = '', ...row }) => {
    const host = index.find(name);
    if (!host) throw invalid(`${row.place}: The cluster has no host named ${name}.`);
    return { ...row, host };
  });
  const merged = mergeRows(rows, ({ host, at }) => `${host} at ${at}`).values();
  return Array.from(merged, ({ place, ...sample }) =>
    within(place, () => parseInput(usageSampleSchema, sample)),
  ).sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}
