import { type Host, hostSchema } from '@/lib/model/host';
import { listNames } from '@/lib/model/words';
import { inLoadingOrder, isOverride } from '../nova-conf/loading-order';
import { HOST_KEYS, type NovaOptions, type OptionKey, optionName } from '../nova-conf/options';
import type { PageReserve } from '../nova-conf/values';
import type { ReadingOf } from '../reading';
import { disagreement } from './agreement';

export interface MergedConf {
  options: NovaOptions;
  reservedPages: PageReserve[];
  /** The file and line that set each option. */
  places: Partial<Record<OptionKey, string>>;
}

/** The options that can set each field of a host, in the order in which Nova prefers them. */
const FIELD_OPTIONS = {
  dedicatedSet: ['dedicatedSet'],
  sharedSet: ['sharedSet', 'vcpuPinSet'],
  priorityMix: ['priorityMix'],
  cpuRatio: ['cpuRatio', 'initialCpuRatio'],
  ramRatio: ['ramRatio', 'initialRamRatio'],
  diskRatio: ['diskRatio', 'initialDiskRatio'],
  reservedCpus: ['reservedCpus'],
  reservedMemoryMiB: ['reservedMemoryMiB'],
  reservedDiskGiB: ['reservedDiskMiB'],
  unitsPerCore: ['unitsPerCore'],
} as const satisfies Partial<Record<keyof Host, readonly OptionKey[]>>;

type ConfField = keyof typeof FIELD_OPTIONS;
export type Settings = Partial<
  Pick<Host, ConfField | 'isPinSet' | 'guestCpuModel' | 'fixedRatios'>
>;

const CONF_FIELDS = Object.keys(FIELD_OPTIONS) as ConfField[];

/** A host's settings may be spread over the files of a nova.conf.d, where the last by name wins. */
export function mergeConfs(readings: ReadingOf<'nova-conf'>[], notes: string[]): MergedConf {
  const merged: MergedConf = { options: {}, reservedPages: [], places: {} };
  const reserves = new Map<string, { file: string; reserve: PageReserve }>();
  for (const { file, conf } of inLoadingOrder(readings)) {
    notes.push(...conf.notes.map((note) => `${file}: ${note}`));
    for (const key of HOST_KEYS.filter((candidate) => candidate in conf.options)) {
      const earlier = merged.places[key];
      if (earlier && merged.options[key] !== conf.options[key]) {
        const later = `${file}, line ${conf.lines[key]},`;
        if (!isOverride(file)) throw disagreement(`${earlier},`, later, optionName(key));
        notes.push(`${later} overrides ${optionName(key)} of ${earlier}.`);
      }
      merged.places[key] = `${file}, line ${conf.lines[key]}`;
    }
    Object.assign(merged.options, conf.options);
    for (const reserve of conf.reservedPages) {
      const pool = `${reserve.cell}/${reserve.sizeKiB}`;
      const earlier = reserves.get(pool);
      if (earlier && earlier.reserve.count !== reserve.count) {
        throw disagreement(earlier.file, file, 'reserved_huge_pages');
      }
      reserves.set(pool, { file, reserve });
    }
  }
  return { ...merged, reservedPages: Array.from(reserves.values(), ({ reserve }) => reserve) };
}

/** The fields of a host that the options set, and no others. */
export function settingsOf(options: NovaOptions, notes: string[]): Settings {
  const { reservedDiskMiB } = options;
  const fixedRatios = (['cpuRatio', 'ramRatio'] as const).filter((name) => options[name]);
  const settings: Settings = {
    ...cpuSetsOf(options, notes),
    priorityMix: options.priorityMix,
    // Nova takes a ratio of 0 as unset.
    cpuRatio: options.cpuRatio || options.initialCpuRatio,
    ramRatio: options.ramRatio || options.initialRamRatio,
    diskRatio: options.diskRatio || options.initialDiskRatio,
    reservedCpus: options.reservedCpus,
    reservedMemoryMiB: options.reservedMemoryMiB,
    reservedDiskGiB: reservedDiskMiB && Math.ceil(reservedDiskMiB / 1024),
    unitsPerCore: options.unitsPerCore,
    fixedRatios: fixedRatios.length > 0 ? fixedRatios : undefined,
    guestCpuModel: options.cpuMode === 'custom' ? options.cpuModels?.split(',')[0] : undefined,
  };
  const stated = Object.entries(settings).filter(([, value]) => value !== undefined);
  // Undefined values, to take away what an earlier file said.
  const cleared = {
    ...('sharedSet' in settings && { isPinSet: undefined }),
    ...(options.cpuMode && { guestCpuModel: undefined }),
    ...((options.initialCpuRatio || options.initialRamRatio) && { fixedRatios: undefined }),
  };
  return { ...cleared, ...Object.fromEntries(stated) };
}

/** The two sets divide one host between them, so a file that states either decides both. */
function cpuSetsOf(
  { dedicatedSet, sharedSet, vcpuPinSet }: NovaOptions,
  notes: string[],
): Settings {
  if (vcpuPinSet && !dedicatedSet) {
    notes.push('The legacy vcpu_pin_set is read as the shared set, on which Nova also pins.');
    if (sharedSet) {
      notes.push(
        'cpu_shared_set is left out: beside vcpu_pin_set it serves only emulator threads.',
      );
    }
    return { dedicatedSet: '', sharedSet: vcpuPinSet, isPinSet: true };
  }
  if (vcpuPinSet) notes.push('The legacy vcpu_pin_set is left out, as cpu_dedicated_set is set.');
  if (dedicatedSet === undefined && sharedSet === undefined) return {};
  return { dedicatedSet: dedicatedSet ?? '', sharedSet: sharedSet ?? '' };
}

/** What Placement reports for a host. It may have been set there, whatever nova.conf says. */
const PLACEMENT_FIELDS = [
  'cpuRatio',
  'ramRatio',
  'diskRatio',
  'reservedCpus',
  'reservedMemoryMiB',
  'reservedDiskGiB',
] as const;

/** `settings` with the ratios and reserves that the cloud reported for `host`. */
export function withReportedSettings(settings: Settings, host: Host, notes: string[]): Settings {
  const kept = { ...settings };
  for (const field of PLACEMENT_FIELDS) {
    if (field in settings && settings[field] !== host[field]) {
      notes.push(
        `${optionName(FIELD_OPTIONS[field][0])} is ${settings[field]} in nova.conf, but the cloud reports ${host[field]}, which wins.`,
      );
    }
    kept[field] = host[field];
  }
  return kept;
}

/** Says where the host keeps a value other than the default that Nova would use. */
export function keptSettingsNotes(existing: Host, settings: Settings): string[] {
  const kept = CONF_FIELDS.filter(
    (field) => !(field in settings) && existing[field] !== hostSchema.shape[field].parse(undefined),
  ).map((field) => optionName(FIELD_OPTIONS[field][0]));
  if (kept.length === 0) return [];
  return [`The host keeps its earlier ${listNames(kept, Infinity)}, which no file sets.`];
}

/** The file and line behind a field of the host, where a file set it. */
export function placeOfField(field: string, { places }: MergedConf): string | undefined {
  const known = CONF_FIELDS.find((candidate) => candidate === field);
  return known && FIELD_OPTIONS[known].map((key) => places[key]).find(Boolean);
}
