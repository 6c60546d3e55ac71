import { z } from 'zod';
import type { Decision, Subject } from '@/lib/capacity/enforcement/proposal';
import type { Standing } from '@/lib/capacity/enforcement/rules';
import type { CloudChange, EnforceableRule } from '@/lib/model/enforcement';
import type { Transaction } from '@/lib/platform/database/client';
import type { Enforcement } from '@/lib/platform/database/generated/client';
import type { LoadedCluster } from '../store/read-cluster';
import type { ClusterRow } from '../store/rows';
import { parseStored } from '../store/stored-json';

const decisionSchema: z.ZodType<Decision> = z.object({
  undo: z.boolean(),
  wasSeen: z.boolean().optional(),
  classHosts: z.record(z.string(), z.array(z.string())),
  formerRatios: z.array(
    z.object({ host: z.string(), ratio: z.enum(['cpuRatio', 'ramRatio']), value: z.number() }),
  ),
});

export interface StoredEnforcement extends Omit<Enforcement, 'rule' | 'decision'>, Standing {
  rule: EnforceableRule;
}

export async function readEnforcements(
  tx: Transaction,
  row: ClusterRow,
): Promise<Partial<Record<EnforceableRule, StoredEnforcement>>> {
  const rows = await tx.enforcement.findMany({ where: { clusterId: row.id } });
  return Object.fromEntries(
    rows.map((each) => {
      const decision = parseStored(decisionSchema, each.decision, `enforcement of ${each.rule}`);
      return [
        each.rule,
        { ...each, decision, isKeptUp: row.actionsAllowed && each.error === null },
      ];
    }),
  );
}

export function subjectOf({ state }: LoadedCluster): Subject {
  return { state, vms: [...state.vms.values()].filter(({ cloudId, claim }) => cloudId || claim) };
}

/** A change in nova.conf is a person's to make. */
export function isApplicable(change: CloudChange): boolean {
  return change.kind !== 'ratio' || !change.inConf;
}
