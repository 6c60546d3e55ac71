/** A table as some file holds it, before its columns mean anything. */
export interface Grid {
  form: 'JSON' | 'CSV' | 'table' | 'xlsx';
  /** False where the file may come from a place that writes 1.234 for a thousand and more. */
  dotIsDecimal: boolean;
  header: string[];
  rows: GridRow[];
}

export interface GridRow {
  /** Such as "line 4". */
  place: string;
  cells: unknown[];
}

/** How far down a header may stand, below titles and empty rows. */
export const MAX_TITLE_ROWS = 50;

export function isBlank(cell: unknown): boolean {
  return cell === null || cell === undefined || (typeof cell === 'string' && cell.trim() === '');
}
