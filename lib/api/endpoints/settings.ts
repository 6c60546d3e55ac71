import { policySchema } from '@/lib/model/cluster';
import { planningSchema } from '@/lib/model/planning';
import type { Actor } from '@/lib/model/user';
import { savePolicy, viewCluster } from '@/lib/services/inventory/clusters';
import { savePlanning } from '@/lib/services/plans/settings';
import { endpoint } from '../endpoint';
import { confirmQuery } from '../input';
import { applyPatch, PATCH_RULE, patchOf, requireUnchanged } from '../patch';
import { planningReply, policyReply } from '../replies/clusters';

async function showPolicy(actor: Actor, cluster: string) {
  const { row, state } = await viewCluster(actor, cluster);
  return { ...state.policy, revision: row.revision };
}

async function showPlanning(actor: Actor, cluster: string) {
  const { row, state } = await viewCluster(actor, cluster);
  return { ...state.settings.planning, revision: row.revision };
}

export const settingsEndpoints = [
  endpoint({
    id: 'getPolicy',
    route: 'GET /clusters/{cluster}/policy',
    summary: 'Read the scheduling policy in force',
    reply: policyReply,
    run: ({ actor, at }) => showPolicy(actor, at.cluster),
  }),
  endpoint({
    id: 'updatePolicy',
    route: 'PATCH /clusters/{cluster}/policy',
    summary: 'Change the scheduling policy',
    description: `${PATCH_RULE} A policy that running VMs would violate needs \`confirm\`.`,
    query: confirmQuery,
    body: patchOf(policySchema),
    example: { goal: 'consolidate' },
    reply: policyReply,
    async run({ actor, at, query, body }) {
      const { row, state } = await viewCluster(actor, at.cluster);
      requireUnchanged(row.settingsRevision, body);
      await savePolicy(actor, at.cluster, applyPatch(policySchema, state.policy, body), {
        revision: row.settingsRevision,
        confirmed: query.confirm ?? false,
      });
      return showPolicy(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'getPlanning',
    route: 'GET /clusters/{cluster}/planning',
    summary: 'Read how plans are made and carried out',
    reply: planningReply,
    run: ({ actor, at }) => showPlanning(actor, at.cluster),
  }),
  endpoint({
    id: 'updatePlanning',
    route: 'PATCH /clusters/{cluster}/planning',
    summary: 'Change how plans are made and carried out',
    description: PATCH_RULE,
    body: patchOf(planningSchema),
    example: { perCluster: 8 },
    reply: planningReply,
    async run({ actor, at, body }) {
      const { row, state } = await viewCluster(actor, at.cluster);
      requireUnchanged(row.settingsRevision, body);
      const planning = applyPatch(planningSchema, state.settings.planning, body);
      const edited = { goal: state.policy.goal, planning };
      await savePlanning(actor, at.cluster, edited, row.settingsRevision);
      return showPlanning(actor, at.cluster);
    },
  }),
];
