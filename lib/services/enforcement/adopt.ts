import { TO_ENFORCE } from '@/lib/capacity/enforcement/proposal';
import { driftOf, hasTraces, proposeFor } from '@/lib/capacity/enforcement/rules';
import { ENFORCEABLE_RULES, type EnforceableRule } from '@/lib/model/enforcement';
import { runtime } from '@/lib/platform/runtime';
import { ruleLabel } from '@/lib/scheduler/policy';
import { SYSTEM } from '../access';
import { audit } from '../audit';
import { asJson } from '../plans/stored';
import type { LoadedCluster } from '../store/read-cluster';
import { type StoredEnforcement, subjectOf } from './stored';

/**
 * A rule that was enforced with the printed commands needs the same upkeep as any other.
 * Gives the number of rules that it took on.
 */
export async function adoptRules(
  cluster: LoadedCluster,
  records: Partial<Record<EnforceableRule, StoredEnforcement>>,
  readAt: Date,
): Promise<number> {
  if (!cluster.row.actionsAllowed) return 0;
  const found = ENFORCEABLE_RULES.filter((rule) => {
    const known = records[rule];
    return (!known || isUndoneBy(known, readAt)) && isEnforcedInCloud(cluster, rule);
  });
  for (const rule of found) await adopt(cluster, rule, records[rule], readAt);
  return found.length;
}

function isUndoneBy(
  { decision, approved, error, changedAt }: StoredEnforcement,
  readAt: Date,
): boolean {
  return decision.undo && approved.length === 0 && error === null && changedAt <= readAt;
}

function isEnforcedInCloud(cluster: LoadedCluster, rule: EnforceableRule): boolean {
  if (!hasTraces(rule, cluster.state.catalog.flavors)) return false;
  const proposal = proposeFor(rule, subjectOf(cluster), TO_ENFORCE);
  return !proposal.lack && driftOf(proposal, { isKeptUp: true }).length === 0;
}

function adopt(
  { row }: LoadedCluster,
  rule: EnforceableRule,
  undone: StoredEnforcement | undefined,
  readAt: Date,
): Promise<void> {
  const key = { clusterId: row.id, rule };
  const record = { decision: asJson(TO_ENFORCE), requestedBy: SYSTEM.email, changedAt: readAt };
  return runtime().db.$transaction(async (tx) => {
    if (undone) await tx.enforcement.deleteMany({ where: { ...key, changedAt: undone.changedAt } });
    await tx.enforcement.createMany({ data: { ...key, ...record }, skipDuplicates: true });
    const summary = `Found "${ruleLabel(rule)}" enforced in the cloud, and now keeps it up`;
    await audit(tx, SYSTEM, { action: 'rule.adopt', summary, clusterName: row.name });
  });
}
