import { attempt, invalid, parseInput } from '@/lib/model/errors';
import { type Cell, type Host, type HostInput, hostSchema } from '@/lib/model/host';
import { listNames } from '@/lib/model/words';
import { reservePages } from './host/cell-pages';
import { completeCells } from './host/complete-cells';
import {
  keptSettingsNotes,
  type MergedConf,
  mergeConfs,
  placeOfField,
  settingsOf,
} from './host/conf-settings';
import { mergeLayouts } from './host/merge-layouts';
import type { Reading } from './reading';

export interface HostFilesInput {
  name: string;
  existing: Host | null;
  readings: Reading[];
  /** The host's total as the user typed it, for when nothing else gives the memory. */
  memoryMiB: number | null;
}

/** Builds or updates a host from its files. The notes say what was assumed or left out. */
export function applyHostFiles(input: HostFilesInput): { host: Host; notes: string[] } {
  const { name, existing, readings } = input;
  const snapshot = readings.find((reading) => reading.kind === 'snapshot');
  if (snapshot) throw invalid(`${snapshot.file} holds a whole cluster. Import it on its own.`);

  const notes: string[] = [];
  const layout = cellsOf(input, notes);
  const confs = readings.filter((reading) => reading.kind === 'nova-conf');
  const conf = mergeConfs(confs, notes);
  const settings = settingsOf(conf.options, notes);
  const cells = reserveOrKeep(layout, conf, confs.length > 0, notes);
  if (existing && confs.length > 0) notes.push(...keptSettingsNotes(existing, settings));

  const host = checkHost({ ...existing, ...settings, name, cells }, conf, readings);
  const hasSets = host.dedicatedSet !== '' || host.sharedSet !== '';
  if (!hasSets) notes.push('No CPU set is given, so every CPU is shared and none is dedicated.');
  return { host, notes: [...new Set(notes)] };
}

function cellsOf(input: HostFilesInput, notes: string[]): Cell[] {
  const topologies = input.readings.filter((reading) => reading.kind === 'topology');
  if (topologies.length > 0) return completeCells(mergeLayouts(topologies, notes), input, notes);
  if (input.existing) return input.existing.cells;
  throw invalid(
    `${input.name} is a new host, so it needs a layout. Add the output of virsh capabilities, lscpu -p, lscpu -e or numactl -H.`,
  );
}

function reserveOrKeep(cells: Cell[], conf: MergedConf, hasConf: boolean, notes: string[]): Cell[] {
  if (conf.reservedPages.length > 0) return reservePages(cells, conf.reservedPages, notes);
  if (hasConf && cells.some((cell) => cell.pages.some((pool) => pool.reserved > 0))) {
    notes.push('The host keeps its earlier reserved_huge_pages, which no file sets.');
  }
  return cells;
}

function checkHost(candidate: HostInput, conf: MergedConf, readings: Reading[]): Host {
  const result = attempt(() => parseInput(hostSchema, candidate));
  if (!result.error) return result.value;
  const { message, field = '' } = result.error;
  if (field === 'name') throw result.error;
  const place = placeOfField(field, conf) ?? listNames(readings.map((reading) => reading.file));
  throw invalid(`${place}, for ${candidate.name}: ${message}`, field);
}
