import { cached } from '@/lib/model/collections';
import type { Inventory, ProviderStock } from '../nova/host';
import { pathNamesOf } from '../path-names';
import type { Row } from '../table/kinds';
import { mergeRows, type Sources } from './sources';

export function inventoriesOf(rows: Row<'inventory'>[]): Record<string, Inventory> {
  const classes = mergeRows(rows, ({ name = '' }) => name);
  return Object.fromEntries(
    Array.from(classes, ([name, { total = 0, reserved = 0, ratio = 1 }]) => [
      name,
      { total, reserved, allocation_ratio: ratio },
    ]),
  );
}

/** `root` names the provider of its host. */
type ChildStock = ProviderStock & { root: string };

/** The inventories and traits of the providers that have a parent, and the files that give them. */
export function readChildProviders(sources: Sources): { stocks: ChildStock[]; files: Set<string> } {
  const providers = sources.rowsOf('providers');
  const byKey = new Map(
    providers.flatMap((row) => [[row.uuid, row] as const, [row.name, row] as const]),
  );
  function rootOf(child: Row<'providers'>): string {
    let root = child;
    // A list in which providers are each other's parents must end too.
    for (let depth = 0; root.parent && depth < providers.length; depth++)
      root = byKey.get(root.parent) ?? root;
    return root.parent ?? root.name ?? '';
  }

  const stocks = new Map<Row<'providers'>, ChildStock>();
  const files = new Set<string>();
  function stockIn(file: string): ChildStock | undefined {
    const child = byKey.get(pathNamesOf(file).stem);
    if (!child?.parent) return undefined;
    files.add(file);
    return cached(stocks, child, () => ({
      name: child.name ?? '',
      root: rootOf(child),
      inventories: {},
      traits: [],
    }));
  }
  for (const { file, rows } of sources.tablesOf('inventory'))
    Object.assign(stockIn(file)?.inventories ?? {}, inventoriesOf(rows));
  for (const { file, rows } of sources.tablesOf('traits'))
    stockIn(file)?.traits.push(...rows.flatMap(({ name }) => name ?? []));
  return { stocks: [...stocks.values()], files };
}
