import { getPriority, setPriority } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import { type HeadroomError, isHeadroomError } from '@/lib/model/errors';
import { type PackedSnapshot, unpackSnapshot } from '@/lib/model/packed-snapshot';
import type { Snapshot } from '@/lib/model/snapshot';

export interface ThreadInput<Job> {
  packed: PackedSnapshot[];
  job: Job;
  stopFlag: Int32Array;
}

export type ThreadMessage<Answer, Progress> =
  | { progress: Progress }
  | { answer: Answer }
  | Pick<HeadroomError, 'code' | 'message' | 'field' | 'details'>;

interface Caller {
  report(progress: unknown): void;
  isCancelled(): boolean;
}

/** When cores are short, pages then get three times the share that long work does. */
const NICER_BY = 5;
const NICEST = 19;

/** The worker's side of `inThread`. */
export async function serveJob<Job>(
  work: (job: Job, snapshots: Snapshot[], caller: Caller) => unknown,
): Promise<void> {
  // Only on Linux has a thread a priority of its own.
  if (process.platform === 'linux') setPriority(Math.min(NICEST, getPriority() + NICER_BY));
  const { packed, job, stopFlag } = workerData as ThreadInput<Job>;
  const post = (message: ThreadMessage<unknown, unknown>) => parentPort?.postMessage(message);
  try {
    const answer = await work(job, packed.map(unpackSnapshot), {
      report: (progress) => post({ progress }),
      // The work never yields, so no message could reach it.
      isCancelled: () => Atomics.load(stopFlag, 0) === 1,
    });
    post({ answer });
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    const { code, message, field, details } = error;
    post({ code, message, field, details });
  }
}
