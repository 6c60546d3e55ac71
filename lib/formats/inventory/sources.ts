import { canonicalJson } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { nameOfField } from '@/lib/model/field-names';
import type { Gap } from '@/lib/model/import-preview';
import type { ReadingOf } from '../reading';
import type { Row, Table, TableKind } from '../table/kinds';

/** The tables of one import, and what there is to say about them. */
export class Sources {
  readonly notes: string[] = [];
  readonly gaps: Gap[] = [];
  private readonly tables: { file: string; table: Table }[];

  constructor(readings: ReadingOf<'tables'>[]) {
    this.tables = readings.flatMap(({ file, tables }) => tables.map((table) => ({ file, table })));
    for (const { file, table } of this.tables) {
      this.notes.push(...table.notes.map((note) => `${file}: ${note}`));
    }
  }

  get hasExports(): boolean {
    return this.tables.some(({ table }) => table.isExport);
  }

  tablesOf<Kind extends TableKind>(
    kind: Kind,
  ): { file: string; isExport: boolean; rows: Row<Kind>[] }[] {
    return this.tables
      .filter(({ table }) => table.kind === kind)
      .map(({ file, table }) => ({
        file,
        isExport: table.isExport,
        rows: table.rows as Row<Kind>[],
      }));
  }

  rowsOf<Kind extends TableKind>(kind: Kind): Row<Kind>[] {
    return this.tablesOf(kind).flatMap(({ rows }) => rows);
  }
}

/** One row for each key. Rows about one thing add to each other, and must agree. */
export function mergeRows<Item extends { place: string }>(
  rows: Item[],
  keyOf: (row: Item) => string,
): Map<string, Item> {
  const merged = new Map<string, Item>();
  for (const row of rows) {
    const key = keyOf(row);
    const earlier = merged.get(key);
    if (earlier) checkAgreement(key, earlier, row);
    merged.set(key, { ...row, ...earlier });
  }
  return merged;
}

function checkAgreement(key: string, earlier: { place: string }, row: { place: string }): void {
  for (const [field, value] of Object.entries(row)) {
    if (field === 'place' || !(field in earlier) || Reflect.get(earlier, field) === value) continue;
    const [before, now] = [Reflect.get(earlier, field), value].map(canonicalJson);
    if (before === now) continue;
    throw invalid(
      `${earlier.place} and ${row.place} disagree about ${key}: ${nameOfField(field)} is ${before?.slice(0, 80)} against ${now?.slice(0, 80)}.`,
    );
  }
}
