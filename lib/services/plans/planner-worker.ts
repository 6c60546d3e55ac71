import { parentPort, workerData } from 'node:worker_threads';
import { unpackSnapshot } from '@/lib/model/packed-snapshot';
import { planAndReview } from '@/lib/planner/review/reviewed-plan';
import { recommend } from '@/lib/planner/review/standing';
import type { WorkerInput, WorkerMessage } from './in-worker';

const { packed, job, stopFlag } = workerData as WorkerInput;
const snapshot = unpackSnapshot(packed);
const now = () => performance.now();
const post = (message: WorkerMessage<unknown>) => parentPort?.postMessage(message);

const answer =
  job.kind === 'standing'
    ? await recommend(snapshot, job.brief, now)
    : await planAndReview(snapshot, job.request, {
        now,
        resumeFrom: job.resumeFrom,
        onProgress: (progress) => post({ progress }),
        // The search never yields, so no message could reach it.
        isCancelled: () => Atomics.load(stopFlag, 0) === 1,
      });
post({ answer });
