import { on } from 'node:events';
import { join } from 'node:path';
import { HeadroomError } from '@/lib/model/errors';
import { buffersOf, packSnapshot } from '@/lib/model/packed-snapshot';
import type { Snapshot } from '@/lib/model/snapshot';
import { runtime } from '@/lib/platform/runtime';
import type { ThreadInput, ThreadMessage } from './serve-job';

// Not imported, because Next would then bundle all of `dist/` anew, as workers that do not start.
const { Worker } = process.getBuiltinModule('node:worker_threads');

export interface Watcher<Progress> {
  onProgress?(progress: Progress): void;
  /** Asks the work to end early, with the best answer so far. */
  stop?: AbortSignal;
  giveUpMs?: number;
}

/** Far past the longest search, and short of a job's expiry. */
export const GIVE_UP_MS = 110_000;

/** Runs a job in a new thread. `entry` is a name in `scripts/bundle.mjs`, whose file calls `serveJob`. */
export async function inThread<Answer, Progress = never>(
  entry: string,
  snapshots: Snapshot[],
  job: unknown,
  { onProgress, stop, giveUpMs = GIVE_UP_MS }: Watcher<Progress> = {},
): Promise<Answer> {
  const stopFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  stop?.addEventListener('abort', () => Atomics.store(stopFlag, 0, 1));
  const packed = await Promise.all(snapshots.map(packSnapshot));
  const workerData: ThreadInput<unknown> = { packed, job, stopFlag };
  const worker = new Worker(
    join(/* turbopackIgnore: true */ runtime().root, 'dist', `${entry}.js`),
    {
      workerData,
      transferList: packed.flatMap(buffersOf),
    },
  );
  try {
    for await (const [event] of on(worker, 'message', {
      signal: AbortSignal.timeout(giveUpMs),
    })) {
      const message: ThreadMessage<Answer, Progress> = event;
      if ('answer' in message) return message.answer;
      if ('progress' in message) onProgress?.(message.progress);
      else throw new HeadroomError(message.code, message.message, message.field, message.details);
    }
    throw new Error('It gave no answer.');
  } finally {
    await worker.terminate();
  }
}
