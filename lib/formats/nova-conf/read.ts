import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import type { PciAlias } from '@/lib/model/devices';
import { invalid } from '@/lib/model/errors';
import { lineError, within } from '../problems';
import { lineNumberAt } from '../text/lines';
import {
  type NovaConf,
  OPTION_KEYS,
  OPTIONS,
  type Option,
  optionName,
  PCI_ALIAS,
  RESERVED_PAGES,
  SCHEDULER_KEYS,
} from './options';
import { classListValue, cpuSetValue, namesValue, pageReserveValue, pciAliasValue } from './values';

type Known = Pick<Option<unknown>, 'names' | 'sections' | 'oldName'>;

const KNOWN: Known[] = [...Object.values(OPTIONS), RESERVED_PAGES];
const KNOWN_NAMES = KNOWN.flatMap(({ names, oldName }) => [
  ...new Set([...names, oldName ?? []].flat()),
]);

/** Ends a circle of options that name each other. */
const MOST_SUBSTITUTIONS = 3;

/** Other OpenStack services have a [DEFAULT] too, so that alone does not make a nova.conf. */
const NOVA_SIGN = new RegExp(
  String.raw`^[ \t]*(\[(compute|libvirt|api_database|filter_scheduler|pci)\]|(compute_driver|${KNOWN_NAMES.join('|')})[ \t]*[=:])`,
  'im',
);

export function isNovaConf(text: string): boolean {
  return NOVA_SIGN.test(text);
}

export function readNovaConf(text: string): NovaConf {
  const entries = readIni(text);
  const conf: NovaConf = {
    options: {},
    reservedPages: [],
    pciAliases: readPciAliases(entries),
    isAboutScheduler: false,
    lines: {},
    notes: [],
  };
  for (const key of OPTION_KEYS) {
    const option: Option<unknown> = OPTIONS[key];
    const current = entries.findLast((candidate) => sets(candidate, option));
    const entry = current ?? entries.findLast((candidate) => setsTheOldWay(candidate, option));
    // An empty value unsets an option. For a CPU set that is worth knowing, and a list is then empty.
    const mayBeEmpty = option.parse === cpuSetValue || option.parse === classListValue;
    if (!entry || (isEmpty(entry) && !mayBeEmpty)) continue;
    Object.assign(conf.options, { [key]: parseEntry(substituted(entry, entries), option.parse) });
    conf.lines[key] = entry.line;
    if (!current) {
      conf.notes.push(
        `Line ${entry.line} is read as ${optionName(key)} under [${option.sections[0]}]. That depends on the release: Nova 21 and 23 read the old spelling, and from 26 on it is ignored.`,
      );
    }
  }
  conf.isAboutScheduler =
    /^[ \t]*\[filter_scheduler\]/im.test(text) || SCHEDULER_KEYS.some((key) => key in conf.options);
  conf.reservedPages = readReservedPages(entries);
  conf.notes.push(...entries.flatMap(ignoredOptionNotes), ...endingNotes(text, entries));
  checkSetsAreApart(conf);
  return conf;
}

/** Lines picked out with grep have no section, and their names are clear enough without one. */
function sets(entry: IniEntry, { names, sections }: Known): boolean {
  return names.includes(entry.key) && (entry.section === null || sections.includes(entry.section));
}

function setsTheOldWay({ key, section }: IniEntry, { oldName }: Known): boolean {
  return key === oldName && (section ?? 'DEFAULT') === 'DEFAULT';
}

function isEmpty(entry: IniEntry): boolean {
  return entry.value === '' && entry.continuation.length === 0;
}

function parseEntry<Value>(entry: IniEntry, parse: (text: string) => Value): Value {
  return within(`line ${entry.line}: ${entry.key}`, () => {
    // Both checks keep text that is not this option's own out of the message.
    const foreign = parse === classListValue || parse === namesValue ? /[^\w\s,.-]/ : /[^\d\s,^-]/;
    if (entry.continuation.some((line) => foreign.test(line))) {
      throw invalid('The indented line below it becomes part of its value. Remove the indent.');
    }
    if (/[#;]/.test(entry.value)) {
      throw invalid('Nova takes a comment here as part of the value. Give it a line of its own.');
    }
    return parse([entry.value, ...entry.continuation].join(' ').trim());
  });
}

/**
 * oslo.config puts another option's value in place of `$name` or `${group.name}` (`cfg.py`,
 * `_substitute`). Only those that we read are put in, so that no message can quote a password.
 */
function substituted(entry: IniEntry, entries: IniEntry[], depth = 0): IniEntry {
  const value = entry.value.replace(/\$\{?(?:(\w+)\.(?=\w+\}))?(\w+)\}?/g, (_all, group, name) => {
    const sections = group ? [group] : [entry.section, 'DEFAULT'];
    const [source] = sections.flatMap(
      (section) => entries.findLast((each) => each.section === section && each.key === name) ?? [],
    );
    const isSafe = source && (KNOWN_NAMES.includes(name) || /^[\d\s,.^-]+$/.test(source.value));
    if (isSafe && depth < MOST_SUBSTITUTIONS) return substituted(source, entries, depth + 1).value;
    throw lineError(
      entry.line,
      `${entry.key}: It takes its value from $${name}, which this file does not give. Write the value here.`,
    );
  });
  return { ...entry, value };
}

/** An alias that is given several times stands for any of those devices. */
function readPciAliases(entries: IniEntry[]): NovaConf['pciAliases'] {
  const aliases = new Map<string, PciAlias>();
  for (const entry of entries.filter((each) => sets(each, PCI_ALIAS) && !isEmpty(each))) {
    const text = [entry.value, ...entry.continuation].join(' ');
    const { name, alias } = within(`line ${entry.line}: alias`, () => pciAliasValue(text));
    const earlier = aliases.get(name);
    if (earlier && earlier.numaPolicy !== alias.numaPolicy)
      throw lineError(entry.line, `Nova refuses two NUMA policies for the alias ${name}.`);
    aliases.set(name, { ...alias, specs: [...(earlier?.specs ?? []), ...alias.specs] });
  }
  return Object.fromEntries(aliases);
}

function readReservedPages(entries: IniEntry[]): NovaConf['reservedPages'] {
  const reserves = entries
    .filter((entry) => sets(entry, RESERVED_PAGES) && !isEmpty(entry))
    .map((entry) => parseEntry(entry, pageReserveValue));
  const latest = new Map(
    reserves.map((reserve) => [`${reserve.cell}/${reserve.sizeKiB}`, reserve]),
  );
  return [...latest.values()].sort((a, b) => a.cell - b.cell || a.sizeKiB - b.sizeKiB);
}

/** Nova passes over these in silence, which is seldom what the operator meant. */
function ignoredOptionNotes(entry: IniEntry): string[] {
  const swallowed = KNOWN_NAMES.filter((name) =>
    entry.continuation.some((line) => line.startsWith(name)),
  ).map((name) => `Nova ignores ${name} below line ${entry.line}, because it is indented.`);

  const name = entry.key.toLowerCase().replaceAll('-', '_');
  const option = KNOWN.find(({ names, oldName }) => names.includes(name) || name === oldName);
  if (!option || sets(entry, option) || setsTheOldWay(entry, option)) return swallowed;
  const usual = `${option.names.includes(name) ? name : option.names[0]} under [${option.sections[0]}]`;
  return [`Nova ignores line ${entry.line}: it reads only ${usual}.`, ...swallowed];
}

/** INI has no end marker, so a missing final line feed is the only sign of a cut. */
function endingNotes(text: string, entries: IniEntry[]): string[] {
  const last = entries.at(-1);
  if (last?.line !== lineNumberAt(text, text.length)) return [];
  if (!KNOWN_NAMES.includes(last.key)) return [];
  if (isEmpty(last)) throw lineError(last.line, `${last.key}: The file ends before the value.`);
  return [`The file ends without a line break, so check that ${last.key} is complete.`];
}

function checkSetsAreApart({ options, lines }: NovaConf): void {
  const dedicated = new Set(parseCpuSet(options.dedicatedSet ?? ''));
  const overlap = parseCpuSet(options.sharedSet ?? '').filter((cpu) => dedicated.has(cpu));
  if (overlap.length === 0) return;
  throw invalid(
    `line ${lines.sharedSet}: cpu_shared_set overlaps cpu_dedicated_set (line ${lines.dedicatedSet}) on CPUs ${formatCpuSet(overlap)}.`,
  );
}

interface IniEntry {
  /** In lower case, except for `DEFAULT`. Null before the first section. */
  section: string | null;
  key: string;
  value: string;
  /** The indented lines that follow, which are part of the value. */
  continuation: string[];
  line: number;
}

/**
 * Reads INI text as oslo.config does: `#` starts a comment only at the start of a line.
 * Messages never quote the text, because nova.conf holds passwords.
 */
function readIni(text: string): IniEntry[] {
  const entries: IniEntry[] = [];
  let section: string | null = null;
  let open: IniEntry | undefined;
  for (const [index, line] of dedentedLines(text).entries()) {
    const content = line.trim();
    if (/^[#;]/.test(content)) continue;
    if (content === '') {
      open = undefined;
    } else if (/^\s/.test(line)) {
      if (!open)
        throw lineError(index + 1, 'Nova refuses an indented line that continues nothing.');
      open.continuation.push(content);
    } else if (content.startsWith('[')) {
      section = readSection(content, index + 1);
      open = undefined;
    } else {
      open = { section, ...readAssignment(content, index + 1), continuation: [], line: index + 1 };
      entries.push(open);
    }
  }
  return entries;
}

/** Text copied out of a YAML file or a web page is often indented as a whole. */
function dedentedLines(text: string): string[] {
  const lines = text.split('\n');
  const first = lines.find((line) => line.trim() !== '') ?? '';
  const indent = first.slice(0, first.search(/\S|$/));
  return lines.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line));
}

function readSection(content: string, line: number): string {
  const [, name] = /^\[(.+)\]$/.exec(content) ?? [];
  if (!name) throw lineError(line, 'A section needs a name and a closing "]", and nothing after.');
  return name === 'DEFAULT' ? name : name.toLowerCase();
}

function readAssignment(content: string, line: number): { key: string; value: string } {
  const separator = content.search(/[=:]/);
  if (separator < 1) {
    throw lineError(line, 'This is not "option = value" or a [section]. It may be cut short.');
  }
  const value = content.slice(separator + 1).trim();
  return { key: content.slice(0, separator).trim(), value: value.replace(/^(["'])(.*)\1$/, '$2') };
}
