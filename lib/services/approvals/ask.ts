import { type Ask, AwaitsApproval, excessOver } from '@/lib/model/approval';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { checkAlertsSoon } from '../alerts/wake';
import { audit } from '../audit';
import type { ClusterRow } from '../store/rows';
import { findApprovals, liveIn, type StoredApproval, withdrawApprovals } from './stored';

/** `planId` is kept from being replaced by the next recommendation. */
export type PlanAsk = Ask & { planId?: string };

/** Thrown under the cluster's lock, so that all of the change is undone. */
export class Unapproved extends Error {
  constructor(readonly ask: PlanAsk) {
    super(`"${ask.title}" has no approval.`);
  }
}

/** It takes the place of a request about the same thing that still waits. Gives its id. */
export async function fileAsk(
  tx: Transaction,
  by: Actor,
  cluster: ClusterRow,
  { planId, ...ask }: PlanAsk,
  reason = '',
): Promise<string> {
  const clusterId = cluster.id;
  await withdrawApprovals(tx, by, clusterId, { subject: ask.subject, state: 'waiting' });
  const { id } = await tx.approval.create({
    data: { ...ask, clusterId, reason, requesterId: by.id, requestedBy: by.email },
  });
  if (planId) {
    const where = { id: planId, listed: false };
    await tx.plan.updateMany({ where, data: { listed: true, frozen: true } });
  }
  await audit(tx, by, { action: 'approval.ask', summary: ask.title, clusterName: cluster.name });
  await checkAlertsSoon(tx, clusterId);
  return id;
}

/** Asks for what a change lacked, unless someone has already, and gives the refusal. */
export async function askAfterRefusal(
  by: Actor,
  cluster: ClusterRow,
  { ask }: Unapproved,
): Promise<AwaitsApproval> {
  const id = await runtime().db.$transaction(async (tx) => {
    // Two tabs must not ask twice.
    await tx.$queryRaw`SELECT id FROM "Cluster" WHERE id = ${cluster.id} FOR UPDATE`;
    const where = { clusterId: cluster.id, subject: ask.subject, ...liveIn('waiting') };
    const earlier = (await findApprovals(tx, where)).find((each) => wouldCover(each, ask));
    return earlier?.id ?? fileAsk(tx, by, cluster, ask);
  });
  const message = `Nothing was done, because ${cluster.name} requires a second person. "${ask.title}" waits for approval.`;
  return new AwaitsApproval(message, cluster.name, id);
}

function wouldCover({ bounds }: StoredApproval, ask: Ask): boolean {
  return !bounds || !ask.bounds || excessOver(bounds, ask.bounds) === null;
}
