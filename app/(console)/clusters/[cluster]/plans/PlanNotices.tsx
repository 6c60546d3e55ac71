import { clusterPaths } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import { count, listNames } from '@/lib/model/words';
import { type Blocker, clearsHosts, vmsLeftBy } from '@/lib/planner/plan';
import { describeAvoidance, describeLack } from '@/lib/planner/review/answer';
import { describeObstacle } from '@/lib/planner/run/recheck';
import { IN_PROGRESS, whyNotInState } from '@/lib/planner/run/run-state';
import { describeBlocker } from '@/lib/planner/words';
import { COLD_CAUSES } from '@/lib/scheduler/cold';
import { isOnlyAgainstLive } from '@/lib/scheduler/policy';
import { enableHostsAction, replanAction } from './actions';
import { hostsIn, type NoticeProps, RunNotices } from './RunNotices';

/** How the plan has gone, what holds it up, and what it could not do. */
export function PlanNotices(props: NoticeProps) {
  const { result, review, ending } = props.plan;
  const lack = !ending && describeLack(result, review);
  return (
    <>
      <RunNotices {...props} />
      <Hindrance {...props} />
      <Changes {...props} />
      <Avoided {...props} />
      <LeftAlone {...props} />
      {lack && <Notice>{lack}</Notice>}
      <Blockers {...props} />
      {!ending && <ClosedHosts {...props} />}
    </>
  );
}

function Hindrance({ cluster, plan: { run, runNote, hindrance, result, obstacles } }: NoticeProps) {
  if (!hindrance || hindrance.awaitsFence || result.steps.length === 0) return null;
  const { why, rivalId, obstacle } = hindrance;
  // The ending tells why a plan that has begun went no further.
  if ((obstacle && run !== 'new') || runNote?.includes(why)) return null;
  const others = obstacles.filter((each) => each.kind === 'impossible' && each !== obstacle);
  return (
    <Notice tone="warn" details={others.map(describeObstacle)}>
      {why}{' '}
      {rivalId && <TextLink href={clusterPaths(cluster).plan(rivalId)}>Open that plan</TextLink>}
    </Notice>
  );
}

/** What has changed in the cluster without stopping the plan. */
function Changes({ plan: { run, hindrance, warning, obstacles, measuring } }: NoticeProps) {
  const isAhead = run === 'new' || (IN_PROGRESS.includes(run) && !measuring);
  if (!isAhead || hindrance?.obstacle || (!warning && obstacles.length === 0)) return null;
  return (
    <Notice tone={warning ? 'warn' : 'info'} details={obstacles.map(describeObstacle)}>
      {warning}{' '}
      {obstacles.length > 0 && `${count(obstacles.length, 'step is', 'steps are')} left out:`}
    </Notice>
  );
}

function Avoided({ cluster, plan: { id, run, request, vmsNow } }: NoticeProps) {
  const avoidance = describeAvoidance(request, (vmId) => vmsNow.get(vmId)?.name);
  if (!avoidance || run !== 'new') return null;
  const lift = (
    <ActionButton
      size="small"
      action={replanAction.bind(null, cluster, id, { forgetFailures: true })}
    >
      Plan without this limit
    </ActionButton>
  );
  return <Notice button={lift}>{avoidance}</Notice>;
}

/** A recommendation also leaves alone all VMs that moved lately, which may be many. */
const MOST_RELEASES = 5;

function LeftAlone({ cluster, plan: { id, run, request, listed, vmsNow } }: NoticeProps) {
  const vms = request.leaveAlone.flatMap((vmId) => vmsNow.get(vmId) ?? []);
  if (vms.length === 0 || !listed || whyNotInState('replan', run)) return null;
  const buttons = vms.slice(-MOST_RELEASES).map((vm) => (
    <ActionButton
      key={vm.id}
      size="small"
      action={replanAction.bind(null, cluster, id, { release: vm.id })}
    >
      Let {vm.name} move
    </ActionButton>
  ));
  return <Notice button={buttons}>{count(vms.length, 'VM is', 'VMs are')} left alone.</Notice>;
}

function couldMoveCold({ why, refusal }: Blocker): boolean {
  return why in COLD_CAUSES || (refusal !== undefined && isOnlyAgainstLive(refusal.shortage));
}

function Blockers({ cluster, plan: { id, run, request, result, review, ending } }: NoticeProps) {
  const blockers = result.blockers.filter(
    ({ vmId }) => !ending || ending.vms.some((vm) => vm.id === vmId),
  );
  if (blockers.length === 0) return null;
  const details = blockers.map(
    (blocker) =>
      `${review.vms[blocker.vmId]?.name} on ${blocker.host}: ${describeBlocker(blocker)}`,
  );
  const allowCold = !request.allowCold && blockers.some(couldMoveCold) && (
    <ActionButton
      size="small"
      action={replanAction.bind(null, cluster, id, { allowCold: true })}
      unavailable={whyNotInState('replan', run)}
    >
      Allow cold migration
    </ActionButton>
  );
  const homeless =
    request.goal.kind === 'evacuate'
      ? undefined
      : blockers.find(({ why }) => why === 'no-destination');
  const reasons = homeless && (
    <TextLink href={clusterPaths(cluster).migrate(homeless.vmId)}>
      Why no host takes {review.vms[homeless.vmId]?.name}
    </TextLink>
  );
  const isDrain = clearsHosts(request.goal);
  const left = new Set(vmsLeftBy(result));
  return (
    <Notice
      tone={isDrain ? 'warn' : 'info'}
      details={details}
      button={
        <>
          {allowCold}
          {reasons}
        </>
      }
    >
      {isDrain && blockers.every(({ vmId }) => left.has(vmId))
        ? `${count(blockers.length, 'VM')} cannot leave:`
        : 'These VMs are in the way and cannot move:'}
    </Notice>
  );
}

function ClosedHosts({ cluster, view, plan: { result } }: NoticeProps) {
  const { unavailableHosts, verdict } = result;
  if (
    unavailableHosts.length === 0 ||
    (result.steps.length > 0 && verdict !== 'impossible' && verdict !== 'none-found')
  )
    return null;
  const asleep = hostsIn('standby', view, unavailableHosts);
  const powerOn = asleep.length > 0 && (
    <ActionButton size="small" action={enableHostsAction.bind(null, cluster, asleep)}>
      Power on {listNames(asleep, 2)}
    </ActionButton>
  );
  return (
    <Notice button={powerOn}>
      There is room on hosts that take no VMs: {listNames(unavailableHosts)}.
    </Notice>
  );
}
