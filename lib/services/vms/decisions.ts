import type { FitReport } from '@/lib/capacity/fit-report';
import { notFound } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from '../access';
import type { ClusterChange } from '../store/cluster-change';

export interface DecisionSummary {
  id: string;
  kind: string;
  /** Null for a refusal. */
  hostName: string | null;
  createdAt: Date;
}

export async function recordDecision(
  { tx, row }: ClusterChange,
  kind: 'start' | 'migrate',
  report: FitReport,
): Promise<string> {
  const { id } = await tx.decision.create({
    data: {
      clusterId: row.id,
      vmId: report.vmId,
      kind,
      hostName: report.placement?.host,
      report: JSON.stringify(report),
    },
    select: { id: true },
  });
  return id;
}

export async function viewDecision(
  actor: Actor,
  cluster: string,
  id: string,
): Promise<DecisionSummary & { report: FitReport }> {
  requireAdmin(actor);
  const decision = await runtime().db.decision.findFirst({
    where: { id, cluster: { name: cluster } },
  });
  if (!decision) throw notFound('That decision');
  return { ...decision, report: JSON.parse(decision.report) };
}
