import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionLink } from '@/components/ui/ActionLink';
import type { ClusterView } from '@/lib/model/cluster-view';
import { count, formatDuration, listNames } from '@/lib/model/words';
import { clearsHosts, vmsLeftBy } from '@/lib/planner/plan';
import { IN_PROGRESS, whyNotInState } from '@/lib/planner/run/run-state';
import type { CheckedPlan } from '@/lib/services/plans/view';
import { cancelPlanAction, pausePlanAction, runAllAction } from './actions';

interface Props {
  view: ClusterView;
  plan: CheckedPlan;
  isStanding?: boolean;
}

export function RunButtons({ view, plan, isStanding = false }: Props) {
  const cluster = view.name;
  const { id, run, title, hindrance, unapproved } = plan;
  const label = runLabel(plan);
  return (
    <>
      {run === 'running' && (
        <ActionButton action={pausePlanAction.bind(null, cluster, id)}>Pause</ActionButton>
      )}
      {label && (
        <ActionButton
          tone="primary"
          action={runAllAction.bind(null, cluster, id, isStanding)}
          unavailable={hindrance?.why ?? unapproved}
          confirm={
            run === 'paused'
              ? undefined
              : {
                  title: `${label}: ${title}?`,
                  text: describeRun(view, plan),
                  closeLabel: 'Not now',
                }
          }
        >
          {label}
        </ActionButton>
      )}
      {label && unapproved && isStanding && (
        <ActionLink tone="primary" href={withQuery(clusterPaths(cluster).plan(id), { ask: '' })}>
          Ask for approval…
        </ActionLink>
      )}
      {IN_PROGRESS.includes(run) && (
        <ActionButton
          tone="danger"
          action={cancelPlanAction.bind(null, cluster, id)}
          confirm={{
            title: `Cancel "${title}"?`,
            text: 'No further step is sent, and migrations under way are aborted. What is done stays done.',
          }}
        >
          Cancel plan
        </ActionButton>
      )}
    </>
  );
}

/** Null when there is nothing to run. */
export function runLabel(plan: CheckedPlan): string | null {
  const { run, review, statuses, ending, hostsToPowerOff: toPowerOff } = plan;
  if (whyNotInState('run', run)) return null;
  if (run === 'paused') return 'Resume';
  if (run !== 'done' && statuses.some((status) => status !== 'done'))
    return run === 'failed' ? 'Try again' : 'Run all';
  if (toPowerOff.length > 0)
    return `${review.staysPowered ? 'Disable' : 'Power off'} ${count(toPowerOff.length, 'host')}`;
  // oVirt closes only an empty host, so a drain that was done by hand may have that left.
  const isToClose = run === 'new' || ending?.hosts.some(({ fate }) => fate === 'open');
  return isToClose && plan.hostsToClose.length > 0 ? 'Begin maintenance' : null;
}

function describeRun(view: ClusterView, plan: CheckedPlan): string {
  const { run, request, result, review, statuses, obstacles, warning } = plan;
  const { perHost, perCluster } = view.settings.planning;
  const leftOut = new Set(obstacles.map(({ index }) => index));
  const left = result.steps.filter(
    (_, index) => run !== 'done' && statuses[index] !== 'done' && !leftOut.has(index),
  );
  const cold = left.filter((step) => step.cold).length;
  const staying = clearsHosts(request.goal) ? vmsLeftBy(result).length : 0;
  const rebuilt = left.flatMap(({ vmId }) =>
    request.goal.kind === 'evacuate' && request.goal.rebuild.includes(vmId)
      ? (review.vms[vmId]?.name ?? [])
      : [],
  );
  const toClose = plan.hostsToClose;
  const toFree = request.goal.kind === 'consolidate' ? (result.emptyHosts ?? []) : [];
  const fate = review.staysPowered ? 'disabled, and will stay powered' : 'powered off';
  const sentences = [
    warning,
    toClose.length > 0 && `${listNames(toClose)} will take no more VMs.`,
    left.length > 0 &&
      `${count(left.length, 'step is', 'steps are')} sent, up to ${perCluster} at once and ${perHost} on a host.`,
    rebuilt.length > 0 &&
      `${listNames(rebuilt)} may lose a local disk, and come back from the image.`,
    staying > 0 && `${count(staying, 'VM')} cannot leave, and will stay.`,
    cold > 0 && `${count(cold, 'move is', 'moves are')} cold: a running VM is shut down for it.`,
    request.goal.kind === 'hold-room' &&
      `The room is then held for ${formatDuration(60 * request.goal.minutes)}.`,
    toFree.length > 0 && `Once empty, ${listNames(toFree)} will be ${fate}.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
