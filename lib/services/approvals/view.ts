import type { ApprovalView } from '@/lib/model/approval';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { viewClusterId } from '../store/read-cluster';
import { asSeenBy, findApprovals, liveIn, readApproval } from './stored';

/** Newest first. */
export async function listApprovals(actor: Actor, cluster: string): Promise<ApprovalView[]> {
  const clusterId = await viewClusterId(actor, cluster);
  const approvals = await findApprovals(runtime().db, { clusterId });
  return approvals.map((approval) => asSeenBy(actor, approval));
}

export async function viewApproval(
  actor: Actor,
  cluster: string,
  id: string,
): Promise<ApprovalView> {
  const clusterId = await viewClusterId(actor, cluster);
  return asSeenBy(actor, await readApproval(runtime().db, clusterId, id));
}

export async function countWaitingApprovals(actor: Actor, cluster: string): Promise<number> {
  const clusterId = await viewClusterId(actor, cluster);
  return runtime().db.approval.count({ where: { clusterId, ...liveIn('waiting') } });
}
