import { itemAt } from '@/lib/model/collections';
import { planAndReview } from '@/lib/planner/review/reviewed-plan';
import { recommend } from '@/lib/planner/review/standing';
import { outlineRolling } from '@/lib/planner/rolling/outline';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { serveJob } from '../threads/serve-job';
import type { PlannerJob } from './in-worker';
import { searchClock } from './search-clock';

/** After the search, its plan is replayed and stored, and the page that waits for it asks again. */
const DELIVERY_SECONDS = 1;

await serveJob((job: PlannerJob, snapshots, { report, isCancelled }) => {
  const now = searchClock();
  const snapshot = itemAt(snapshots, 0);
  if (job.kind === 'standing') return recommend(snapshot, job.brief, now);
  if (job.kind === 'rolling') return outlineRolling(new ClusterState(snapshot), job.brief, now);
  const { request, askedAtMs, resumeFrom, demand } = job;
  const hooks = { now, resumeFrom, demand, onProgress: report, isCancelled };
  // Another server's clock may have stamped the request.
  const waitedSeconds = Math.max(0, Date.now() - askedAtMs) / 1000;
  return planAndReview(snapshot, request, hooks, waitedSeconds + DELIVERY_SECONDS);
});
