import { groupBy, itemAt, stated } from '@/lib/model/collections';
import type { Provider } from '@/lib/model/devices';
import { invalid } from '@/lib/model/errors';
import type { HostFact } from '@/lib/model/host';
import type { Amounts } from '@/lib/model/stand-in';
import { listNames } from '@/lib/model/words';
import { HostIndex } from '../host-index';
import {
  DISABLED_TRAIT,
  hostTraitsOf,
  type ProviderStock,
  providersOf,
  readInventories,
} from '../nova/host';
import { pathNamesOf } from '../path-names';
import type { Row } from '../table/kinds';
import { inventoriesOf, readChildProviders } from './providers';
import { mergeRows, type Sources } from './sources';
import { factsGivenBy, withoutExported } from './typed-facts';

/** All that the tables state about one host. */
export interface HostFacts extends Row<'hosts'> {
  diskRatio?: number;
  reservedCpus?: number;
  reservedDiskGiB?: number;
  resources?: Record<string, number>;
  providers?: Provider[];
  /** The vCPUs of Nova's hypervisor list, which are the shared set alone. */
  listedCpus?: number;
  /** What Placement has given out. */
  allocated?: Amounts;
  isFromPlacement?: boolean;
  /** Someone wrote the row, and no cloud. */
  isTyped?: boolean;
  /** Which of these facts come from the cloud. */
  measured?: HostFact[];
  /** Its traits say so. */
  isDisabled?: boolean;
  hasListedVms?: boolean;
}

/** Every host that any table names, by the name that Nova's services and migrations use. */
export function gatherHostFacts(sources: Sources, existing: string[]) {
  const index = new HostIndex(existing);
  const bareMetal = bareMetalOf(sources);
  const listed = sources
    .tablesOf('hosts')
    .flatMap(({ rows, isExport }) =>
      isExport ? rows.map(factsOfHypervisor) : rows.map((row) => ({ ...row, isTyped: true })),
    )
    .filter(
      ({ binary = 'nova-compute', name }) => binary === 'nova-compute' && !bareMetal.has(name),
    );
  const mentioned: HostFacts[] = [
    ...listed.filter(({ binary }) => binary).map(({ place, name }) => ({ place, name })),
    ...[...groupBy(sources.rowsOf('vms'), ({ host }) => host)].flatMap(([name, rows]) =>
      name && !bareMetal.has(name)
        ? { place: itemAt(rows, 0).place, name, hasListedVms: true }
        : [],
    ),
    ...sources
      .rowsOf('aggregates')
      .flatMap(({ place, hosts = [] }) => hosts.map((name) => ({ place, name }))),
  ];
  // Storage and network providers look like hosts, so this list is the last resort.
  const providers = sources
    .rowsOf('providers')
    .filter(({ parent, name }) => !parent && !bareMetal.has(name));
  if (existing.length + listed.length === 0)
    mentioned.push(...providers.map(({ place, name }) => ({ place, name })));
  const named = (row: HostFacts) => ({ ...row, name: index.findOrAdd(row.name ?? '') });
  const mentions = mentioned.map(named);
  const rows: HostFacts[] = listed.map(({ uuid: _uuid, ...row }) => named(row));

  const byUuid = new Map([...listed, ...providers].map(({ uuid, name }) => [uuid, name]));
  const knowsAllHosts = existing.length + listed.length + providers.length > 0;
  function hostOf(file: string): string {
    const { stem, folders } = pathNamesOf(file);
    const host = [stem, ...folders]
      .map((part) => index.find(byUuid.get(part) ?? part))
      .find(Boolean);
    if (host) return host;
    if (!knowsAllHosts && stem) return index.findOrAdd(stem);
    throw invalid(
      `${file}: The file does not say whose it is. Put a host's name in its name, as in inventory-cmp-01.json.`,
    );
  }
  const isOfBareMetal = (file: string) => bareMetal.has(pathNamesOf(file).stem);
  const children = readChildProviders(sources);
  for (const { file, rows: classes } of sources.tablesOf('inventory')) {
    if (isOfBareMetal(file) || children.files.has(file)) continue;
    const name = hostOf(file);
    const own = children.stocks.filter(({ root }) => index.find(root) === name);
    rows.push({ place: file, name, ...factsOfInventory(classes, own) });
  }
  const stray = children.stocks.find(
    ({ root }) => !rows.some((row) => row.isFromPlacement && row.name === index.find(root)),
  );
  if (stray)
    throw invalid(
      `${stray.name} is a child of ${stray.root}. Add the inventory of that provider too.`,
    );
  for (const { file, rows: traits } of sources.tablesOf('traits')) {
    if (isOfBareMetal(file) || children.files.has(file)) continue;
    const names = traits.flatMap(({ name }) => name ?? []);
    const isDisabled = names.includes(DISABLED_TRAIT) || undefined;
    rows.push({
      place: file,
      name: hostOf(file),
      traits: hostTraitsOf(names),
      ...stated({ isDisabled }),
    });
  }
  return { index, bareMetal, facts: mergeFacts([...rows, ...mentions], sources.notes) };
}

const nameOf = ({ name = '' }: HostFacts) => name;

/** Exports must agree with each other, and so must typed rows. Between the two, the export wins. */
function mergeFacts(rows: HostFacts[], notes: string[]): Map<string, HostFacts> {
  const exported = mergeRows(
    rows.filter(({ isTyped }) => !isTyped),
    nameOf,
  );
  const typed = mergeRows(
    rows.filter(({ isTyped }) => isTyped),
    nameOf,
  );
  const names = new Set(rows.map(nameOf));
  return new Map(
    Array.from(names, (name) => {
      const fromCloud = exported.get(name);
      const row = typed.get(name);
      const rest = row && withoutExported(row, fromCloud, notes);
      const place = row?.place ?? fromCloud?.place ?? '';
      return [
        name,
        { ...rest, ...fromCloud, place, measured: fromCloud && factsGivenBy(fromCloud) },
      ];
    }),
  );
}

function bareMetalOf(sources: Sources): Set<string | null | undefined> {
  const names = sources.rowsOf('hosts').flatMap((row) => (row.isBareMetal && row.name) || []);
  if (names.length > 0) {
    sources.notes.push(
      `Bare-metal nodes are left out, with their servers: ${listNames(names, 3)}.`,
    );
  }
  return new Set(names);
}

/** A hypervisor that has never reported has no memory, and its zeros say nothing. */
function factsOfHypervisor({ cpus, memoryMiB, ...row }: Row<'hosts'>): HostFacts {
  return memoryMiB === 0 ? row : { ...row, ...stated({ listedCpus: cpus, memoryMiB }) };
}

function factsOfInventory(rows: Row<'inventory'>[], children: ProviderStock[]): Partial<HostFacts> {
  const uses = rows.flatMap(({ name, used }) => (used === undefined ? [] : [[name, used]]));
  const providers = providersOf(children);
  return stated({
    isFromPlacement: true,
    ...readInventories([inventoriesOf(rows), ...children.map(({ inventories }) => inventories)]),
    providers: providers.length > 0 ? providers : undefined,
    allocated: uses.length === rows.length ? Object.fromEntries(uses) : undefined,
  });
}
