import { firstDuplicate } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { count, listNames } from '@/lib/model/words';
import { MAX_ROWS } from '../limits';
import { quote, within } from '../problems';
import { type Grid, type GridRow, isBlank } from './grid';
import { kindOf, parseHeader, UNREAD_EXPORT_HEADERS } from './header';
import { COLUMNS, type Column, type Table, type TableKind } from './kinds';
import type { CellContext } from './numbers';

const NOTHING = /^(None|null|n\/a|-|–|—)$/i;
const TOTAL = /^(grand |sub)?(totals?|sum):?$/i;
const EXPORT_SIGNS =
  /^(hypervisorhostname|ispublic|networks|binary|generation|resourceclass|availabilityzone)$/;

/** No guest boots in less, so a smaller RAM figure was meant as GiB. */
const LEAST_RAM_MIB = 32;

interface Field {
  key: string;
  title: string;
  index: number;
  column: Column<unknown>;
  context: CellContext;
}

/** Undefined for a table of something else. */
export function readTable(file: string, grid: Grid): Table | undefined {
  const kind = kindOf(grid.header);
  if (!kind) return undefined;
  if (grid.rows.length > MAX_ROWS) throw invalid(`The limit is ${count(MAX_ROWS, 'row')}.`);
  const fields = fieldsOf(kind, grid);
  const notes = unreadColumnNotes(grid, fields);
  const rows = grid.rows
    .filter((row) => isData(row, grid, notes))
    .map((row) => ({
      ...within(row.place, () => readRow(kind, row, fields)),
      place: `${file}, ${row.place}`,
    }));
  checkPercentages(grid, fields);
  const isExport = grid.header.some((title) => EXPORT_SIGNS.test(parseHeader(title).name));
  return { kind, isExport, rows, notes };
}

function fieldsOf(kind: TableKind, grid: Grid): Field[] {
  const headers = grid.header.map((title, index) => ({
    title: title.trim(),
    index,
    ...parseHeader(title),
  }));
  return Object.entries<Column<unknown>>(COLUMNS[kind]).flatMap(([key, column]) => {
    // A column's spellings are in order of preference.
    const matches = column.headers.flatMap((name) =>
      headers.filter((header) => header.name === name),
    );
    const repeated = firstDuplicate(matches.map(({ name }) => name));
    if (repeated) throw invalid(`Two columns are headed ${quote(repeated)}. Remove or rename one.`);
    const [match] = matches;
    if (!match) return [];
    const unit = match.unit ?? (isNovaRam(kind, match, grid) ? 'mb' : null);
    const context = { unit, dotIsDecimal: grid.dotIsDecimal };
    return { key, title: match.title, index: match.index, column, context };
  });
}

/** The client heads a flavor's MiB with a bare "RAM". */
function isNovaRam(kind: TableKind, { name, index }: { name: string; index: number }, grid: Grid) {
  if (kind !== 'flavors' || name !== 'ram') return false;
  const isClients = grid.header.some((title) => parseHeader(title).name.endsWith('ispublic'));
  return isClients || !grid.rows.some(({ cells }) => Number(cells[index]) < LEAST_RAM_MIB);
}

function unreadColumnNotes({ header, rows }: Grid, fields: Field[]): string[] {
  const unread = header.flatMap((title, index) => {
    const isExpected = UNREAD_EXPORT_HEADERS.has(parseHeader(title).name);
    if (isExpected || fields.some((field) => field.index === index)) return [];
    if (rows.every(({ cells }) => isBlank(cells[index]))) return [];
    return isBlank(title) ? `column ${index + 1}` : quote(title.trim());
  });
  return unread.length > 0 ? [`These columns are not read: ${listNames(unread)}.`] : [];
}

function isData({ place, cells }: GridRow, { form, header }: Grid, notes: string[]): boolean {
  if (form === 'JSON' || form === 'table') return true;
  if (header.every((title, index) => title.trim() === String(cells[index] ?? '').trim()))
    return false;
  const filled = cells.filter((cell) => !isBlank(cell)).map((cell) => String(cell).trim());
  const [first = ''] = filled;
  if (TOTAL.test(first)) {
    notes.push(`${place} is taken as a total, and left out.`);
    return false;
  }
  if (filled.length > 1 || header.length === 1) return true;
  throw invalid(
    `${place}: This row holds only ${quote(first)}. Complete it, or remove it if it is a remark.`,
  );
}

function readRow(kind: TableKind, { cells }: GridRow, fields: Field[]): Record<string, unknown> {
  const row: Record<string, unknown> = {};
  for (const { key, title, index, column, context } of fields) {
    const cell = cells[index];
    const isNothing = isBlank(cell) || (key !== 'name' && NOTHING.test(String(cell).trim()));
    const value = isNothing ? column.blank : within(title, () => column.read(cell, context));
    if (value !== undefined) row[key] = value;
  }
  const isIdentified = 'name' in row || (kind === 'vms' && 'id' in row);
  if (!isIdentified) throw invalid('The name is missing.');
  return row;
}

/** A workbook keeps a cell that shows 35% as 0.35. */
function checkPercentages({ form, rows }: Grid, fields: Field[]): void {
  const field = fields.find(({ key }) => key === 'cpuPercent');
  if (form !== 'xlsx' || !field) return;
  const numbers = rows
    .map(({ cells }) => cells[field.index])
    .filter((cell) => typeof cell === 'number');
  if (numbers.some((number) => number > 1) || numbers.every((number) => number === 0)) return;
  throw invalid(
    `${rows[0]?.place}: ${field.title}: No value is above 1, so these could be fractions or percent. Format the column as plain numbers from 0 to 100, or save it as CSV.`,
  );
}
