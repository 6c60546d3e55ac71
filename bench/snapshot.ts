import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { readFile } from '@/lib/formats/read-file';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { invalid } from '@/lib/model/errors';

const USAGE = 'Usage: npm run bench:snapshot -- INSTANCE.json';

function snapshotText(path: string | undefined): string {
  if (!path) throw invalid(USAGE);
  // npm runs scripts in the package's root, and records where the user was.
  const bytes = readFileSync(resolve(process.env.INIT_CWD ?? '.', path));
  const reading = readFile(path, bytes);
  if (reading.kind !== 'snapshot') throw invalid(`${path} is not a planner-bench instance.`);
  return writeSnapshot(reading.snapshot);
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  process.stdout.write(snapshotText(process.argv[2]));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
