import { readFileSync } from 'node:fs';
import { readFile } from '@/lib/formats/read-file';
import { invalid } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';

export function readSnapshotAt(path: string): Snapshot {
  const reading = readFile(path, readFileSync(path));
  if (reading.kind !== 'snapshot')
    throw invalid(`${path} is neither a snapshot nor a planner-bench instance.`);
  return reading.snapshot;
}
