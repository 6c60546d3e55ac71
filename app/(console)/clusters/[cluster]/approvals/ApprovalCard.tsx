import { ActionButton } from '@/components/ui/ActionButton';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import { TextArea } from '@/components/ui/fields';
import { Badge, type BadgeTone, Facts } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import type { ApprovalState, ApprovalView, Bounds } from '@/lib/model/approval';
import { nameOf } from '@/lib/model/collections';
import { formatDeadline } from '@/lib/model/dates';
import { inCluster } from '@/lib/model/paths';
import { formatNumber, listNames } from '@/lib/model/words';
import { carryOutAction, decideApprovalAction, withdrawApprovalAction } from './actions';

const LOOKS: Record<ApprovalState, [label: string, tone: BadgeTone]> = {
  waiting: ['Waiting for approval', 'warn'],
  approved: ['Approved', 'good'],
  declined: ['Declined', 'bad'],
  withdrawn: ['Withdrawn', 'plain'],
  used: ['Carried out', 'plain'],
  expired: ['Expired', 'plain'],
};

export function labelOfState(state: ApprovalState): string {
  return LOOKS[state][0];
}

export function ApprovalBadge({ state }: { state: ApprovalState }) {
  return <Badge tone={LOOKS[state][1]}>{labelOfState(state)}</Badge>;
}

interface Props {
  cluster: string;
  approval: ApprovalView;
}

/** Who has asked for what, what became of it, and what the reader can do about it. */
export function ApprovalCard({ cluster, approval }: Props) {
  const { state, bounds, requestedBy, createdAt, reason, decidedBy, decidedAt, comment } = approval;
  return (
    <section aria-label="Approval" className="space-y-3 rounded-lg border bg-surface p-4">
      <ApprovalBadge state={state} />
      <div className="grid gap-x-10 gap-y-1.5 lg:grid-cols-2">
        <div>
          <Facts
            items={{
              'Asked by': (
                <>
                  {requestedBy}, <Time at={createdAt} />
                  {reason && <q className="block">{reason}</q>}
                </>
              ),
              'Decided by': decidedAt && (
                <>
                  {decidedBy}, <Time at={decidedAt} />
                  {comment && <q className="block">{comment}</q>}
                </>
              ),
              [state === 'used' ? 'Carried out by' : 'Withdrawn by']: approval.endedBy,
            }}
          />
        </div>
        <div>
          <Facts items={{ ...(bounds && factsOf(bounds, approval)), Valid: windowOf(approval) }} />
        </div>
      </div>
      {state === 'waiting' && <Decision cluster={cluster} approval={approval} />}
      {state === 'approved' && <NextStep cluster={cluster} approval={approval} />}
    </section>
  );
}

function factsOf(bounds: Bounds, { path }: ApprovalView): Record<string, string | false> {
  const { hosts, moves, coldVms, stoppedVms, liftsReserve } = bounds;
  const anyHost = path.startsWith('maintenance')
    ? "The run's, whose VMs may go to any host"
    : 'Any';
  return {
    Hosts: hosts ? listNames(hosts, Infinity) || 'None' : anyHost,
    Moves: `At most ${formatNumber(moves)}`,
    'Cold moves': listNames(coldVms.map(nameOf), Infinity) || 'None',
    'Stopped for a turn': listNames(stoppedVms.map(nameOf), Infinity),
    'Room for a host failure': liftsReserve && 'Not kept',
  };
}

function windowOf({ validFrom, validUntil }: ApprovalView): string {
  if (!validUntil) return 'Until these settings change';
  const until = formatDeadline(validUntil);
  return validFrom ? `From ${formatDeadline(validFrom)} until ${until}` : `Until ${until}`;
}

function Withdraw({ cluster, approval: { id, title, state } }: Props) {
  const text = 'Whatever runs under it sends no further step. What is under way goes on.';
  return (
    <ActionButton
      action={withdrawApprovalAction.bind(null, cluster, id)}
      confirm={
        state === 'approved' ? { title: `Withdraw the approval of "${title}"?`, text } : undefined
      }
    >
      Withdraw
    </ActionButton>
  );
}

function Decision({ cluster, approval }: Props) {
  if (approval.isOwn)
    return (
      <div className="flex flex-wrap items-center gap-3">
        <p className="text-muted">
          You asked for this, so another operator or administrator decides. They have been told.
        </p>
        <Withdraw cluster={cluster} approval={approval} />
      </div>
    );
  return (
    <ActionForm
      action={decideApprovalAction.bind(null, cluster, approval.id)}
      className="max-w-xl"
      footer={
        <>
          <Submit intent="approve">Approve</Submit>
          <Submit intent="decline" tone="danger">
            Decline
          </Submit>
        </>
      }
    >
      <TextArea name="comment" label="Comment" rows={2} className="control" spellCheck />
    </ActionForm>
  );
}

function NextStep({ cluster, approval }: Props) {
  const { id, canCarryOut, bounds, validUntil, path } = approval;
  const isForOneUse = !bounds && validUntil !== null;
  return (
    <div className="flex flex-wrap gap-2">
      {canCarryOut && (
        <ActionButton tone="primary" action={carryOutAction.bind(null, cluster, id)}>
          Carry it out
        </ActionButton>
      )}
      {isForOneUse && !canCarryOut && (
        <ActionLink tone="primary" href={inCluster(cluster, path)}>
          Go back, and repeat the request
        </ActionLink>
      )}
      <Withdraw cluster={cluster} approval={approval} />
    </div>
  );
}
