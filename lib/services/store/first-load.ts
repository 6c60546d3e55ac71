import { setImmediate as letOthersRun } from 'node:timers/promises';
import { groupBy, slicesOf } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import { emptySnapshot } from '@/lib/model/snapshot';
import { runtime } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { keep, readChanges, withChanges } from './cluster-cache';
import {
  type ClusterRow,
  type KnownFlavors,
  type Page,
  readHostPage,
  readVmPage,
  toCluster,
} from './rows';

const ROWS_PER_PAGE = 2000;

/**
 * Brings a cluster into the cache without holding the database or this thread for long. Hosts and
 * VMs are read a page at a time while others go on writing. Whatever was written since `row` was
 * read carries a later revision, and one consistent read of that puts the pages right.
 */
export async function loadFirst(row: ClusterRow): Promise<void> {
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
