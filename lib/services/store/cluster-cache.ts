import { isDeepStrictEqual } from 'node:util';
import { sinceSampleSchema, type UsageSample } from '@/lib/model/cluster';
import { byName, compareNames } from '@/lib/model/collections';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import type { Transaction } from '@/lib/platform/database/client';
import { Prisma } from '@/lib/platform/database/generated/client';
import { sharedValue } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type CatalogItem,
  type CatalogKind,
  type ClusterRow,
  type KnownFlavors,
  readItems,
  readVms,
  toCluster,
} from './rows';
import { seatStandIns } from './stand-ins';
import { parseStored } from './stored-json';

/*
 * Each process keeps one state per cluster and catches up by revision, reading only the rows that
 * changed. Writers never touch it: their changes arrive like anyone's, after they have committed.
 */

interface Cached {
  revision: number;
  state: ClusterState;
  flavors: KnownFlavors;
}

interface Changes {
  vms: Vm[];
  deleted: { kind: string; key: string }[];
  /** Changed hosts, and all of everything else. Absent when only VMs and usage changed. */
  catalog?: Pick<Snapshot, CatalogKind>;
  usage?: UsageSample[];
  /** Without `usage`: the samples of the hosts that VMs have left or reached. */
  followed?: UsageSample[];
}

function cache(): Map<string, Cached> {
  return sharedValue('clusters', () => new Map());
}

export function cachedState(clusterId: string, atLeastRevision = 0): ClusterState | undefined {
  const cached = cache().get(clusterId);
  return cached && cached.revision >= atLeastRevision ? cached.state : undefined;
}

export function forgetCluster(clusterId: string): void {
  cache().delete(clusterId);
}

/** `tx` must see the cluster at `row.revision`: under its lock, or in a repeatable read. */
export async function catchUp(tx: Transaction, row: ClusterRow): Promise<ClusterState> {
  const fresh = cachedState(row.id, row.revision);
  if (fresh) return fresh;
  const known = cache().get(row.id);
  const flavors: KnownFlavors = known?.flavors ?? new Map();
  const changes = await readChanges(tx, row, known?.revision ?? -1, flavors, !known);

  // Another request may have caught up while we read. An older read never overwrites a newer.
  const current = cache().get(row.id) ?? known;
  if (current && current.revision >= row.revision) return current.state;
  if (!current || changes.catalog) return keep(row, rebuild(row, changes, current?.state), flavors);
  const state = update(current.state, changes);
  return keep(row, state, flavors, hostsOf(state, changes.vms));
}

/** Caches the state of `row`'s revision, unless a newer one is there. */
export function keep(
  row: ClusterRow,
  state: ClusterState,
  flavors: KnownFlavors,
  changedHosts: Iterable<HostState> = state.hosts,
): ClusterState {
  const newer = cachedState(row.id, row.revision);
  if (newer) return newer;
  if (row.driver !== 'simulated' && state.platform.choosesCells) seatStandIns(state, changedHosts);
  cache().set(row.id, { revision: row.revision, state, flavors });
  return state;
}

/** With `isFirst`, usage and the catalog are read whether they have changed or not. */
export async function readChanges(
  tx: Transaction,
  row: ClusterRow,
  after: number,
  flavors: KnownFlavors,
  isFirst: boolean,
): Promise<Changes> {
  const changes: Changes = {
    vms: await readVms(tx, row.id, after, flavors),
    deleted:
      after < 0
        ? []
        : await tx.tombstone.findMany({ where: { clusterId: row.id, revision: { gt: after } } }),
  };
  if (isFirst || row.usageRevision > after) changes.usage = await readLatestUsage(tx, row.id);
  else if (changes.vms.length + changes.deleted.length > 0)
    changes.followed = await readFollowedUsage(tx, row.id, after);
  if (!isFirst && row.catalogRevision <= after) return changes;

  const all = async <Kind extends CatalogKind>(kind: Kind) =>
    sortByName<CatalogItem<Kind>>(await readItems(tx, row.id, kind));
  changes.catalog = {
    hosts: await readItems(tx, row.id, 'hosts', after),
    aggregates: await all('aggregates'),
    flavors: await all('flavors'),
    projects: await all('projects'),
    groups: await all('groups'),
  };
  return changes;
}

const SAMPLE_COLUMNS = Prisma.sql`
  s."hostName" AS host, s.at, s."cpuPercent", s."memoryUsedMiB", s.simulated, s.since::text`;

type SampleRow = Omit<UsageSample, 'at' | 'since'> & { at: Date; since: string | null };

function toSample({ at, since, ...rest }: SampleRow): UsageSample {
  const sample = { ...rest, at: at.toISOString() };
  if (since === null) return sample;
  const what = `usage sample of host ${rest.host}`;
  return { ...sample, since: parseStored(sinceSampleSchema, JSON.parse(since), what) };
}

async function readLatestUsage(tx: Transaction, clusterId: string): Promise<UsageSample[]> {
  const rows = await tx.$queryRaw<SampleRow[]>`
    SELECT ${SAMPLE_COLUMNS}
    FROM "Host" h CROSS JOIN LATERAL (
      SELECT * FROM "UsageSample" WHERE "clusterId" = h."clusterId" AND "hostName" = h.name
      ORDER BY at DESC LIMIT 1
    ) s
    WHERE h."clusterId" = ${clusterId}`;
  return rows.map(toSample);
}

async function readFollowedUsage(
  tx: Transaction,
  clusterId: string,
  after: number,
): Promise<UsageSample[]> {
  const rows = await tx.$queryRaw<SampleRow[]>`
    SELECT ${SAMPLE_COLUMNS} FROM "UsageSample" s
    WHERE s."clusterId" = ${clusterId} AND s."sinceRevision" > ${after}`;
  return rows.map(toSample);
}

function hostsOf(state: ClusterState, vms: Vm[]): Set<HostState> {
  const names = vms.flatMap(({ placement, claim }) => [placement?.host ?? [], claim?.host ?? []]);
  return new Set(names.flat().map((name) => state.host(name)));
}

function deletedKeys({ deleted }: Changes, kind: 'vms' | 'hosts'): string[] {
  return deleted.filter((tombstone) => tombstone.kind === kind).map((tombstone) => tombstone.key);
}

// Deletions come first in both: a row that exists now is newer than its tombstone.

function update(state: ClusterState, changes: Changes): ClusterState {
  for (const id of deletedKeys(changes, 'vms')) state.remove(id);
  for (const vm of changes.vms) state.put(vm);
  if (changes.usage) state.setUsage(changes.usage);
  else if (changes.followed?.length) state.setUsage([...state.usage, ...changes.followed]);
  return state;
}

function rebuild(row: ClusterRow, changes: Changes, earlier?: ClusterState): ClusterState {
  const cluster = toCluster(row);
  const before = earlier?.toSnapshot() ?? emptySnapshot(cluster);
  const countsAlike =
    isDeepStrictEqual(earlier?.settings, cluster.settings) &&
    deletedKeys(changes, 'hosts').length === 0;
  if (!countsAlike) return new ClusterState(withChanges(before, row, changes));
  const catalog = withChanges({ ...before, vms: [] }, row, { ...changes, vms: [] });
  return update(new ClusterState(catalog, earlier), changes);
}

export function withChanges(before: Snapshot, row: ClusterRow, changes: Changes): Snapshot {
  const hosts = byName(before.hosts);
  for (const name of deletedKeys(changes, 'hosts')) hosts.delete(name);
  for (const host of changes.catalog?.hosts ?? []) hosts.set(host.name, host);

  const vms = new Map<string, Vm>();
  for (const vm of before.vms) vms.set(vm.id, vm);
  for (const id of deletedKeys(changes, 'vms')) vms.delete(id);
  for (const vm of changes.vms) vms.set(vm.id, vm);

  return {
    ...before,
    ...changes.catalog,
    cluster: toCluster(row),
    hosts: sortByName([...hosts.values()]),
    vms: [...vms.values()],
    usage: changes.usage ?? [...before.usage, ...(changes.followed ?? [])],
  };
}

/** Every process must list hosts alike, since their order breaks ties. */
function sortByName<Item extends { name: string }>(items: Item[]): Item[] {
  return items.sort((a, b) => compareNames(a.name, b.name) || (a.name < b.name ? -1 : 1));
}
