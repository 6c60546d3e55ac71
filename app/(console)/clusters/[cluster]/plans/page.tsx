import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { lookOf, RunBadge } from '@/components/plans/RunBadge';
import { ActionLink } from '@/components/ui/ActionLink';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Badge, Empty, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import type { ClusterView } from '@/lib/model/cluster-view';
import { formatDeadline } from '@/lib/model/dates';
import { count } from '@/lib/model/words';
import { describePlan } from '@/lib/planner/review/answer';
import { IN_PROGRESS } from '@/lib/planner/run/run-state';
import { indexesOf } from '@/lib/planner/run/steps';
import { type CheckedPlan, listPlans, type StoredPlan } from '@/lib/services/plans/view';
import { type StandingView, viewStanding } from '@/lib/services/plans/view-standing';
import { HeldRooms } from '../failures/HeldRoom';
import { AutomaticNotice, HeldVms, StandingPlan, WaitingStarts } from './Standing';

export const metadata = { title: 'Plans' };

export default async function PlansPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const plans = await load((actor) => listPlans(actor, cluster));
  const standing = await load((actor) => viewStanding(actor, cluster));
  const { automatic } = view.settings.planning;
  const inProgress = plans.filter(({ run }) => IN_PROGRESS.includes(run));
  return (
    <>
      <PageHeader
        title="Plans"
        badges={
          automatic.enabled && (
            <Badge tone="accent">
              Automatic,{' '}
              {automatic.from === automatic.until
                ? 'all day'
                : `${automatic.from}–${automatic.until} UTC`}
            </Badge>
          )
        }
        answer={answerOf(view, standing)}
      >
        <ButtonLink href={paths.planSettings}>Planning settings</ButtonLink>
        <ActionLink needs="operate" tone="primary" href={paths.newPlan}>
          New plan
        </ActionLink>
      </PageHeader>
      {standing.error && (
        <Notice tone="bad">
          {standing.error}{' '}
          {standing.retryAt && `It is tried again from ${formatDeadline(standing.retryAt)}.`}
        </Notice>
      )}
      {automatic.enabled && !standing.isRunning && (
        <AutomaticNotice cluster={cluster} wait={standing.automaticWait} />
      )}
      {inProgress.map((plan) => (
        <Notice key={plan.id}>
          <TextLink href={paths.plan(plan.id)}>{plan.title}</TextLink> <RunBadge plan={plan} />{' '}
          {progressOf(plan)}
        </Notice>
      ))}
      <HeldRooms cluster={cluster} />
      {standing.waiting.length > 0 && <WaitingStarts cluster={cluster} standing={standing} />}
      {[standing.plans.starts, standing.plans.goal].map(
        (plan) =>
          plan && (
            <StandingPlan
              key={plan.id}
              cluster={cluster}
              view={view}
              plan={plan}
              isHeadline={plan === headlineOf(standing)}
              reason={plan === standing.plans.goal ? standing.reason : null}
            />
          ),
      )}
      {standing.held.length > 0 && <HeldVms cluster={cluster} held={standing.held} />}
      <Section title="All plans">
        <DataTable
          label="plans"
          rows={plans}
          params={query}
          defaultSort="-at"
          rowKey={({ id }) => id}
          empty={
            <Empty
              title="No plan has been made yet."
              text="Make room, defragment, consolidate, drain or balance. A plan changes nothing until you run it."
            />
          }
          columns={[
            {
              key: 'title',
              header: 'Plan',
              value: ({ title }) => title,
              cell: ({ id, title }) => <TextLink href={paths.plan(id)}>{title}</TextLink>,
            },
            {
              key: 'status',
              header: 'Status',
              value: (plan) => lookOf(plan).label,
              cell: (plan) => <RunBadge plan={plan} />,
            },
            { key: 'progress', header: 'Steps', value: progressOf },
            { key: 'by', header: 'By', value: (plan) => plan.runBy ?? plan.requestedBy },
            {
              key: 'at',
              header: 'Made',
              value: (plan) => plan.createdAt.toISOString(),
              cell: (plan) => <Time at={plan.createdAt} />,
            },
          ]}
        />
      </Section>
      <AutoRefresh everyMs={standing.isBehind ? 2000 : 30_000} />
    </>
  );
}

function headlineOf({ plans }: StandingView): CheckedPlan | null {
  return plans.starts?.result.steps.length ? plans.starts : plans.goal;
}

function answerOf({ policy }: ClusterView, standing: StandingView) {
  const { checkedAt, error, reason, isRunning, plans } = standing;
  if (!checkedAt) {
    return isRunning
      ? 'A plan is running. The next recommendation is made when it has ended.'
      : 'Looking for moves that are worth making…';
  }
  if (error) return 'There is no recommendation.';
  const plan = headlineOf(standing);
  const nothing =
    policy.goal === 'none'
      ? 'The policy has no goal, so no moves are recommended.'
      : (reason ?? 'No moves are recommended.');
  const because = plan === plans.goal && reason ? `${reason} ` : '';
  return (
    <>
      {plan
        ? `${plan.title}: ${because}${describePlan(plan.request.goal, plan.result, plan.review)}`
        : nothing}{' '}
      Checked <Time at={checkedAt} />.
    </>
  );
}

function progressOf({ result, error, statuses }: StoredPlan): string {
  if (!result) return error ? 'The planner failed' : 'Planning';
  if (statuses.length > 0)
    return `${indexesOf(statuses, 'done').length} of ${count(statuses.length, 'step')} done`;
  const words = { impossible: 'Impossible', 'none-found': 'None found in time' };
  return result.verdict === 'impossible' || result.verdict === 'none-found'
    ? words[result.verdict]
    : 'Nothing to move';
}
