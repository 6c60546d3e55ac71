import {
  type ApprovalState,
  type ApprovalView,
  type ApprovedStep,
  approvedStepSchema,
  type Bounds,
  boundsSchema,
} from '@/lib/model/approval';
import { groupBy } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { Approval, Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { readCluster, unlessDeleted } from '../store/read-cluster';
import { parseStoredOrNull } from '../store/stored-json';

export interface StoredApproval extends Omit<Approval, 'state' | 'bounds' | 'step'> {
  state: ApprovalState;
  bounds: Bounds | null;
  step: ApprovedStep | null;
}

/** Those in one of the states whose time has not run out. */
export function liveIn(...states: ('waiting' | 'approved')[]): Prisma.ApprovalWhereInput {
  return { state: { in: states }, OR: [{ validUntil: null }, { validUntil: { gt: new Date() } }] };
}

/** Newest first. */
export async function findApprovals(
  tx: Transaction,
  where: Prisma.ApprovalWhereInput,
  take?: number,
): Promise<StoredApproval[]> {
  const rows = await tx.approval.findMany({ where, take, orderBy: { createdAt: 'desc' } });
  return rows.map((row) => {
    const isOpen = row.state === 'waiting' || row.state === 'approved';
    const isOver = row.validUntil !== null && row.validUntil <= new Date();
    return {
      ...row,
      state: isOpen && isOver ? 'expired' : row.state,
      bounds: parseStoredOrNull(boundsSchema, row.bounds, `bounds of approval ${row.id}`),
      step: parseStoredOrNull(approvedStepSchema, row.step, `step of approval ${row.id}`),
    };
  });
}

export async function readApproval(
  tx: Transaction,
  clusterId: string,
  id: string,
): Promise<StoredApproval> {
  const [approval] = await findApprovals(tx, { clusterId, id });
  if (!approval) throw notFound('That request for approval');
  return approval;
}

export async function withdrawApprovals(
  tx: Transaction,
  by: Actor,
  clusterId: string,
  where: Prisma.ApprovalWhereInput,
): Promise<void> {
  const { count } = await tx.approval.updateMany({
    where: { clusterId, AND: [liveIn('waiting', 'approved'), where] },
    data: { state: 'withdrawn', endedBy: by.email },
  });
  if (count > 0) await checkAlertsSoon(tx, clusterId);
}

export function asSeenBy(reader: Actor, approval: StoredApproval): ApprovalView {
  const { clusterId: _cluster, subject: _subject, requesterId, step, ...shown } = approval;
  return { ...shown, isOwn: requesterId === reader.id, canCarryOut: step !== null };
}

/** Runs every minute. A request about a VM that has been deleted can never be carried out. */
export async function withdrawForDeletedVms(): Promise<void> {
  const { db } = runtime();
  const live = await findApprovals(db, liveIn('waiting', 'approved'));
  for (const [clusterId, approvals] of groupBy(live, ({ clusterId }) => clusterId)) {
    await unlessDeleted(clusterId, async (id) => {
      const { state } = await readCluster({ id });
      const ids = approvals
        .filter(({ step }) => step && 'vmId' in step && !state.vms.has(step.vmId))
        .map((approval) => approval.id);
      if (ids.length > 0) await withdrawApprovals(db, SYSTEM, id, { id: { in: ids } });
    });
  }
}
