import { createHash } from 'node:crypto';
import { isSame } from '@/lib/model/collections';
import type { Consequence } from '@/lib/model/consent';
import type { ImportPreview } from '@/lib/model/import-preview';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { ClusterChange } from '../store/cluster-change';
import { CATALOG_KINDS, type CatalogItem, type CatalogKind } from '../store/rows';
import { applyWrite, type Write } from '../store/writes';

export interface Difference<Item> {
  added: Item[];
  changed: Item[];
  /** What each of `changed` was. */
  replaced: Item[];
  removed: Item[];
  unchanged: number;
}

export function differenceOf<Item>(
  before: Iterable<Item>,
  after: Item[],
  keyOf: (item: Item) => string,
): Difference<Item> {
  const remaining = new Map(Array.from(before, (item) => [keyOf(item), item]));
  const difference: Difference<Item> = {
    added: [],
    changed: [],
    replaced: [],
    removed: [],
    unchanged: 0,
  };
  for (const item of after) {
    const stored = remaining.get(keyOf(item));
    remaining.delete(keyOf(item));
    if (stored === undefined) difference.added.push(item);
    else if (isSame(stored, item)) difference.unchanged++;
    else {
      difference.changed.push(item);
      difference.replaced.push(stored);
    }
  }
  return { ...difference, removed: [...remaining.values()] };
}

export interface Differences {
  settingsChanged: boolean;
  catalog: { kind: CatalogKind; difference: Difference<CatalogItem<CatalogKind>> }[];
  vms: Difference<Vm>;
}

export function compareWith(current: ClusterState, after: Snapshot): Differences {
  return {
    settingsChanged: !isSame(current.catalog.cluster, after.cluster),
    catalog: CATALOG_KINDS.map((kind) => ({
      kind,
      difference: differenceOf<CatalogItem<CatalogKind>>(
        current.catalog[kind],
        after[kind],
        (item) => item.name,
      ),
    })),
    vms: differenceOf(current.vms.values(), after.vms, (vm) => vm.id),
  };
}

export function countChanges({ catalog, vms }: Differences): ImportPreview['changes'] {
  return [...catalog, { kind: 'VMs', difference: vms }].map(({ kind, difference }) => ({
    what: kind,
    added: difference.added.length,
    changed: difference.changed.length,
    removed: difference.removed.length,
    unchanged: difference.unchanged,
  }));
}

/** Stands for what would be overwritten or removed, and for what that would do. */
export function fingerprintOf(
  { settingsChanged, catalog, vms }: Differences,
  consequences: Consequence[],
): string {
  const touched = [...catalog.map(({ difference }) => difference), vms].map(
    ({ changed, removed }) =>
      [changed, removed].map((items) =>
        items.map((item) => ('id' in item ? item.id : item.name)).sort(),
      ),
  );
  return createHash('sha256')
    .update(JSON.stringify([settingsChanged, touched, consequences]))
    .digest('hex');
}

/** Writes only what differs. */
export async function publish(
  change: ClusterChange,
  after: Snapshot,
  differences: Differences,
): Promise<void> {
  if (differences.settingsChanged) await change.saveCluster(after.cluster);
  for (const write of writesOf(after, differences)) await applyWrite(change, write);
}

/** In the order that the foreign keys need. */
export function writesOf({ usage }: Snapshot, { catalog, vms }: Differences): Write[] {
  return [
    ...catalog.map(({ kind, difference: { added, changed } }): Write => {
      return { do: 'save-items', kind, rows: [...added, ...changed] };
    }),
    { do: 'save-vms', rows: [...vms.added, ...vms.changed] },
    { do: 'delete-vms', rows: vms.removed.map(({ id }) => id) },
    ...catalog.map(({ kind, difference: { removed } }): Write => {
      return { do: 'delete-items', kind, rows: removed.map(({ name }) => name) };
    }),
    { do: 'add-usage', rows: usage },
  ];
}
