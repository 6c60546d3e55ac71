import { propertyOf } from '@/lib/model/collections';
import { isHeadroomError } from '@/lib/model/errors';
import type { Snapshot } from '@/lib/model/snapshot';
import type { Demand, PlanProgress, Step } from '@/lib/planner/plan';
import type { PlanRequest } from '@/lib/planner/review/request';
import type { ReviewedPlan } from '@/lib/planner/review/reviewed-plan';
import type { StandingBrief, StandingPlans } from '@/lib/planner/review/standing';
import type { OutlineBrief, Outlined } from '@/lib/planner/rolling/outline';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { GIVE_UP_MS, inThread, type Watcher } from '../threads/in-thread';

export type PlannerJob =
  | {
      kind: 'request';
      request: PlanRequest;
      askedAtMs: number;
      resumeFrom?: Step[];
      demand?: Demand;
    }
  | { kind: 'standing'; brief: StandingBrief }
  | { kind: 'rolling'; brief: OutlineBrief };

interface Answers {
  request: ReviewedPlan;
  rolling: Outlined;
}

const LARGE_HOSTS_AND_VMS = 5000;

/** The large searches of this process. On few cores, two at once each take half as long again. */
function largeSearches(): { asked: number; standing: AbortController } {
  return sharedValue('large-searches', () => ({ asked: 0, standing: new AbortController() }));
}

function isLarge({ hosts, vms }: Snapshot): boolean {
  return hosts.length + vms.length >= LARGE_HOSTS_AND_VMS;
}

/** For a plan that someone waits for. */
export async function searchAsked<Kind extends keyof Answers>(
  snapshot: Snapshot,
  job: PlannerJob & { kind: Kind },
  watcher: Watcher<PlanProgress> = {},
): Promise<Answers[Kind]> {
  if (!isLarge(snapshot)) return inThread('planner-worker', [snapshot], job, watcher);
  const searches = largeSearches();
  searches.standing.abort();
  searches.standing = new AbortController();
  searches.asked++;
  try {
    return await inThread('planner-worker', [snapshot], job, { ...watcher, ownProcess: true });
  } finally {
    searches.asked--;
  }
}

/** Null where it gave way to `searchAsked`. The schedule then repeats it. */
export async function searchStanding(
  snapshot: Snapshot,
  brief: StandingBrief,
): Promise<StandingPlans | null> {
  const job: PlannerJob = { kind: 'standing', brief };
  if (!isLarge(snapshot)) return inThread('planner-worker', [snapshot], job);
  const { asked, standing } = largeSearches();
  if (asked > 0) return null;
  const watcher = { ownProcess: true, abandon: standing.signal };
  return inThread<StandingPlans>('planner-worker', [snapshot], job, watcher).catch((error) => {
    if (standing.signal.aborted) return null;
    throw error;
  });
}

/** The words for a search that threw. */
export function describeFailure(error: unknown): string {
  runtime().log.warn(error, 'The planner failed');
  if (isHeadroomError(error)) return `The planner stopped: ${error.message}`;
  if (propertyOf(error, 'name') === 'AbortError')
    return `The search gave no answer within ${GIVE_UP_MS / 1000} seconds, so it was stopped.`;
  return "The search broke off. The server's log has the cause.";
}
