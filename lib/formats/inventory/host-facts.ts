import { groupBy, itemAt } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { HostIndex } from '../host-index';
import { pathNamesOf } from '../path-names';
import type { Row } from '../table/kinds';
import { mergeRows, type Sources, stated } from './sources';

/** All that the tables state about one host. */
export interface HostFacts extends Row<'hosts'> {
  diskRatio?: number;
  reservedCpus?: number;
  reservedDiskGiB?: number;
  resources?: Record<string, number>;
  /** The memory of its VMs, without the reserve. */
  allocatedMiB?: number;
  isFromPlacement?: boolean;
  hasListedVms?: boolean;
}

const OWN_FIELD_CLASSES = ['VCPU', 'PCPU', 'MEMORY_MB', 'DISK_GB'];

/** Every host that any table names, by the name that Nova's services and migrations use. */
export function gatherHostFacts(sources: Sources, existing: string[]) {
  const index = new HostIndex(existing);
  const listed = sources
    .rowsOf('hosts')
    .filter(({ binary = 'nova-compute' }) => binary === 'nova-compute');
  const mentioned: HostFacts[] = [
    ...listed.filter(({ binary }) => binary).map(({ place, name }) => ({ place, name })),
    ...[...groupBy(sources.rowsOf('vms'), ({ host }) => host)].flatMap(([name, rows]) =>
      name ? { place: itemAt(rows, 0).place, name, hasListedVms: true } : [],
    ),
    ...sources
      .rowsOf('aggregates')
      .flatMap(({ place, hosts = [] }) => hosts.map((name) => ({ place, name }))),
  ];
  // Storage and network providers look like hosts, so this list is the last resort.
  const providers = sources.rowsOf('providers').filter(({ parent }) => !parent);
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
  for (const { file, rows: classes } of sources.tablesOf('inventory')) {
    rows.push({ place: file, name: hostOf(file), ...factsOfInventory(classes) });
  }
  for (const { file, rows: traits } of sources.tablesOf('traits')) {
    rows.push({
      place: file,
      name: hostOf(file),
      traits: traits.flatMap(({ name }) => name ?? []).sort(),
    });
  }
  return { index, facts: mergeRows([...rows, ...mentions], ({ name = '' }) => name) };
}

function factsOfInventory(rows: Row<'inventory'>[]): Partial<HostFacts> {
  const classes = mergeRows(rows, ({ name = '' }) => name);
  const [shared, dedicated, memory, disk] = OWN_FIELD_CLASSES.map((name) => classes.get(name));
  const others = [...classes].filter(([name]) => !OWN_FIELD_CLASSES.includes(name));
  return stated({
    isFromPlacement: true,
    sharedCpus: shared?.total ?? 0,
    dedicatedCpus: dedicated?.total ?? 0,
    memoryMiB: memory?.total,
    diskGiB: disk?.total,
    cpuRatio: shared?.ratio,
    ramRatio: memory?.ratio,
    diskRatio: disk?.ratio,
    reservedCpus: shared?.reserved,
    reservedMemoryMiB: memory?.reserved,
    reservedDiskGiB: disk?.reserved,
    allocatedMiB: memory?.used,
    resources: Object.fromEntries(
      others.map(([name, { total = 0, reserved = 0, ratio = 1 }]) => [
        name,
        Math.floor((total - reserved) * ratio),
      ]),
    ),
  });
}
