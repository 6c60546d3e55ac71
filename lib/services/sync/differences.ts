import { canonicalJson } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type Difference, differenceOf } from '../import/difference';
import type { Differences } from '../import/publish';
import { CATALOG_KINDS, type CatalogItem, type CatalogKind } from '../store/rows';

export function differencesOf(state: ClusterState, after: Snapshot): Differences {
  return {
    settingsChanged: canonicalJson(state.catalog.cluster) !== canonicalJson(after.cluster),
    catalog: CATALOG_KINDS.map((kind) => ({
      kind,
      difference: amongReplaced<CatalogItem<CatalogKind>>(
        state.catalog[kind],
        after[kind],
        ({ name }) => name,
      ),
    })),
    vms: amongReplaced([...state.vms.values()], after.vms, ({ id }) => id),
  };
}

export function isEmpty({ settingsChanged, catalog, vms }: Differences): boolean {
  const lists = [vms, ...catalog.map(({ difference }) => difference)];
  return (
    !settingsChanged &&
    lists.every(
      ({ added, changed, removed }) => added.length + changed.length + removed.length === 0,
    )
  );
}

/** A read of changes leaves most VMs the very same objects, and those need no comparing. */
function amongReplaced<Item>(
  before: Item[],
  after: Item[],
  keyOf: (item: Item) => string,
): Difference<Item> {
  const old = new Set(before);
  const kept = new Set(after);
  return differenceOf(
    before.filter((item) => !kept.has(item)),
    after.filter((item) => !old.has(item)),
    keyOf,
  );
}
