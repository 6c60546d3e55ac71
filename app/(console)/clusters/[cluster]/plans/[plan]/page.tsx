import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { askToRunPlanAction } from '@/app/(console)/clusters/[cluster]/approvals/actions';
import { WorkApproval } from '@/app/(console)/clusters/[cluster]/approvals/WorkApproval';
import { HeldRooms } from '@/app/(console)/clusters/[cluster]/failures/HeldRoom';
import { FenceNotice } from '@/app/(console)/clusters/[cluster]/hosts/FenceNotice';
import { clusterPaths, param, withQuery } from '@/components/paths';
import { GainChart } from '@/components/plans/GainChart';
import { PlanPlayer } from '@/components/plans/PlanPlayer';
import { lookOf, RunBadge } from '@/components/plans/RunBadge';
import { ScoreTable, SlotChanges } from '@/components/plans/ScoreTable';
import { SearchProgress } from '@/components/plans/SearchProgress';
import { ActionButton } from '@/components/ui/ActionButton';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink, buttonClass } from '@/components/ui/Button';
import { Pager } from '@/components/ui/DataTable';
import { Badge, PageHeader, Section } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { Unavailable } from '@/components/ui/Unavailable';
import type { ClusterView } from '@/lib/model/cluster-view';
import { clampPage, PAGE_SIZE } from '@/lib/model/listing';
import { platformOf } from '@/lib/model/platforms';
import type { ExpectedVm } from '@/lib/model/room-hold';
import { formatNumber } from '@/lib/model/words';
import { describeTerms, measureOf } from '@/lib/planner/review/answer';
import { whyNoScript } from '@/lib/planner/review/plan-text';
import { describeNow } from '@/lib/planner/run/outcome';
import { IN_PROGRESS, whyNotInState } from '@/lib/planner/run/run-state';
import { viewPlanApproval } from '@/lib/services/plans/approval';
import { STANDING_AUTHOR } from '@/lib/services/plans/recommend';
import { type CheckedPlan, isChecked, type StoredPlan, viewPlan } from '@/lib/services/plans/view';
import {
  discardPlanAction,
  freezePlanAction,
  limitMovesAction,
  replanAction,
  stopSearchAction,
} from '../actions';
import { PlanFigures } from '../PlanFigures';
import { PlanNotices } from '../PlanNotices';
import { PlanSteps } from '../PlanSteps';
import { RunButtons, runLabel } from '../RunButtons';

export const metadata = { title: 'Plan' };

export default async function PlanPage(props: PageProps<'cluster' | 'plan'>) {
  const { cluster, view, paths, at, query } = await clusterPage<'plan'>(props);
  const plan = await load((actor) => viewPlan(actor, cluster, at.plan));
  if (!isChecked(plan)) return <Searching cluster={cluster} plan={plan} />;

  const { id, run, request, result, statuses } = plan;
  const approval = await load((actor) => viewPlanApproval(actor, cluster, id));
  const { goal } = request;
  const hasSteps = result.steps.length > 0;
  const isFrozen = run === 'new' && plan.requestedBy === STANDING_AUTHOR;
  const isLively =
    run === 'running' ||
    plan.measuring !== null ||
    (IN_PROGRESS.includes(run) && !statuses.includes('ready'));
  const refusedVmId = goal.kind === 'make-room' && !hasSteps ? goal.vmIds[0] : undefined;
  const page = clampPage(
    Number.parseInt(param(query, 'page') ?? '', 10) || pageInQuestion(plan),
    statuses.length,
  );
  return (
    <>
      <PageHeader
        title={plan.title}
        badges={
          <>
            {isFrozen && <Badge tone="accent">Frozen</Badge>}
            {(run !== 'new' || plan.isOutdated) && <RunBadge plan={plan} />}
          </>
        }
        answer={describeNow(plan)}
      >
        <RunButtons view={view} plan={plan} />
        {goal.kind === 'hold-room' && (
          <ButtonLink href={requestPath(cluster, goal.expected)}>
            Back to the {goal.expected.comesFrom ? 'resize' : 'request'}
          </ButtonLink>
        )}
        {goal.kind === 'evacuate' && (
          <ButtonLink href={paths.host(goal.host)}>Back to the host</ButtonLink>
        )}
        {refusedVmId && (
          <ButtonLink href={withQuery(paths.fit, { vm: refusedVmId })}>
            Why it does not fit
          </ButtonLink>
        )}
        {(run !== 'done' || lookOf(plan).tone !== 'good') && (
          <ActionButton
            action={replanAction.bind(null, cluster, id, {})}
            unavailable={whyNotInState('replan', run)}
          >
            Plan again
          </ActionButton>
        )}
        {hasSteps && platformOf(view).runsNova && <ScriptLink view={view} plan={plan} />}
        {isFrozen && (
          <ActionButton action={freezePlanAction.bind(null, cluster, id, false)}>
            Unfreeze
          </ActionButton>
        )}
        {!isFrozen && !IN_PROGRESS.includes(run) && (
          <ActionButton
            action={discardPlanAction.bind(null, cluster, id)}
            confirm={{
              title: `Discard "${plan.title}"?`,
              text: 'No VM is touched, and its migrations stay in the history.',
            }}
          >
            Discard
          </ActionButton>
        )}
      </PageHeader>
      {goal.kind === 'hold-room' && <HeldRooms cluster={cluster} only={(hold) => hold.id === id} />}
      {goal.kind === 'evacuate' && run !== 'done' && (
        <FenceNotice cluster={cluster} host={goal.host} />
      )}
      {approval && (
        <WorkApproval
          cluster={cluster}
          standing={approval}
          href={paths.plan(id)}
          isAhead={runLabel(plan) !== null && !plan.isOutdated}
          isAsking={'ask' in query}
          ask={askToRunPlanAction.bind(null, cluster, id)}
        />
      )}
      <PlanNotices cluster={cluster} view={view} plan={plan} />
      {hasSteps && <PlanFigures plan={plan} />}
      <p className="text-xs text-muted">
        Planned <Time at={plan.solvedAt ?? plan.createdAt} />.{' '}
        {describeTerms(request, plan.result, (vmId) => plan.vmsNow.get(vmId)?.name)}
      </p>
      {hasSteps && (
        <>
          {result.curve && <Gains cluster={cluster} plan={plan} />}
          <Section
            title="Steps"
            note={
              !plan.ending &&
              'The plan is checked against the cluster every 30 seconds, and again before each step.'
            }
            aside={
              <Pager
                page={{ page, total: statuses.length }}
                href={(number) => withQuery('', { page: number })}
              />
            }
          >
            <PlanSteps
              label="Steps"
              cluster={cluster}
              plan={plan}
              shown={{ first: (page - 1) * PAGE_SIZE, most: PAGE_SIZE }}
            />
          </Section>
          <Section title="Before and after" note={run !== 'new' && 'As planned.'}>
            <PlanPlayer key={id} sceneUrl={`${paths.plan(id)}/scene`} steps={result.steps} />
          </Section>
          {!result.curve && <Gains cluster={cluster} plan={plan} />}
        </>
      )}
      <AutoRefresh everyMs={isLively ? 1500 : 30_000} />
    </>
  );
}

function ScriptLink({ view, plan }: { view: ClusterView; plan: CheckedPlan }) {
  const reason =
    whyNoScript(platformOf(view), plan) ??
    (plan.obstacles.length > 0 && 'The cluster has changed, so plan again.');
  if (reason) return <Unavailable reason={reason}>Download script</Unavailable>;
  return (
    <a href={`${clusterPaths(view.name).plan(plan.id)}/script`} download className={buttonClass()}>
      Download script
    </a>
  );
}

function requestPath(cluster: string, { failed, flavor, project, comesFrom }: ExpectedVm): string {
  const paths = clusterPaths(cluster);
  if (comesFrom) return withQuery(paths.resize(comesFrom.vmId), { flavor: flavor.name });
  return failed ? paths.vm(failed.id) : withQuery(paths.fit, { flavor: flavor.name, project });
}

/** The page of the first step that needs attention. */
function pageInQuestion({ hindrance, statuses }: CheckedPlan): number {
  const index = hindrance?.obstacle?.index ?? statuses.findIndex((status) => status !== 'done');
  return Math.floor(Math.max(0, index) / PAGE_SIZE) + 1;
}

function Gains({
  cluster,
  plan: { id, run, request, result, review, ending },
}: {
  cluster: string;
  plan: CheckedPlan;
}) {
  const measure = measureOf(request.goal);
  const { after, slots } = ending?.figures ?? review;
  const note =
    run !== 'new' &&
    (ending?.figures
      ? 'Measured after the run, with whatever else changed meanwhile.'
      : 'As planned.');
  return (
    <div className="grid gap-6 lg:grid-cols-2">
      {measure && result.curve && (
        <div className="row-span-2 min-w-0">
          <Section title="How far to go" note={run !== 'new' && 'As planned.'}>
            <GainChart
              key={id}
              measure={measure}
              curve={result.curve}
              limitTo={limitMovesAction.bind(null, cluster, id)}
              unavailable={run === 'new' ? null : 'The plan has begun.'}
            />
          </Section>
        </div>
      )}
      <Section title="Score" note={note}>
        <ScoreTable before={review.before} after={after} />
      </Section>
      <Section title="Slots by flavor" note={note}>
        <SlotChanges slots={slots} />
      </Section>
    </div>
  );
}

/** A plan that has no answer: the planner is at work, or has failed. */
function Searching({ cluster, plan }: { cluster: string; plan: StoredPlan }) {
  const { id, title, error, request, stopRequested } = plan;
  if (error) {
    return (
      <PageHeader title={title} answer={error}>
        <ActionButton action={replanAction.bind(null, cluster, id, {})}>Plan again</ActionButton>
        <ActionButton action={discardPlanAction.bind(null, cluster, id)}>Discard</ActionButton>
      </PageHeader>
    );
  }
  const measure = measureOf(request.goal) ?? 'Moves';
  return (
    <>
      <PageHeader
        title={title}
        answer={`Looking for the best plan, for up to ${formatNumber(request.seconds)} s…`}
      >
        <ActionButton
          action={stopSearchAction.bind(null, cluster, id)}
          unavailable={stopRequested ? 'The search is ending.' : null}
        >
          Stop, and keep the best so far
        </ActionButton>
      </PageHeader>
      <SearchProgress url={`${clusterPaths(cluster).plan(id)}/progress`} measure={measure} />
    </>
  );
}
