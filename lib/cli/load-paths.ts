import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_FILES, MAX_UNPACKED_BYTES } from '@/lib/formats/limits';
import type { InputFile } from '@/lib/formats/reading';
import { invalid } from '@/lib/model/errors';
import { count, formatMiB } from '@/lib/model/words';
import { loadFile } from './io';

/** The named files, and all files below the named folders. */
export function loadPaths(paths: string[]): InputFile[] {
  const files: InputFile[] = [];
  let bytes = 0;
  for (const path of paths.flatMap((each) => [...filesAt(each)])) {
    const file = loadFile(path);
    bytes += file.bytes.length;
    if (files.push(file) > MAX_FILES || bytes > MAX_UNPACKED_BYTES) {
      throw invalid(
        `One import takes at most ${count(MAX_FILES, 'file')} and ${formatMiB(MAX_UNPACKED_BYTES / 2 ** 20)}.`,
      );
    }
  }
  return files;
}

/** Links to folders are not followed, since one may lead back up. */
function* filesAt(path: string): Generator<string> {
  if (!isFolder(path)) {
    yield path;
    return;
  }
  for (const entry of entriesOf(path)) {
    const child = join(path, entry.name);
    if (entry.name.startsWith('.')) continue;
    if (entry.isDirectory()) yield* filesAt(child);
    else if (entry.isFile() || (entry.isSymbolicLink() && !isFolder(child))) yield child;
  }
}

/** `loadFile` explains a path that cannot be looked at. */
function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    throw invalid(`Cannot list the folder ${folder}.`);
  }
}
