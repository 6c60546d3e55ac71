import { commentSchema, describeState } from '@/lib/model/approval';
import { conflict, HeadroomError, parseInput } from '@/lib/model/errors';
import { approvalPath } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import { checkAlertsSoon } from '../alerts/wake';
import { ACTIVE, wakeRuns } from '../maintenance/stored';
import { notify, whoMay } from '../notifications/notify';
import { refreshSoon } from '../plans/recommend';
import { wakePlans } from '../plans/wake';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { readApproval, withdrawApprovals } from './stored';

export type Verdict = 'approved' | 'declined';

export function decideApproval(
  actor: Actor,
  cluster: string,
  id: string,
  verdict: Verdict,
  input: unknown,
): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const { comment } = parseInput(commentSchema, input);
    const { state, requesterId, title } = await readApproval(tx, row.id, id);
    if (requesterId === actor.id)
      throw new HeadroomError('forbidden', 'You asked for this, so someone else has to decide it.');
    if (state !== 'waiting') throw conflict(`This request no longer waits: it is ${state}.`);

    await tx.approval.update({
      where: { id },
      data: { state: verdict, comment, decidedBy: actor.email, decidedAt: new Date() },
    });
    await change.audit(`approval.${verdict}`, comment ? `${title}: ${comment}` : title);
    await notify(
      tx,
      { id: requesterId, ...whoMay('see-clusters') },
      {
        title: `${row.name}: "${title}" is ${verdict}`,
        text: `${actor.email} has ${verdict} it. ${comment}`.trim(),
        href: approvalPath(row.name, id),
      },
    );
    await checkAlertsSoon(tx, row.id);
    await refreshSoon(change);
  });
}

/** Any operator may, also after it was given. What runs under it pauses. */
export function withdrawApproval(actor: Actor, cluster: string, id: string): Promise<void> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { tx, row } = change;
    const { state, title } = await readApproval(tx, row.id, id);
    if (state !== 'waiting' && state !== 'approved') throw conflict(describeState(state));
    await withdrawApprovals(tx, actor, row.id, { id });
    await change.audit('approval.withdraw', title);
    await haveWorkLookAgain(change);
  });
}

/** To lift the requirement is itself something that a second person has to approve. */
export function setApprovalRequired(
  actor: Actor,
  cluster: string,
  isRequired: boolean,
): Promise<void> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { tx, row } = change;
    if (row.requiresApproval === isRequired) return;
    if (isRequired) await requireTwoPeople(change);
    else
      change.acts.push({
        facts: ['end-approvals'],
        title: 'Stop requiring a second person',
        lines: ['Any operator can then act on the cluster alone.'],
        path: 'approvals',
        step: { kind: 'end-approvals' },
      });
    // Those of an earlier time must not come to life again.
    if (isRequired) await withdrawApprovals(tx, actor, row.id, {});
    await tx.cluster.update({ where: { id: row.id }, data: { requiresApproval: isRequired } });
    await change.audit(
      'approval.require',
      `${row.name} ${isRequired ? 'now requires' : 'no longer requires'} a second person`,
    );
    await checkAlertsSoon(tx, row.id);
    await haveWorkLookAgain(change);
  });
}

async function requireTwoPeople({ tx }: ClusterChange): Promise<void> {
  if ((await tx.user.count({ where: { ...whoMay('operate'), disabled: false } })) < 2)
    throw conflict('Nobody else could approve. Add an operator or another administrator first.');
}

/** A run's job then writes nothing that it had decided before. */
async function haveWorkLookAgain({ tx, row }: ClusterChange): Promise<void> {
  const where = { clusterId: row.id, ...ACTIVE };
  await tx.maintenanceRun.updateMany({ where, data: { version: { increment: 1 } } });
  await wakeRuns(tx, row.id);
  await wakePlans(tx, row.id);
}
