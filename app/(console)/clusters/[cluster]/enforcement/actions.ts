'use server';

import { act } from '@/app/_server/doors';
import { clusterPaths } from '@/components/paths';
import type { EnforceableRule } from '@/lib/model/enforcement';
import { enforceRule } from '@/lib/services/enforcement/review';

export async function enforceRuleAction(
  cluster: string,
  rule: EnforceableRule,
  asked: unknown,
  fingerprint: string,
) {
  return act(async (actor) => {
    await enforceRule(actor, cluster, rule, asked, fingerprint);
    return clusterPaths(cluster).enforcement;
  });
}
