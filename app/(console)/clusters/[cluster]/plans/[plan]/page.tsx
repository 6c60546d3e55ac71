import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { cancelOperationAction } from '@/app/(console)/activity/actions';
import { withQuery } from '@/components/paths';
import { PlanPlayer } from '@/components/plans/PlanPlayer';
import { StepTable } from '@/components/plans/StepTable';
import { ActionButton } from '@/components/ui/ActionButton';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { sum } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { count, formatMiB, listNames } from '@/lib/model/words';
import type { Goal, Plan } from '@/lib/planner/plan';
import { whyOutdated } from '@/lib/planner/progress';
import { describeBlocker, describeVerdict } from '@/lib/planner/words';
import { viewPlan } from '@/lib/services/plans/view';
import { planAgainAction, runStepAction } from '../actions';

export const metadata = { title: 'Plan' };

export default async function PlanPage(props: PageProps<'cluster' | 'plan'>) {
  const { cluster, state, paths, at } = await clusterPage<'plan'>(props);
  const { id, title, goal, result, scene, error, operations, createdAt } = await load((actor) =>
    viewPlan(actor, cluster, at.plan),
  );
  const wanted = goal.kind === 'make-room' ? state.vms.get(goal.vmIds[0] ?? '') : undefined;
  const isWaiting = wanted && !state.roomOf(wanted);
  const planAgain = isWaiting && (
    <ActionButton action={planAgainAction.bind(null, cluster, wanted.id)}>Plan again</ActionButton>
  );

  if (!result || !scene) {
    return (
      <>
        <PageHeader title={title} answer={error ?? 'Looking for the fewest moves…'}>
          {error && planAgain}
        </PageHeader>
        {!error && <AutoRefresh everyMs={700} />}
      </>
    );
  }

  const vms = new Map(scene.vms.map((vm) => [vm.id, vm]));
  const outdated = whyOutdated(state, result.steps, operations);
  const hasSteps = result.steps.length > 0;
  return (
    <>
      <PageHeader title={title} answer={answerOf(goal, result, vms)}>
        {wanted && !hasSteps && (
          <ButtonLink href={withQuery(paths.fit, { vm: wanted.id })}>
            Why it does not fit
          </ButtonLink>
        )}
        {planAgain}
      </PageHeader>
      {wanted?.state === 'running' && wanted.placement && (
        <Notice tone="good">
          {wanted.name} is running.{' '}
          <TextLink href={paths.host(wanted.placement.host)}>
            See it on {wanted.placement.host}
          </TextLink>
        </Notice>
      )}
      {outdated && <Notice tone="warn">This plan is out of date. {outdated}</Notice>}
      {!hasSteps && <Obstacles plan={result} vms={vms} />}
      {hasSteps && (
        <>
          <Section
            title="Steps"
            note={
              <>
                Planned <Time at={createdAt} />. Each step is checked again when you press it.
              </>
            }
          >
            <StepTable
              cluster={cluster}
              steps={result.steps}
              vms={vms}
              operations={operations}
              outdated={outdated}
              cancel={cancelOperationAction}
              runStep={runStepAction.bind(null, cluster, id)}
            />
          </Section>
          <Section title="Before and after">
            <PlanPlayer key={id} scene={scene} steps={result.steps} />
          </Section>
        </>
      )}
    </>
  );
}

function answerOf(goal: Goal, plan: Plan, vms: Map<string, Vm>): string {
  const verdict = describeVerdict(goal, plan);
  if (plan.steps.length === 0) return verdict;
  const moves = plan.steps.filter((step) => step.kind === 'migrate');
  if (moves.length === 0) return 'It fits as the cluster stands: nothing has to move.';
  const copied = formatMiB(sum(moves, (step) => vms.get(step.vmId)?.flavor.memoryMiB ?? 0));
  return `${count(moves.length, 'move makes', 'moves make')} room, with ${copied} of memory to copy. ${verdict}`;
}

function Obstacles({
  plan: { blockers, unavailableHosts },
  vms,
}: {
  plan: Plan;
  vms: Map<string, Vm>;
}) {
  const details = blockers.map(
    (blocker) =>
      `${vms.get(blocker.vmId)?.name ?? blocker.vmId} on ${blocker.host}: ${describeBlocker(blocker)}`,
  );
  return (
    <>
      {unavailableHosts.length > 0 && (
        <Notice tone="warn">
          There is room on hosts that take no VMs: {listNames(unavailableHosts)}.
        </Notice>
      )}
      {details.length > 0 && (
        <Notice details={details}>These VMs are in the way and cannot move:</Notice>
      )}
    </>
  );
}
