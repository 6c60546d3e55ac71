import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { invalid } from '@/lib/model/errors';
import { argumentPath } from './arguments';
import { readSnapshotAt } from './snapshot-input';

const USAGE = 'Usage: npm run bench:snapshot -- INSTANCE.json';

function snapshotText(path: string | undefined): string {
  if (!path) throw invalid(USAGE);
  return writeSnapshot(readSnapshotAt(path));
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  process.stdout.write(snapshotText(argumentPath()));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
