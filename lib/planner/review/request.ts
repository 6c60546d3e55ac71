import { z } from 'zod';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import { describeExpected } from '@/lib/model/room-hold';
import { count, listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type Goal, goalSchema } from '../plan';

export const LONGEST_SEARCH_SECONDS = 60;

/** What someone asks the planner for. The fields besides `goal` are those of `PlanOptions`. */
export const planRequestSchema = z.strictObject({
  goal: goalSchema,
  scope: z
    .strictObject({ aggregate: nameSchema.optional(), trait: labelSchema.optional() })
    .default({}),
  leaveAlone: z.array(labelSchema).default([]),
  avoidHosts: z.array(nameSchema).default([]),
  refused: z
    .array(z.strictObject({ vmId: labelSchema, host: nameSchema }))
    .default([])
    .describe('Moves that the cloud has refused, and that the plan must not repeat.'),
  allowCold: z.boolean().default(false),
  cloudChoosesCells: z
    .boolean()
    .optional()
    .describe(
      "The plan relies only on the NUMA nodes that the cloud would pick. Left out, the cluster's platform decides. A connected cloud always picks.",
    ),
  seconds: z.number().positive().max(LONGEST_SEARCH_SECONDS).default(5),
});
export type AskedPlan = z.output<typeof planRequestSchema>;
/** As it is stored, with the choice of cells settled. */
export type PlanRequest = AskedPlan & { cloudChoosesCells: boolean };

export function titleOf(state: ClusterState, { goal, scope }: PlanRequest): string {
  const limits = [scope.aggregate, scope.trait].filter((name) => name !== undefined);
  const aim = aimOf(state, goal);
  return limits.length === 0 ? aim : `${aim} in ${listNames(limits)}`;
}

function aimOf(state: ClusterState, goal: Goal): string {
  switch (goal.kind) {
    case 'make-room': {
      const [first, second] = goal.vmIds.map((id) => state.vm(id));
      const whom =
        first && !second ? `${first.name} (${first.flavor.name})` : count(goal.vmIds.length, 'VM');
      return `Make room for ${whom}`;
    }
    case 'hold-room':
      return `Make room for ${describeExpected(goal.expected)}`;
    case 'drain':
      return `Drain ${listNames(goal.hosts, 3)}`;
    case 'evacuate':
      return `Evacuate ${goal.host}`;
    case 'defragment':
      return `Defragment for ${goal.flavor}`;
    case 'consolidate':
      return 'Consolidate';
    case 'balance':
      return 'Balance';
  }
}
