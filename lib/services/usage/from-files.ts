import { mergeRows, Sources } from '@/lib/formats/inventory/sources';
import { ofKind, type Reading } from '@/lib/formats/reading';
import { HOUR_MS } from '@/lib/model/dates';
import { invalid } from '@/lib/model/errors';
import type { Measurement } from '@/lib/model/usage';
import type { Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { daysAgo, KEPT_DAYS } from './retention';
import { vmFinder } from './subjects';

/** The samples of VMs in the tables, and what was left out. A history may well name deleted VMs. */
export function readVmUsage(
  readings: Reading[],
  vms: Vm[],
): { measurements: Measurement[]; notes: string[] } {
  const rows = new Sources(ofKind(readings, 'tables')).rowsOf('vmUsage');
  if (rows.length === 0) return { measurements: [], notes: [] };
  const find = vmFinder(vms);
  const strangers = new Set<string>();
  const known = rows.flatMap(({ place, name = '', at, cpuPercent, memoryUsedMiB = null }) => {
    if (at === undefined) throw invalid(`${place}: The time is missing.`);
    if (Date.parse(at) > Date.now() + HOUR_MS)
      throw invalid(`${place}: The time is in the future. Without a zone, it is read as UTC.`);
    const key = find(name);
    if (!key) strangers.add(name);
    // An empty cell is no data, and not an idle VM.
    if (!key || cpuPercent === undefined) return [];
    return { place, key, at, cpuPercent, memoryUsedMiB, simulated: false };
  });
  const measurements = [...mergeRows(known, ({ key, at }) => `${key} at ${at}`).values()];

  const notes: string[] = [];
  if (strangers.size > 0)
    notes.push(
      `Samples are left out where no single VM has the name: ${listNames([...strangers])}.`,
    );
  const oldest = daysAgo(KEPT_DAYS.vm.day).getTime();
  const old = measurements.filter(({ at }) => Date.parse(at) < oldest).length;
  if (old > 0)
    notes.push(
      `Older than ${KEPT_DAYS.vm.day} days, and left out: ${count(old, 'sample')} of VMs.`,
    );
  return { measurements, notes };
}
