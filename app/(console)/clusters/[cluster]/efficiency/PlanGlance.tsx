import { load } from '@/app/_server/doors';
import { loadCluster } from '@/app/_server/pages';
import { clusterPaths } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Figure } from '@/components/ui/Meter';
import { describePlan, gainOf } from '@/lib/planner/review/answer';
import { type StandingView, viewStanding } from '@/lib/services/plans/view-standing';

export async function PlanGlance({ cluster }: { cluster: string }) {
  const { policy } = await loadCluster(cluster);
  const standing = await load((actor) => viewStanding(actor, cluster));
  const { verdict, reason } = judge(standing, policy.goal !== 'none');
  return (
    <Figure label="Is a plan worth running?" note={reason}>
      <TextLink href={clusterPaths(cluster).plans}>{verdict}</TextLink>
    </Figure>
  );
}

function judge(standing: StandingView, hasGoal: boolean) {
  const { plans, checkedAt, error, isRunning } = standing;
  const plan = [plans.starts, plans.goal].find((each) => each?.result.steps.length) ?? plans.goal;
  if (plan) {
    const { title, request, result, review, hindrance } = plan;
    const because = plan === plans.goal && standing.reason ? `${standing.reason} ` : '';
    const reason = `${title}: ${because}${describePlan(request.goal, result, review)}`;
    // Consolidating may have hosts to power off, and nothing to move.
    if (result.steps.length === 0 && gainOf(request.goal, result) === 0)
      return { verdict: 'None was found', reason };
    if (!hindrance) return { verdict: 'Yes: review it', reason };
    return { verdict: 'Yes, but it cannot run as it is', reason: `${reason} Open it to see why.` };
  }
  if (error) return { verdict: 'Unknown', reason: `${error} It will be tried again.` };
  if (!hasGoal) return { verdict: 'None is sought', reason: "The cluster's policy has no goal." };
  if (!checkedAt && isRunning)
    return { verdict: 'One is running', reason: 'The next is sought when it has ended.' };
  if (!checkedAt) return { verdict: 'Not known yet', reason: 'The planner is looking.' };
  const reason = standing.reason ?? 'The last look left nothing to run.';
  return { verdict: 'None is recommended', reason };
}
