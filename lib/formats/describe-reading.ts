import { sum } from '@/lib/model/collections';
import { formatCpuSet, parseCpuSet } from '@/lib/model/cpu-set';
import type { Snapshot } from '@/lib/model/snapshot';
import { count, formatMiB, formatNumber, formatPageSize } from '@/lib/model/words';
import type { DomainReport } from './domain/read';
import {
  DEFAULT_RESERVED_MEMORY_MIB,
  type NovaConf,
  OPTION_KEYS,
  optionName,
  SCHEDULER_KEYS,
} from './nova-conf/options';
import { ROWS_FORMAT } from './nova-database/query';
import type { NovaRows } from './nova-database/rows';
import type { Reading } from './reading';
import { SNAPSHOT_FORMAT } from './snapshot/schema';
import type { Table, TableKind } from './table/kinds';
import { TOPOLOGY_COMMANDS, type Topology, type TopologyCell } from './topology/topology';

/** What a file says, as JSON for scripts. Null means that it does not say. */
export function describeReading(reading: Reading): object {
  switch (reading.kind) {
    case 'snapshot':
      return describeSnapshot(reading.snapshot);
    case 'topology':
      return describeTopology(reading.topology);
    case 'nova-conf':
      return describeNovaConf(reading.conf);
    case 'domain':
      return { format: 'virsh-dumpxml', ...reading.domain };
    case 'nova-rows':
      return { format: ROWS_FORMAT, ...countRows(reading.rows) };
    case 'tables':
      return { format: 'tables', tables: reading.tables.map(describeTable) };
  }
}

function countRows({ host, server, device, request }: NovaRows) {
  return {
    hostCount: host.length,
    serverCount: server.length,
    heldDeviceCount: device.length,
    requestCount: request.length,
  };
}

function describeSnapshot(snapshot: Snapshot) {
  return {
    format: SNAPSHOT_FORMAT,
    name: snapshot.cluster.name,
    hostCount: snapshot.hosts.length,
    aggregateCount: snapshot.aggregates.length,
    flavorCount: snapshot.flavors.length,
    projectCount: snapshot.projects.length,
    groupCount: snapshot.groups.length,
    vmCount: snapshot.vms.length,
    usageSampleCount: snapshot.usage.length,
  };
}

function describeTopology({ format, cells, withoutCell, offlineCpus, sets }: Topology) {
  const groups = [...cells, withoutCell];
  const knowsCores = groups.every((group) => group.cores !== null);
  const coreSizes = groups.flatMap((group) => group.cores ?? []).map((core) => core.length);
  return {
    format,
    cellCount: cells.length,
    cpuCount: sum(groups, (group) => group.cpus.length),
    coreCount: knowsCores ? coreSizes.length : null,
    threadsPerCore: knowsCores ? Math.max(...new Set(coreSizes)) : null,
    ...(offlineCpus.length > 0 && { offlineCpus: formatCpuSet(offlineCpus) }),
    ...(withoutCell.cpus.length > 0 && { cpusWithoutCell: formatCpuSet(withoutCell.cpus) }),
    ...(sets && { dedicated: sets.dedicatedSet || null, shared: sets.sharedSet || null }),
    cells: cells.map(({ id, cpus, memoryKiB, pages, cores }) => ({
      id,
      cpus: formatCpuSet(cpus),
      memoryKiB,
      ...(pages && { pages }),
      cores,
    })),
  };
}

/** Given only where the file sets them. */
const OTHER_RATIOS = {
  ramAllocationRatio: 'ramRatio',
  diskAllocationRatio: 'diskRatio',
  initialCpuAllocationRatio: 'initialCpuRatio',
  initialRamAllocationRatio: 'initialRamRatio',
  initialDiskAllocationRatio: 'initialDiskRatio',
} as const;

function describeNovaConf({ options, reservedPages }: NovaConf) {
  const scheduler = [...SCHEDULER_KEYS, 'packsCells' as const]
    .filter((key) => key in options)
    .map((key) => [optionName(key), options[key]]);
  const ratios = Object.entries(OTHER_RATIOS).flatMap(([name, key]) =>
    key in options ? [[name, options[key]]] : [],
  );
  const pagesByCell: Record<number, Record<number, number>> = {};
  for (const { cell, sizeKiB, count } of reservedPages) {
    pagesByCell[cell] = { ...pagesByCell[cell], [sizeKiB]: count };
  }
  return {
    format: 'nova.conf',
    dedicated: options.dedicatedSet || null,
    shared: options.sharedSet || null,
    vcpuPinSet: options.vcpuPinSet || null,
    cpuAllocationRatio: options.cpuRatio ?? null,
    ...Object.fromEntries(ratios),
    reservedHostMemoryMb: options.reservedMemoryMiB ?? DEFAULT_RESERVED_MEMORY_MIB,
    reservedPages: pagesByCell,
    ...(options.priorityMix !== undefined && { priorityMix: options.priorityMix }),
    ...(scheduler.length > 0 && { scheduler: Object.fromEntries(scheduler) }),
  };
}

/** What a file says, as a few lines for people. Scripts get `describeReading`, whose fields are fixed. */
export function summariseReading(reading: Reading): string[] {
  switch (reading.kind) {
    case 'snapshot':
      return summariseSnapshot(reading.snapshot);
    case 'topology':
      return [...summariseTopology(reading.topology), ...summariseSets(reading.topology)];
    case 'nova-rows':
      return [
        `Rows of Nova's database: ${count(reading.rows.host.length, 'host')} and ${count(reading.rows.server.length, 'server')}.`,
      ];
    case 'nova-conf':
      return summariseNovaConf(reading.conf);
    case 'domain':
      return summariseDomain(reading.domain);
    case 'tables':
      return reading.tables.flatMap(summariseTable);
  }
}

function summariseSnapshot(snapshot: Snapshot): string[] {
  const { cluster, hosts, vms, flavors, projects, aggregates, groups } = snapshot;
  return [
    `Snapshot of ${cluster.name}: ${count(hosts.length, 'host')} and ${count(vms.length, 'VM')}`,
    [
      count(flavors.length, 'flavor'),
      count(projects.length, 'project'),
      count(aggregates.length, 'aggregate'),
      count(groups.length, 'server group'),
    ].join(', '),
  ];
}

function summariseTopology(topology: Topology): string[] {
  const { cellCount, cpuCount, coreCount, offlineCpus, cpusWithoutCell } =
    describeTopology(topology);
  const cores = coreCount === null ? 'cores unknown' : count(coreCount, 'core');
  const totals = `${count(cellCount, 'NUMA node')}, ${count(cpuCount, 'CPU')}, ${cores}`;
  return [
    `${TOPOLOGY_COMMANDS[topology.format]}: ${totals}`,
    ...topology.cells.map(summariseCell),
    ...(offlineCpus ? [`Offline CPUs: ${offlineCpus}`] : []),
    ...(cpusWithoutCell ? [`CPUs without a node: ${cpusWithoutCell}`] : []),
    ...topology.notes,
  ];
}

function summariseCell({ id, cpus, memoryKiB, pages }: TopologyCell): string {
  const hugePages = Object.entries(pages ?? {})
    .slice(1)
    .filter(([, total]) => total > 0)
    .map(([sizeKiB, total]) => `${count(total, 'page')} of ${formatPageSize(Number(sizeKiB))}`);
  const facts = [
    cpus.length > 0 ? `CPUs ${formatCpuSet(cpus)}` : 'no CPUs',
    memoryKiB === null ? 'memory unknown' : formatMiB(memoryKiB / 1024),
    ...hugePages,
  ];
  return `Node ${id}: ${facts.join('; ')}`;
}

function summariseNovaConf({ options, reservedPages, notes }: NovaConf): string[] {
  const settings = [
    ...OPTION_KEYS.filter((key) => key in options).map(
      (key) => `${optionName(key)} = ${options[key]}`,
    ),
    ...reservedPages.map(
      (reserve) =>
        `Node ${reserve.cell} reserves ${formatNumber(reserve.count)} of its ${formatPageSize(reserve.sizeKiB)} pages`,
    ),
  ];
  return [`nova.conf: ${count(settings.length, 'setting')} about placement`, ...settings, ...notes];
}

function summariseDomain({ name, uuid, vcpus, vcpuPins, priority }: DomainReport): string[] {
  const cpus = formatCpuSet(Object.values(vcpuPins).flatMap(parseCpuSet));
  const facts = [
    count(vcpus, 'vCPU'),
    cpus && `on CPUs ${cpus}`,
    priority && `${priority} priority`,
  ];
  return [`virsh dumpxml of ${uuid ?? name}: ${facts.filter(Boolean).join(', ')}`];
}

const NOUNS: Record<TableKind, [string, string?]> = {
  hosts: ['host'],
  flavors: ['flavor'],
  vms: ['VM'],
  usage: ['usage sample'],
  vmUsage: ['usage sample of a VM', 'usage samples of VMs'],
  aggregates: ['aggregate'],
  projects: ['project'],
  groups: ['server group'],
  providers: ['resource provider'],
  inventory: ['resource class', 'resource classes'],
  traits: ['trait'],
};

/** Every value that was read. What a row does not state is absent. */
function describeTable({ kind, rows, notes }: Table): object {
  const values = rows.map(({ place: _place, ...row }) => row);
  return { kind, count: rows.length, rows: values, ...(notes.length > 0 && { notes }) };
}

function summariseTable(table: Table): string[] {
  const total = count(table.rows.length, ...NOUNS[table.kind]);
  if (table.kind !== 'hosts') return [total];
  const stated = table.rows.filter((row) => row.vcpusUsed !== undefined);
  if (stated.length === 0) return [total];
  const cpus = table.isExport ? 'shared CPU' : 'CPU';
  const add = (key: 'cpus' | 'vcpusUsed' | 'memoryMiB' | 'memoryUsedMiB') =>
    sum(stated, (row) => row[key] ?? 0);
  return [
    total,
    `${count(add('vcpusUsed'), 'vCPU')} used, pinned or not, and ${count(add('cpus'), cpus)}`,
    `${formatMiB(add('memoryUsedMiB'))} of ${formatMiB(add('memoryMiB'))} used or reserved`,
  ];
}

function summariseSets({ sets }: Topology): string[] {
  if (!sets) return [];
  return [
    `Dedicated CPUs: ${sets.dedicatedSet || 'none'}. Shared CPUs: ${sets.sharedSet || 'none'}.`,
  ];
}
