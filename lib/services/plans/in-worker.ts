import { on } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { buffersOf, type PackedSnapshot, packSnapshot } from '@/lib/model/packed-snapshot';
import type { Snapshot } from '@/lib/model/snapshot';
import type { PlanProgress, Step } from '@/lib/planner/plan';
import type { PlanRequest } from '@/lib/planner/review/request';
import type { ReviewedPlan } from '@/lib/planner/review/reviewed-plan';
import type { StandingBrief, StandingPlans } from '@/lib/planner/review/standing';
import { runtime } from '@/lib/platform/runtime';

type Job =
  | { kind: 'request'; request: PlanRequest; resumeFrom?: Step[] }
  | { kind: 'standing'; brief: StandingBrief };

interface Answers {
  request: ReviewedPlan;
  standing: StandingPlans;
}

export interface WorkerInput {
  packed: PackedSnapshot;
  job: Job;
  stopFlag: Int32Array;
}

export type WorkerMessage<Answer> = { progress: PlanProgress } | { answer: Answer };

interface Watcher {
  onProgress?(progress: PlanProgress): void;
  /** Ends the search early, with the best plan so far. */
  stop?: AbortSignal;
}

/** Far past the longest search, and short of a job's expiry. */
const GIVE_UP_MS = 110_000;

export async function inWorker<Asked extends Job>(
  snapshot: Snapshot,
  job: Asked,
  { onProgress, stop }: Watcher = {},
): Promise<Answers[Asked['kind']]> {
  const stopFlag = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  stop?.addEventListener('abort', () => Atomics.store(stopFlag, 0, 1));
  const packed = await packSnapshot(snapshot);
  const workerData: WorkerInput = { packed, job, stopFlag };
  const worker = new Worker(join(runtime().root, 'dist', 'planner-worker.js'), {
    workerData,
    transferList: buffersOf(packed),
  });
  try {
    for await (const [event] of on(worker, 'message', {
      signal: AbortSignal.timeout(GIVE_UP_MS),
    })) {
      const message: WorkerMessage<Answers[Asked['kind']]> = event;
      if ('answer' in message) return message.answer;
      onProgress?.(message.progress);
    }
    throw new Error('It gave no answer.');
  } finally {
    await worker.terminate();
  }
}

/** The words for a search that threw. */
export function describeFailure(error: unknown): string {
  runtime().log.warn(error, 'The planner failed');
  return `The planner stopped: ${error instanceof Error ? error.message : error}`;
}
