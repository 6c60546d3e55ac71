import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import { attempt, invalid, parseInput } from '@/lib/model/errors';
import {
  type Cell,
  HOST_FACTS,
  type Host,
  type HostFact,
  type HostInput,
  hostSchema,
  memoryMiBOf,
} from '@/lib/model/host';
import { withMeasured } from '@/lib/model/measured';
import { hasKnownLayout, type Layout } from '@/lib/model/partly-known';
import { listNames } from '@/lib/model/words';
import { completeCells, reservePages } from './host/complete-cells';
import {
  keptSettingsNotes,
  type MergedConf,
  mergeConfs,
  placeOfField,
  type Settings,
  settingsOf,
  withReportedSettings,
} from './host/conf-settings';
import { mergeLayouts } from './host/merge-layouts';
import { withPoweredDownCpus } from './host/powered-down';
import { checkMeasuredTotals, checkTotals, firstLayout } from './host/reported-totals';
import { within } from './problems';
import { ofKind, type Reading } from './reading';
import type { Topology } from './topology/topology';

export interface HostFilesInput {
  name: string;
  existing: Host | null;
  readings: Reading[];
  /** The host's total as the user typed it, for when nothing else gives the memory. */
  memoryMiB: number | null;
  /** The existing host's totals, ratios and reserves are the cloud's word, and win. */
  isReported?: boolean;
  holdsPinnedVms?: boolean;
}

/**
 * Builds or updates a host from its files. The notes say what was assumed or left out.
 * Whether its VMs' pins are known too is for `withPinsKnown` to say.
 */
export function applyHostFiles(input: HostFilesInput): { host: Host; notes: string[] } {
  const { name, existing, readings } = input;
  const snapshot = readings.find((reading) => reading.kind === 'snapshot');
  if (snapshot) throw invalid(`${snapshot.file} holds a whole cluster. Import it on its own.`);

  const notes: string[] = [];
  const confs = ofKind(readings, 'nova-conf');
  const conf = mergeConfs(confs, notes);
  const topologies = ofKind(readings, 'topology').map(({ topology }) => topology);
  const recorded = topologies.find(({ sets }) => sets);
  if (conf.reservedPages.length === 0) conf.reservedPages = recorded?.reservedPages ?? [];
  let settings: Settings = { ...recorded?.sets, ...settingsOf(conf.options, notes) };
  if (existing && input.isReported) settings = withReportedSettings(settings, existing, notes);

  const layout = layoutOf(input, conf, settings, notes);
  const cells = hasKnownLayout(layout)
    ? reserveOrKeep(layout.cells, conf, confs.length > 0, notes)
    : layout.cells;
  if (existing && hasKnownLayout(existing) && confs.length > 0) {
    notes.push(...keptSettingsNotes(existing, settings));
  }
  // A host of unknown size has nothing yet to take a reserve from.
  const isSized = layout.known !== 'name' || memoryMiBOf(layout) > 0;
  const host = checkHost(
    {
      ...existing,
      ...(isSized && settings),
      ...layout,
      ...cpuOf(existing, topologies),
      name,
      cells,
    },
    conf,
    readings,
  );
  if (existing && (input.isReported || !hasKnownLayout(existing))) {
    const check = input.isReported ? checkTotals : checkMeasuredTotals;
    within(`${filesOf(readings)}, for ${name}`, () => check(host, existing));
  }
  const hasNoSets = hasKnownLayout(host) && host.dedicatedSet === '' && host.sharedSet === '';
  if (hasNoSets) notes.push('No CPU set is given, so every CPU is shared and none is dedicated.');
  const wasStated = existing && hasKnownLayout(existing) && !existing.assumed?.includes('cpu-sets');
  const assumed = (host.assumed ?? []).filter((fact) => fact !== 'cpu-sets');
  if (hasNoSets && confs.length === 0 && !wasStated) host.assumed = [...assumed, 'cpu-sets'];
  else if (host.assumed) host.assumed = assumed;
  const measured = factsGiven(host, readings, settings);
  return { host: withMeasured(host, existing, measured), notes: [...new Set(notes)] };
}

/** Nova's word lists every flag, so a file that names the same model adds nothing to it. */
function cpuOf(existing: Host | null, topologies: Topology[]): Pick<Host, 'cpu'> {
  const cpu = topologies.find((topology) => topology.cpu)?.cpu;
  return cpu && cpu.model !== existing?.cpu?.model ? { cpu } : {};
}

function factsGiven(host: Host, readings: Reading[], settings: Settings): HostFact[] {
  const cells = hasKnownLayout(host)
    ? ofKind(readings, 'topology').flatMap(({ topology }) => topology.cells)
    : [];
  const given: Partial<Record<HostFact, boolean>> = {
    layout: cells.length > 0,
    memory: cells.some(({ memoryKiB }) => memoryKiB !== null),
    cpuSets: 'sharedSet' in settings,
    cpuRatio: 'cpuRatio' in settings,
    ramRatio: 'ramRatio' in settings,
    reservedMemoryMiB: 'reservedMemoryMiB' in settings,
  };
  return HOST_FACTS.filter((fact) => given[fact]);
}

function statedCells(
  input: HostFilesInput,
  { options }: MergedConf,
  settings: Settings,
  notes: string[],
): Pick<Host, 'cells' | 'assumed'> | null {
  const { existing, readings } = input;
  const topologies = ofKind(readings, 'topology');
  if (topologies.length === 0) return null;
  const laidOut = existing && hasKnownLayout(existing) ? existing : null;
  const facts = {
    dedicated: parseCpuSet(settings.dedicatedSet ?? laidOut?.dedicatedSet ?? ''),
    offline: topologies.flatMap(({ topology }) => topology.offlineCpus),
    isPowerManaged: options.powerManagement === true && options.powerStrategy !== 'governor',
    earlier: laidOut?.cells ?? [],
  };
  const merged = mergeLayouts(topologies, notes);
  const cells = within(`${filesOf(readings)}, for ${input.name}`, () =>
    withPoweredDownCpus(merged, facts, notes),
  );
  const counted = new Set(cells.flatMap((cell) => cell.cpus));
  for (const { file, topology } of topologies) {
    const omitted = formatCpuSet(topology.offlineCpus.filter((cpu) => !counted.has(cpu)));
    if (omitted) notes.push(`${file}: Offline CPUs are left out: ${omitted}.`);
  }
  return completeCells(cells, input, notes);
}

function layoutOf(
  input: HostFilesInput,
  conf: MergedConf,
  settings: Settings,
  notes: string[],
): Layout {
  const { existing, readings } = input;
  const stated = statedCells(input, conf, settings, notes);
  if (existing && !hasKnownLayout(existing)) {
    const hasConf = ofKind(readings, 'nova-conf').length > 0 || 'sharedSet' in settings;
    const files = {
      cells: stated?.cells ?? null,
      sets: hasConf ? { dedicatedSet: '', sharedSet: '', ...settings } : null,
    };
    const layout = firstLayout(existing, files, input.holdsPinnedVms ?? false, notes);
    return hasKnownLayout(layout) ? { ...layout, ...stated } : layout;
  }
  if (stated) return { known: existing?.known ?? 'all', ...stated };
  if (existing) return { known: existing.known, cells: existing.cells };
  throw invalid(
    `${input.name} is a new host, so it needs a layout. Add the output of virsh capabilities, lscpu or numactl -H.`,
  );
}

function filesOf(readings: Reading[]): string {
  return listNames(readings.map((reading) => reading.file));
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
  const place = placeOfField(field, conf) ?? filesOf(readings);
  throw invalid(`${place}, for ${candidate.name}: ${message}`, field);
}
