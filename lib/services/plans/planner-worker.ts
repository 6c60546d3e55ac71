import { parentPort, workerData } from 'node:worker_threads';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Goal } from '@/lib/planner/plan';
import { makePlan } from '@/lib/planner/planner';

const TIME_LIMIT_MS = 5000;

const { snapshot, goal } = workerData as { snapshot: Snapshot; goal: Goal };
const options = { timeLimitMs: TIME_LIMIT_MS, seed: 1, now: () => performance.now() };
parentPort?.postMessage(await makePlan(snapshot, goal, options));
