import { type Aggregate, clusterSchema, type Group, type Policy } from '@/lib/model/cluster';
import { canonicalJson, groupBy, itemAt } from '@/lib/model/collections';
import { parseCpuSet } from '@/lib/model/cpu-set';
import type { Metadata } from '@/lib/model/fields';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';
import { type Host, type HostInput, hostSchema } from '@/lib/model/host';
import { emptySnapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/* Nova's vectors describe a host by its counters, not by the VMs behind them. */

export interface NovaCell {
  id: number;
  cores: number[][];
  dedicated: string;
  shared: string;
  pinned: string;
  sharedVcpusUsed: number;
  memoryMb: number;
  memoryUsedMb: number;
  pages?: { sizeKb: number; total: number; used: number; reserved?: number }[];
}

export interface NovaHost {
  cpuRatio: number;
  ramRatio: number;
  cells: NovaCell[];
}

export interface NovaFlavor {
  vcpus: number;
  memoryMb: number;
  diskGb?: number;
  extraSpecs: Metadata;
}

export function toFlavor(
  { vcpus, memoryMb, diskGb, extraSpecs }: NovaFlavor,
  name = 'vector',
): Flavor {
  return {
    ...flavorSchema.parse({ name, vcpus, memoryMiB: memoryMb, diskGiB: diskGb }),
    extraSpecs,
  };
}

export function toHost(name: string, { cpuRatio, ramRatio, cells }: NovaHost): Host {
  return hostSchema.parse({
    name,
    cpuRatio,
    ramRatio,
    reservedMemoryMiB: 0,
    dedicatedSet: cells.map((cell) => cell.dedicated).join(','),
    sharedSet: cells.map((cell) => cell.shared).join(','),
    cells: cells.map(({ id, cores, memoryMb, pages = [] }) => ({
      id,
      cores,
      memoryMiB: memoryMb,
      pages: pages.map(({ sizeKb, total, reserved }) => ({ sizeKiB: sizeKb, total, reserved })),
    })),
  } satisfies HostInput);
}

export function setCellUse(host: HostState, cells: NovaCell[]): void {
  for (const [index, given] of cells.entries()) {
    const cell = itemAt(host.cells, index);
    cell.sharedVcpusUsed = given.sharedVcpusUsed;
    cell.memoryUsedMiB = given.memoryUsedMb;
    cell.smallPool.usedKiB = given.memoryUsedMb * 1024;
    for (const cpu of parseCpuSet(given.pinned)) cell.accountPin(cpu, 1);
    for (const pool of cell.pools) {
      const pages = given.pages?.find(({ sizeKb }) => sizeKb === pool.sizeKiB);
      if (pages) pool.usedKiB = pages.used * pool.sizeKiB;
    }
  }
}

/** One aggregate for each distinct set of metadata, as a real cloud would have. */
export function toAggregates(hosts: { name: string; aggregates?: Metadata[] }[]): Aggregate[] {
  const memberships = hosts.flatMap(({ name, aggregates = [] }) =>
    aggregates.map((metadata) => ({ name, metadata })),
  );
  const alike = groupBy(memberships, ({ metadata }) => canonicalJson(metadata));
  return Array.from(alike, ([name, members]) => ({
    name,
    metadata: itemAt(members, 0).metadata,
    hosts: [...new Set(members.map((member) => member.name))],
  }));
}

export function buildState(parts: {
  hosts: Host[];
  aggregates?: Aggregate[];
  groups?: Group[];
  policy?: Policy;
  novaRelease: number;
  pack?: boolean;
}): ClusterState {
  const { hosts, aggregates = [], groups = [], policy, novaRelease, pack } = parts;
  const settings = { novaRelease, cellOrder: pack ? 'pack' : 'spread' };
  const cluster = clusterSchema.parse({ name: 'vectors', settings, policy });
  return new ClusterState({ ...emptySnapshot(cluster), hosts, aggregates, groups });
}
