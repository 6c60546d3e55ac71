import { setImmediate as letOthersRun } from 'node:timers/promises';
import { cached, groupBy, slicesOf } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import { nameSchema } from '@/lib/model/fields';
import { emptySnapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { currentRequest } from '@/lib/platform/request';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { cachedState, catchUp, keep, readChanges, withChanges } from './cluster-cache';
import { keptWith } from './remember';
import {
  type ClusterRow,
  type KnownFlavors,
  type Page,
  readHostPage,
  readVmPage,
  toCluster,
} from './rows';

export type ClusterKey = { name: string } | { id: string };

export interface LoadedCluster {
  row: ClusterRow;
  /** Shared by the whole process: change it only inside `trial`. */
  state: ClusterState;
}

export async function findClusterRow(tx: Transaction, key: ClusterKey): Promise<ClusterRow> {
  const isPossible = !('name' in key) || nameSchema.safeParse(key.name).success;
  const row = isPossible ? await tx.cluster.findUnique({ where: key }) : null;
  if (!row) throw notFound('name' in key ? `Cluster ${key.name}` : 'That cluster');
  return row;
}

/** Whether its settings, catalog and VMs are as they were at `revision`. Usage does not count. */
export async function isUnchangedSince(
  tx: Transaction,
  row: ClusterRow,
  revision: number,
): Promise<boolean> {
  if (row.catalogRevision > revision) return false;
  const later = { where: { clusterId: row.id, revision: { gt: revision } } };
  return (await tx.vm.count(later)) + (await tx.tombstone.count(later)) === 0;
}

/** The cluster as it is now. One that is still being filled is empty. Checks no permission. */
export async function readCluster(key: ClusterKey): Promise<LoadedCluster> {
  return withState(await findClusterRow(runtime().db, key));
}

async function withState(row: ClusterRow): Promise<LoadedCluster> {
  if (row.stagedUntil) return { row, state: new ClusterState(emptySnapshot(toCluster(row))) };
  for (;;) {
    const state = cachedState(row.id, row.revision);
    if (state) return { row, state };
    await refreshOnce(row);
  }
}

/** The live state, which only services may hold. Pages and endpoints ask `queries/`. */
export async function viewCluster(actor: Actor, name: string): Promise<LoadedCluster> {
  return withState(await viewRow(actor, name));
}

/** For a query that needs no more of the cluster than its id. */
export async function viewClusterId(actor: Actor, name: string): Promise<string> {
  return (await viewRow(actor, name)).id;
}

/** The queries of one page share one read. */
function viewRow(actor: Actor, name: string): Promise<ClusterRow> {
  authorise(actor, 'see-clusters');
  const request = currentRequest();
  const rows =
    request?.isRead &&
    keptWith('cluster-rows', request, () => new Map<string, Promise<ClusterRow>>());
  const read = () => findClusterRow(runtime().db, { name });
  return rows ? cached(rows, name, read) : read();
}

/** Requests share the refresh that is under way. It may have begun too early for a latecomer. */
function refreshOnce(row: ClusterRow): Promise<unknown> {
  const underWay = sharedValue('cluster-refreshes', () => new Map<string, Promise<unknown>>());
  const refreshing = underWay.get(row.id) ?? refresh(row).finally(() => underWay.delete(row.id));
  underWay.set(row.id, refreshing);
  return refreshing;
}

function refresh(row: ClusterRow): Promise<unknown> {
  if (!cachedState(row.id)) return loadFirst(row);
  return runtime().db.$transaction(
    async (tx) => catchUp(tx, await findClusterRow(tx, { id: row.id })),
    { isolationLevel: 'RepeatableRead' },
  );
}

/** For a job, which may still be queued or running when its cluster is deleted. */
export async function unlessDeleted(
  id: string,
  work: (id: string) => Promise<void>,
): Promise<void> {
  try {
    await work(id);
  } catch (error) {
    if ((await runtime().db.cluster.count({ where: { id } })) > 0) throw error;
  }
}

/** A cluster whose lock `tx` holds. */
export interface LockedCluster extends LoadedCluster {
  tx: Transaction;
}

const ROWS_PER_PAGE = 2000;

/**
 * Brings a cluster into the cache without holding the database or this thread for long. Hosts and
 * VMs are read a page at a time while others go on writing. Whatever was written since `row` was
 * read carries a later revision, and one consistent read of that puts the pages right.
 */
async function loadFirst(row: ClusterRow): Promise<void> {
  const { db } = runtime();
  const { id } = row;
  const flavors: KnownFlavors = new Map();
  const paged = {
    ...emptySnapshot(toCluster(row)),
    hosts: await readPages(
      (page) => readHostPage(db, id, page),
      (host) => host.name,
    ),
    vms: await readPages(
      (page) => readVmPage(db, id, page, flavors),
      (vm) => vm.id,
    ),
  };
  const { seen, changes } = await db.$transaction(
    async (tx) => {
      const seen = await tx.cluster.findUnique({ where: { id } });
      if (!seen) throw notFound('That cluster');
      return { seen, changes: await readChanges(tx, seen, row.revision, flavors, true) };
    },
    { isolationLevel: 'RepeatableRead' },
  );

  const { vms, ...rest } = withChanges(paged, seen, changes);
  const state = new ClusterState({ ...rest, vms: [] });
  // Host by host, so that each host is fetched from memory once.
  const byHost = [...groupBy(vms, (vm) => vm.placement?.host).values()].flat();
  for (const slice of slicesOf(byHost, ROWS_PER_PAGE)) {
    for (const vm of slice) state.put(vm);
    await letOthersRun();
  }
  keep(seen, state, flavors);
}

async function readPages<Item>(
  read: (page: Page) => Promise<Item[]>,
  keyOf: (item: Item) => string,
): Promise<Item[]> {
  const items: Item[] = [];
  for (;;) {
    const last = items.at(-1);
    const page = await read({ afterKey: last ? keyOf(last) : '', size: ROWS_PER_PAGE });
    items.push(...page);
    if (page.length < ROWS_PER_PAGE) return items;
  }
}
