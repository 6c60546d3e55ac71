import { itemAt } from '@/lib/model/collections';
import { planAndReview } from '@/lib/planner/review/reviewed-plan';
import { recommend } from '@/lib/planner/review/standing';
import { serveJob } from '../threads/serve-job';
import type { PlannerJob } from './in-worker';
import { searchClock } from './search-clock';

await serveJob((job: PlannerJob, snapshots, { report, isCancelled }) => {
  const now = searchClock();
  const snapshot = itemAt(snapshots, 0);
  if (job.kind === 'standing') return recommend(snapshot, job.brief, now);
  const { request, resumeFrom, demand } = job;
  return planAndReview(snapshot, request, {
    now,
    resumeFrom,
    demand,
    onProgress: report,
    isCancelled,
  });
});
