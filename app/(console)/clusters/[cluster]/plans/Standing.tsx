import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Badge, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import type { ClusterView } from '@/lib/model/cluster-view';
import { formatDeadline } from '@/lib/model/dates';
import { describePlan, describeTerms, gainOf } from '@/lib/planner/review/answer';
import type { AutomaticWait } from '@/lib/services/plans/automatic-decision';
import type { CheckedPlan } from '@/lib/services/plans/view';
import type { HeldVm, StandingView } from '@/lib/services/plans/view-standing';
import { askForAutomaticModeAction } from '../approvals/actions';
import {
  freezePlanAction,
  releaseVmAction,
  resumeAutomaticAction,
  withdrawStartAction,
} from './actions';
import { PlanFigures } from './PlanFigures';
import { PlanNotices } from './PlanNotices';
import { PlanSteps } from './PlanSteps';
import { RunButtons } from './RunButtons';

const STEPS_SHOWN = 5;

interface Props {
  cluster: string;
  view: ClusterView;
  plan: CheckedPlan;
  /** The page's answer has already described it. */
  isHeadline: boolean;
  reason: string | null;
}

export function StandingPlan({ cluster, view, plan, isHeadline, reason }: Props) {
  const { id, title, request, result, review } = plan;
  const hasSteps = result.steps.length > 0;
  const isToRun = hasSteps || gainOf(request.goal, result) > 0;
  const terms = describeTerms(request, result, (vmId) => plan.vmsNow.get(vmId)?.name);
  const hasNotices =
    result.blockers.length + result.unavailableHosts.length > 0 || result.shortfall;
  if (isHeadline && !isToRun && !terms && !hasNotices) return null;
  return (
    <Section
      title={isToRun ? `Recommended: ${title}` : title}
      note={terms || undefined}
      aside={
        <div className="flex flex-wrap gap-2">
          {hasSteps && (
            <ActionButton action={freezePlanAction.bind(null, cluster, id, true)}>
              Freeze and review
            </ActionButton>
          )}
          <RunButtons view={view} plan={plan} isStanding />
        </div>
      }
    >
      {!isHeadline && (
        <p>
          {reason} {describePlan(request.goal, result, review)}
        </p>
      )}
      <PlanNotices cluster={cluster} view={view} plan={plan} />
      {hasSteps && <PlanFigures plan={plan} />}
      {hasSteps && (
        <PlanSteps
          label={`Steps to: ${title}`}
          cluster={cluster}
          plan={plan}
          shown={{ first: 0, most: STEPS_SHOWN }}
          isStanding
        />
      )}
      {result.steps.length > STEPS_SHOWN && (
        <p className="text-xs text-muted">
          Freeze the plan to see all {result.steps.length} steps, and to choose how far to go.
        </p>
      )}
    </Section>
  );
}

export function WaitingStarts({ cluster, standing }: { cluster: string; standing: StandingView }) {
  const paths = clusterPaths(cluster);
  const planned = new Set(standing.plans.starts?.result.steps.map(({ vmId }) => vmId));
  function statusOf(vmId: string) {
    if (planned.has(vmId)) return <Badge tone="good">Planned</Badge>;
    if (standing.isBehind) return <Badge>Planning</Badge>;
    return (
      <>
        <Badge tone="warn">No plan</Badge>{' '}
        <TextLink href={withQuery(paths.fit, { vm: vmId })}>Why it does not fit</TextLink>
      </>
    );
  }
  return (
    <Section
      title="Waiting to start"
      note="Someone pressed Optimize start on these VMs' pages. Each keeps a plan until it runs."
    >
      <TableFrame label="Waiting to start" stacks>
        <TableHead headers={['VM', 'Flavor', 'Asked', 'Status', 'Action']} />
        <tbody>
          {standing.waiting.map(({ vmId, vmName, flavor, requestedBy, createdAt }) => (
            <tr key={vmId}>
              <td>
                <TextLink href={paths.vm(vmId)}>{vmName}</TextLink>
              </td>
              <td data-label="Flavor">{flavor}</td>
              <td data-label="Asked">
                <Time at={createdAt} /> by {requestedBy}
              </td>
              <td data-label="Status">{statusOf(vmId)}</td>
              <td>
                <ActionButton size="small" action={withdrawStartAction.bind(null, cluster, vmId)}>
                  Cancel
                </ActionButton>
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}

export function AutomaticNotice({
  cluster,
  wait,
}: {
  cluster: string;
  wait: AutomaticWait | null;
}) {
  if (!wait) return <Notice>Automatic mode is about to run the recommendation.</Notice>;
  const { why, until, planId, canResume, approvalId } = wait;
  const resume = canResume && (
    <ActionButton size="small" action={resumeAutomaticAction.bind(null, cluster)}>
      Resume now
    </ActionButton>
  );
  const ask = approvalId === null && (
    <ActionButton size="small" action={askForAutomaticModeAction.bind(null, cluster)}>
      Ask for approval
    </ActionButton>
  );
  return (
    <Notice tone={canResume ? 'warn' : 'info'} button={resume || ask}>
      <strong className="font-medium">
        Automatic mode {canResume ? 'rests' : 'waits'}
        {until && ` until ${formatDeadline(until)}`}.
      </strong>{' '}
      {why}{' '}
      {planId && <TextLink href={clusterPaths(cluster).plan(planId)}>Open that plan</TextLink>}
      {approvalId && (
        <TextLink href={clusterPaths(cluster).approval(approvalId)}>Open the request</TextLink>
      )}
    </Notice>
  );
}

export function HeldVms({ cluster, held }: { cluster: string; held: HeldVm[] }) {
  return (
    <Section
      title="Left alone"
      note="No recommendation moves these VMs, and so automatic mode does not. A plan of your own still may."
    >
      <TableFrame label="Left alone" endsWithActions>
        <TableHead headers={['VM', 'Asked', 'Action']} />
        <tbody>
          {held.map(({ vmId, vmName, requestedBy, createdAt }) => (
            <tr key={vmId}>
              <td>
                <TextLink href={clusterPaths(cluster).vm(vmId)}>{vmName}</TextLink>
              </td>
              <td>
                <Time at={createdAt} /> by {requestedBy}
              </td>
              <td>
                <ActionButton size="small" action={releaseVmAction.bind(null, cluster, vmId)}>
                  Release
                </ActionButton>
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}
