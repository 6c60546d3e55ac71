import type { UsageSample } from '@/lib/model/cluster';
import { byName, compareNames } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import type { Transaction } from '@/lib/platform/database/client';
import { sharedValue } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type CatalogItem,
  type CatalogKind,
  type ClusterRow,
  readItems,
  readVms,
  toCluster,
} from './rows';
import { seatStandIns } from './stand-ins';

/*
 * Each process keeps one state per cluster and catches up by revision, reading only the rows that
 * changed. Writers never touch it: their changes arrive like anyone's, after they have committed.
 */

interface Cached {
  revision: number;
  state: ClusterState;
  flavors: Map<string, Flavor>;
}

interface Changes {
  vms: Vm[];
  deleted: { kind: string; key: string }[];
  /** Changed hosts, and all of everything else. Absent when only VMs and usage changed. */
  catalog?: Pick<Snapshot, CatalogKind>;
  usage?: UsageSample[];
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
  const flavors = known?.flavors ?? new Map<string, Flavor>();
  const changes = await readChanges(tx, row, known?.revision ?? -1, flavors);

  // Another request may have caught up while we read. An older read never overwrites a newer.
  const current = cache().get(row.id) ?? known;
  if (current && current.revision >= row.revision) return current.state;
  const state =
    current && !changes.catalog
      ? update(current.state, changes)
      : rebuild(row, changes, current?.state);
  if (row.driver !== 'simulated')
    seatStandIns(state, state === current?.state ? hostsOf(state, changes.vms) : state.hosts);
  cache().set(row.id, { revision: row.revision, state, flavors });
  return state;
}

async function readChanges(
  tx: Transaction,
  row: ClusterRow,
  after: number,
  flavors: Map<string, Flavor>,
): Promise<Changes> {
  const changes: Changes = {
    vms: await readVms(tx, row.id, after, flavors),
    deleted:
      after < 0
        ? []
        : await tx.tombstone.findMany({ where: { clusterId: row.id, revision: { gt: after } } }),
  };
  if (row.usageRevision > after) changes.usage = await readLatestUsage(tx, row.id);
  if (row.catalogRevision <= after) return changes;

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

async function readLatestUsage(tx: Transaction, clusterId: string): Promise<UsageSample[]> {
  const rows = await tx.$queryRaw<(Omit<UsageSample, 'at'> & { at: Date })[]>`
    SELECT h.name AS host, s.at, s."cpuPercent", s."memoryUsedMiB", s.simulated
    FROM "Host" h CROSS JOIN LATERAL (
      SELECT * FROM "UsageSample" WHERE "clusterId" = h."clusterId" AND "hostName" = h.name
      ORDER BY at DESC LIMIT 1
    ) s
    WHERE h."clusterId" = ${clusterId}`;
  return rows.map((row) => ({ ...row, at: row.at.toISOString() }));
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
  return state;
}

function rebuild(
  row: ClusterRow,
  changes: Changes,
  previous: ClusterState | undefined,
): ClusterState {
  const cluster = toCluster(row);
  const before = previous?.toSnapshot() ?? emptySnapshot(cluster);

  const hosts = byName(before.hosts);
  for (const name of deletedKeys(changes, 'hosts')) hosts.delete(name);
  for (const host of changes.catalog?.hosts ?? []) hosts.set(host.name, host);

  const vms = new Map(previous?.vms);
  for (const id of deletedKeys(changes, 'vms')) vms.delete(id);
  for (const vm of changes.vms) vms.set(vm.id, vm);

  return new ClusterState({
    ...before,
    ...changes.catalog,
    cluster,
    hosts: sortByName([...hosts.values()]),
    vms: [...vms.values()],
    usage: changes.usage ?? before.usage,
  });
}

/** Every process must list hosts alike, since their order breaks ties. */
function sortByName<Item extends { name: string }>(items: Item[]): Item[] {
  return items.sort((a, b) => compareNames(a.name, b.name) || (a.name < b.name ? -1 : 1));
}
