import { lineError } from '../problems';
import { filledLines, type Line } from '../text/lines';

const MAX_LINES_ABOVE_HEADER = 20;
const KNOWN_COLUMNS = new Set(['cpu', 'core', 'socket', 'cluster', 'node', 'online']);
const CACHE_COLUMN = /^(l\d.*|cache|)$/;

export interface LscpuHeader {
  format: 'lscpu-p' | 'lscpu-e';
  line: number;
  /** In lower case. */
  columns: string[];
  separator: string | RegExp;
}

export interface LscpuRow {
  line: number;
  /** By column. A value that lscpu does not know is empty. */
  values: Map<string, string>;
}

/** `lscpu -p` names its columns in its last comment, and `lscpu -e` on its first line. */
export function findLscpuHeader(text: string): LscpuHeader | undefined {
  for (const line of filledLines(text).slice(0, MAX_LINES_ABOVE_HEADER + 1)) {
    const header = readHeader(line);
    if (header) return header;
    // A title may stand above the header, but a row or a section of nova.conf may not.
    if (/^(\d+[\s,;]+[\d,;-]|\[)/.test(line.text)) break;
  }
  return undefined;
}

function readHeader(line: Line): LscpuHeader | undefined {
  // A spreadsheet may have saved the commas as semicolons or tabs.
  const delimiter = /[,;\t]/.exec(line.text)?.[0];
  const isParsable = /^"?#/.test(line.text) || (delimiter !== undefined && delimiter !== '\t');
  const separator = isParsable ? (delimiter ?? ',') : /\s+/;
  const columns = splitFields(line.text.replace(/^("?)#\s*/, '$1').toLowerCase(), separator);
  const known = columns.filter((column) => KNOWN_COLUMNS.has(column));
  // A title such as "CPU and core layout" is prose, and a header is in capitals.
  const isProse = !isParsable && /\b[a-z]{2,}\b/.test(line.text) && /[A-Z]/.test(line.text);
  if (known.length < 2 || isProse) return undefined;
  return { format: isParsable ? 'lscpu-p' : 'lscpu-e', line: line.number, columns, separator };
}

function splitFields(text: string, separator: string | RegExp): string[] {
  return text.split(separator).map((field) => field.trim().replace(/^"(.*)"$/, '$1'));
}

export function readLscpuRows(text: string, header: LscpuHeader): LscpuRow[] {
  const lines = filledLines(text).filter((line) => line.number > header.line);
  const second = lines.find(readHeader);
  if (second) {
    throw lineError(second.number, 'A second table starts here. Give each host its own file.');
  }
  const unfinished = text.endsWith('\n') ? undefined : lines.at(-1);
  if (unfinished) checkLastValue(unfinished, lines.at(-2), header);
  // A CPU that lacks a level of cache has a shorter row in `lscpu -p`.
  const shortest =
    header.format === 'lscpu-p'
      ? header.columns.findLastIndex((column) => !CACHE_COLUMN.test(column)) + 1
      : header.columns.length;

  return lines.flatMap((line) => {
    const fields = splitFields(line.text, header.separator);
    if (fields.every((field) => field === '')) return [];
    checkWidth(line, fields.length, line === unfinished ? header.columns.length : shortest, header);
    const values = header.columns.map((column, index) => {
      const value = fields[index] ?? '';
      return [column, value === '-' ? '' : value] as const;
    });
    return { line: line.number, values: new Map(values) };
  });
}

function checkWidth(line: Line, width: number, shortest: number, { columns }: LscpuHeader): void {
  if (width >= shortest && width <= columns.length) return;
  const cause =
    width < shortest
      ? 'The file may be cut short.'
      : 'Run lscpu -p or lscpu -e without choosing columns.';
  throw lineError(
    line.number,
    `The header has ${columns.length} columns, but this row has ${width}. ${cause}`,
  );
}

/** A cut inside the last value leaves it empty, or with fewer decimals than the one above. */
function checkLastValue(line: Line, above: Line | undefined, { separator }: LscpuHeader): void {
  const [value = '', valueAbove = ''] = [line, above].map((row) =>
    splitFields(row?.text ?? '', separator).at(-1),
  );
  const decimalsOf = (text: string) => text.split('.')[1]?.length ?? 0;
  const isShorter = value === '' ? valueAbove !== '' : decimalsOf(value) < decimalsOf(valueAbove);
  if (!isShorter || value === '-') return;
  throw lineError(line.number, 'The last value is incomplete. The file may be cut short.');
}
