import { readFileSync, statSync } from 'node:fs';
import { MAX_FILE_BYTES } from '@/lib/formats/read-file';
import { invalid, isHeadroomError } from '@/lib/model/errors';
import { formatMiB } from '@/lib/model/words';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  ENOSPC: 'the disk is full',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
};

export function loadFile(path: string): { name: string; bytes: Uint8Array } {
  try {
    if (statSync(path).size > MAX_FILE_BYTES) {
      throw invalid(`${path} is larger than the limit of ${formatMiB(MAX_FILE_BYTES / 2 ** 20)}.`);
    }
    return { name: path, bytes: readFileSync(path) };
  } catch (error) {
    throw fileError('read', path, error);
  }
}

export function fileError(verb: 'read' | 'write', path: string, error: unknown): Error {
  if (isHeadroomError(error)) return error;
  const { code = '', message } = error as NodeJS.ErrnoException;
  return invalid(`Cannot ${verb} ${path}: ${REASONS[code] ?? message}.`);
}

export function warn(message: string): void {
  console.error(`headroom: warning: ${message}`);
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** The first column is aligned left, and the others, which hold numbers, right. */
export function printTable(rows: (string | number)[][]): void {
  const width = (column: number) => Math.max(...rows.map((row) => String(row[column]).length));
  for (const row of rows) {
    const cells = row.map((cell, column) =>
      column === 0 ? String(cell).padEnd(width(0)) : String(cell).padStart(width(column)),
    );
    console.log(`  ${cells.join('  ')}`);
  }
}
