import { attempt, invalid } from '@/lib/model/errors';
import { UnpackBudget } from './archive/budget';
import { unpack } from './archive/unpack';
import { isForeignFile, within } from './problems';
import { readFile } from './read-file';
import type { InputFile, Reading } from './reading';

/** What file managers and office programs leave in a folder. */
const LITTER =
  /(^|\/)(__MACOSX\/|\.git\/|(\._|~\$|\.~lock\.)[^/]*$|(\.DS_Store|Thumbs\.db|desktop\.ini)$)/;

/**
 * Reads files, and the files in archives. One of no known kind is skipped if any other can be
 * read, since folders hold notes and scripts too. A damaged one is always refused.
 */
export async function readFiles(
  files: InputFile[],
): Promise<{ readings: Reading[]; skipped: string[] }> {
  const budget = new UnpackBudget();
  const readings: Reading[] = [];
  const foreign: { name: string; error: Error }[] = [];

  function read({ name, bytes }: InputFile): void {
    const result = attempt(() => readFile(name, bytes));
    if (!result.error) readings.push(result.value);
    else if (isForeignFile(result.error)) foreign.push({ name, error: result.error });
    else throw result.error;
  }

  for (const file of tidied(files)) {
    const entries = within(file.name, () => {
      budget.addFile();
      return unpack(file, budget);
    });
    if (!entries) read(file);
    else for (const entry of tidied(entries, `${file.name}/`)) read(entry);
  }
  if (readings.length === 0)
    throw foreign[0]?.error ?? invalid('There is no file to read.', 'files');
  return { readings, skipped: foreign.map(({ name }) => name) };
}

/** A file's name goes into messages and the audit log. */
function tidied(files: InputFile[], folder = ''): InputFile[] {
  return files
    .map(({ name, bytes }) => ({
      name: folder + name.replace(/\p{Cc}|^\.\//gu, '').replaceAll('\\', '/'),
      bytes,
    }))
    .filter(({ name }) => !LITTER.test(name));
}
