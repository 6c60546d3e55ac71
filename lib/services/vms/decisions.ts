import { z } from 'zod';
import type { FitReport } from '@/lib/capacity/fit-report';
import { notFound } from '@/lib/model/errors';
import { flavorSchema } from '@/lib/model/flavor';
import type { VmStepKind } from '@/lib/model/steps';
import type { Actor } from '@/lib/model/user';
import { placementSchema } from '@/lib/model/vm';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import type { ClusterChange } from '../store/cluster-change';
import { parseStored } from '../store/stored-json';

export interface DecisionSummary {
  id: string;
  kind: string;
  /** Null for a refusal. */
  hostName: string | null;
  createdAt: Date;
}

/** A past decision is only shown, so the rows of its tables pass as they are. */
const rows = <Row>() => z.array(z.custom<Row>());

const reportSchema: z.ZodType<FitReport> = z.object({
  vmId: z.string(),
  vmName: z.string(),
  flavor: flavorSchema,
  placement: placementSchema.nullable(),
  cloudAdmits: z.boolean(),
  hostCount: z.number(),
  passed: z.number(),
  slots: z.number(),
  unmodelled: z.array(z.string()).default([]),
  funnel: z.array(z.object({ rule: z.string(), remaining: z.number() })),
  weighers: z.array(z.string()),
  clusterShortages: rows<FitReport['clusterShortages'][number]>(),
  refusals: rows<FitReport['refusals'][number]>(),
  scores: rows<FitReport['scores'][number]>(),
  remedies: rows<FitReport['remedies'][number]>(),
  map: z.custom<FitReport['map']>(),
});

export async function recordDecision(
  { tx, row }: ClusterChange,
  kind: VmStepKind,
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
): Promise<DecisionSummary & { report: FitReport; vmExists: boolean }> {
  authorise(actor, 'see-clusters');
  const decision = await runtime().db.decision.findFirst({
    where: { id, cluster: { name: cluster } },
  });
  if (!decision) throw notFound('That decision');
  const report = parseStored(reportSchema, JSON.parse(decision.report), `decision ${id}`);
  const where = { clusterId: decision.clusterId, id: decision.vmId };
  return { ...decision, report, vmExists: (await runtime().db.vm.count({ where })) > 0 };
}
