import type { ReactNode } from 'react';
import { clusterPaths } from '@/components/paths';
import { lookOf } from '@/components/plans/RunBadge';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import { count, listNames } from '@/lib/model/words';
import { whyNotInState } from '@/lib/planner/run/run-state';
import { indexesOf, nameSteps } from '@/lib/planner/run/steps';
import { describeBlocker, describeShortfall } from '@/lib/planner/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { CheckedPlan } from '@/lib/services/plans/view';
import { enableHostsAction, replanAction } from './actions';

interface Props {
  cluster: string;
  state: ClusterState;
  plan: CheckedPlan;
}

/** How the plan has gone, what holds it up, and what it could not do. */
export function PlanNotices(props: Props) {
  const shortfall = describeShortfall(props.plan.result);
  return (
    <>
      <Outcome {...props} />
      <Hindrance {...props} />
      {shortfall && <Notice>{shortfall}</Notice>}
      <Blockers {...props} />
      <ClosedHosts {...props} />
    </>
  );
}

function WithButton({ button, children }: { button: ReactNode; children: ReactNode }) {
  return (
    <span className="flex flex-wrap items-center gap-x-3 gap-y-1.5">
      <span>{children}</span>
      {button}
    </span>
  );
}

function Outcome({ cluster, state, plan }: Props) {
  const { run, runNote, request, statuses, hindrance } = plan;
  const { goal } = request;
  const paths = clusterPaths(cluster);
  const failed = indexesOf(statuses, 'failed');
  if (run === 'running' && failed.length > 0) {
    return (
      <Notice tone="warn">
        The cloud did not finish {nameSteps(failed)}. Steps that do not depend on that go on.
      </Notice>
    );
  }
  if (run === 'failed') {
    return (
      <Notice tone="bad">
        {runNote === hindrance?.why ? 'The plan stopped.' : runNote} Plan again to go another way.
      </Notice>
    );
  }

  const started =
    goal.kind === 'make-room' ? goal.vmIds.flatMap((id) => state.vms.get(id) ?? []) : [];
  const inMaintenance =
    goal.kind === 'drain'
      ? goal.hosts.filter((name) => state.findHost(name)?.spec.status === 'maintenance')
      : [];
  if (!runNote) return null;
  const back = inMaintenance.length > 0 && (
    <ActionButton size="small" action={enableHostsAction.bind(null, cluster, inMaintenance)}>
      Return {listNames(inMaintenance, 2)} to service
    </ActionButton>
  );
  return (
    <Notice tone={lookOf(plan).tone === 'good' ? 'good' : 'info'}>
      <WithButton button={back}>
        {runNote}
        {started.slice(0, 3).map(
          ({ id, name, state: power, placement }) =>
            power === 'running' &&
            placement && (
              <span key={id}>
                {' '}
                {name} is running.{' '}
                <TextLink href={paths.host(placement.host)}>See it on {placement.host}</TextLink>
              </span>
            ),
        )}
      </WithButton>
    </Notice>
  );
}

function Hindrance({ cluster, plan: { hindrance, result } }: Props) {
  if (!hindrance || result.steps.length === 0) return null;
  const { why, rivalId } = hindrance;
  return (
    <Notice tone="warn">
      {why}{' '}
      {rivalId && <TextLink href={clusterPaths(cluster).plan(rivalId)}>Open that plan</TextLink>}
    </Notice>
  );
}

function Blockers({ cluster, plan: { id, run, request, result, review } }: Props) {
  const { blockers } = result;
  if (blockers.length === 0) return null;
  const details = blockers.map(
    (blocker) =>
      `${review.vms[blocker.vmId]?.name} on ${blocker.host}: ${describeBlocker(blocker)}`,
  );
  const allowCold = blockers.some(({ why }) => why === 'stopped' || why === 'passthrough') && (
    <ActionButton
      size="small"
      action={replanAction.bind(null, cluster, id, { allowCold: true })}
      unavailable={whyNotInState('replan', run)}
    >
      Allow cold migration
    </ActionButton>
  );
  const homeless = blockers.find(({ why }) => why === 'no-destination');
  const reasons = homeless && (
    <TextLink href={clusterPaths(cluster).migrate(homeless.vmId)}>
      Why no host takes {review.vms[homeless.vmId]?.name}
    </TextLink>
  );
  const isDrain = request.goal.kind === 'drain';
  return (
    <Notice tone={isDrain ? 'warn' : 'info'} details={details}>
      <WithButton
        button={
          <>
            {allowCold}
            {reasons}
          </>
        }
      >
        {isDrain
          ? `${count(blockers.length, 'VM')} cannot leave:`
          : 'These VMs are in the way and cannot move:'}
      </WithButton>
    </Notice>
  );
}

function ClosedHosts({ cluster, state, plan: { result } }: Props) {
  const { unavailableHosts, verdict } = result;
  if (
    unavailableHosts.length === 0 ||
    (result.steps.length > 0 && verdict !== 'impossible' && verdict !== 'none-found')
  )
    return null;
  const asleep = unavailableHosts.filter((name) => state.findHost(name)?.spec.status === 'standby');
  const powerOn = asleep.length > 0 && (
    <ActionButton size="small" action={enableHostsAction.bind(null, cluster, asleep)}>
      Power on {listNames(asleep, 2)}
    </ActionButton>
  );
  return (
    <Notice>
      <WithButton button={powerOn}>
        There is room on hosts that take no VMs: {listNames(unavailableHosts)}.
      </WithButton>
    </Notice>
  );
}
