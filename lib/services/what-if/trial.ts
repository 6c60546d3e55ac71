import pLimit from 'p-limit';
import type { Change } from '@/lib/capacity/what-if/change';
import type { Churn } from '@/lib/capacity/what-if/churn';
import type { Comparison } from '@/lib/capacity/what-if/compare';
import type { Sizing, SizingQuestion } from '@/lib/capacity/what-if/sizing';
import type { Cluster } from '@/lib/model/cluster';
import { propertyOf } from '@/lib/model/collections';
import { conflict } from '@/lib/model/errors';
import { formatDuration } from '@/lib/model/words';
import { sharedValue } from '@/lib/platform/runtime';
import type { Differences } from '../import/publish';
import type { LoadedCluster } from '../store/read-cluster';
import { GIVE_UP_MS, inThread } from '../threads/in-thread';

export type Trial =
  | { kind: 'change'; change: Change }
  | { kind: 'compare'; churn: Churn }
  | { kind: 'size'; question: SizingQuestion };

export interface Answers {
  change: { cluster: Cluster; differences: Differences; summary: string };
  compare: Comparison;
  size: Sizing;
}

const THREADS = 2;
const ANSWERS_KEPT = 20;

/** Works a trial out in a thread, on the clusters as they are at this call. */
export async function runTrial<Asked extends Trial>(
  clusters: LoadedCluster[],
  trial: Asked,
): Promise<Answers[Asked['kind']]> {
  const snapshots = clusters.map(({ state }) => state.toSnapshot());
  const inTurn = sharedValue('what-if-threads', () => pLimit(THREADS));
  try {
    return await inTurn(() => inThread<Answers[Asked['kind']]>('what-if-worker', snapshots, trial));
  } catch (error) {
    if (propertyOf(error, 'name') !== 'AbortError') throw error;
    throw conflict(`This took more than ${formatDuration(GIVE_UP_MS / 1000)}, and was given up.`);
  }
}

/** The same question about the same revisions is worked out once, however often a page reloads. */
export function askOnce<Asked extends Trial>(
  clusters: LoadedCluster[],
  trial: Asked,
): Promise<Answers[Asked['kind']]> {
  const answers = sharedValue('what-if-answers', () => new Map<string, Promise<unknown>>());
  const key = JSON.stringify([clusters.map(({ row }) => [row.id, row.revision]), trial]);
  if (!answers.has(key)) {
    const answer = runTrial(clusters, trial);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    for (const old of [...answers.keys()].slice(0, -ANSWERS_KEPT)) answers.delete(old);
  }
  return answers.get(key) as Promise<Answers[Asked['kind']]>;
}
