import { z } from 'zod';
import { itemAt, ownValue } from '@/lib/model/collections';
import { clearsHosts, vmsLeftBy } from '@/lib/planner/plan';
import { countMoves, describeLack } from '@/lib/planner/review/answer';
import { HOST_FATES } from '@/lib/planner/run/ending';
import { describeNow } from '@/lib/planner/run/outcome';
import { promiseOf } from '@/lib/planner/run/run';
import { describeBlocker, describeReason } from '@/lib/planner/words';
import { UNCHECKED_KINDS } from '@/lib/scheduler/unmodelled';
import { isSolved } from '@/lib/services/plans/stored';
import { type CheckedPlan, isChecked, type StoredPlan } from '@/lib/services/plans/view';
import { score } from './capacity';
import { integer, names, placement, time } from './common';

const goal = z.object({
  kind: z.enum([
    'make-room',
    'hold-room',
    'drain',
    'evacuate',
    'defragment',
    'consolidate',
    'balance',
  ]),
  vmIds: names.optional(),
  hosts: names.optional(),
  host: z.string().optional(),
  rebuild: names.optional(),
  flavor: z.string().optional(),
  maxMigrations: integer.optional(),
  reserve: z.object({ flavor: z.string(), count: integer }).optional(),
  failureReserve: z.boolean().optional(),
  measure: z.string().optional(),
  minutes: integer.optional(),
});

const ending = z
  .object({
    measuredAt: time,
    outcome: z
      .enum(['reached', 'in-part', 'not-reached', 'unknown'])
      .describe('`unknown` is a goal that cannot be measured, such as a balance of load.'),
    value: z
      .number()
      .nullable()
      .describe('VMs started, VMs left on the drained hosts, slots, hosts freed, or the spread.'),
    plannedValue: z.number().describe('What the plan promised, in the same measure.'),
    vms: z
      .array(z.object({ id: z.string(), name: z.string(), host: z.string().nullable() }))
      .describe(
        'Those still on a host that was to be emptied, or that were to start and do not run.',
      ),
    hosts: z
      .array(z.object({ name: z.string(), fate: z.enum(HOST_FATES) }))
      .describe('Those that were to be emptied. All but `not-empty` and `removed` are empty.'),
    wattsSaved: z.number().describe('Counts only the hosts that were powered off.'),
  })
  .meta({ id: 'PlanEnding' });

export const planSummaryReply = z
  .object({
    id: z.string(),
    title: z.string(),
    goal,
    state: z
      .enum(['solving', 'ready', 'stepping', 'running', 'paused', 'done', 'failed', 'cancelled'])
      .describe(
        '`ready` is solved and not begun. `stepping` is carried out by hand. `done` has kept all that it promised, by a fresh read.',
      ),
    answer: z
      .string()
      .nullable()
      .describe('What it does, and what is proven about it. With an ending, what was measured.'),
    ending: ending.nullable().describe('What a fresh read showed after the run. Null until then.'),
    avoidedHosts: names.describe(
      'Left out after a failure, for some VM or for all. `verdict` and `bound` hold without them.',
    ),
    unknownHosts: names.describe(
      'Too little is known of them to place some VMs. `bound` holds without those moves.',
    ),
    note: z.string().nullable().describe('Why the search failed, or how the run ended.'),
    verdict: z
      .enum(['optimal', 'feasible', 'impossible', 'none-found'])
      .nullable()
      .describe('`impossible` is proven. `none-found` is neither a plan nor a proof.'),
    value: z
      .number()
      .nullable()
      .describe("As planned, in the goal's own measure. While solving, the best yet."),
    bound: z.number().nullable().describe('No plan does better.'),
    migrations: integer.nullable(),
    requestedBy: z.string(),
    createdAt: time,
    solvedAt: time.nullable(),
  })
  .meta({ id: 'PlanSummary' });

const step = z.object({
  number: integer.describe('From 1.'),
  kind: z.enum(['migrate', 'start', 'evacuate', 'repin']),
  vmId: z.string(),
  vmName: z.string(),
  from: placement.nullable(),
  to: placement,
  cold: z.boolean().describe('The VM is stopped, or must stop to move.'),
  unchecked: z
    .array(z.enum(UNCHECKED_KINDS))
    .describe('What only the cloud can check of the move.'),
  reason: z.string(),
  waitsFor: z.array(integer).describe('The numbers of the steps that must finish first.'),
  status: z
    .enum(['ready', 'waiting', 'under-way', 'done', 'failed', 'stopped'])
    .describe('`stopped` is not to be sent: it has an obstacle, or is behind a step that failed.'),
  obstacle: z.string().nullable().describe('Why it is no longer possible, or no longer needed.'),
  cancelledBy: z.string().nullable().describe('For a `failed` step that was cancelled.'),
  operationId: z.string().nullable(),
});

const blocker = z.object({
  vmId: z.string(),
  vmName: z.string(),
  host: z.string(),
  why: z.string().describe('Such as `do-not-move` or `no-destination`.'),
  text: z.string(),
});

export const planReply = planSummaryReply
  .extend({
    steps: z.array(step),
    blockers: z.array(blocker).describe('VMs that stand in the way and cannot be moved.'),
    leftVmIds: names.describe(
      'For a drain or an evacuation: every VM that stays, whether or not it is a blocker.',
    ),
    shortfall: z.string().nullable().describe('Why the goal cannot be reached, in figures.'),
    hindrance: z.string().nullable().describe('Why nothing more of it can be sent now.'),
    warning: z.string().nullable().describe('How it will fall short, as the cluster is now.'),
    effect: z
      .object({
        before: score,
        after: score,
        slots: z.array(z.object({ flavor: z.string(), before: integer, after: integer })),
        emptyHosts: names,
        copiedMiB: integer,
        wattsSaved: z.number(),
        seconds: z.number().describe('An estimate of how long the whole run takes.'),
      })
      .nullable()
      .describe('With an ending, `after`, `slots`, `emptyHosts` and `wattsSaved` are as measured.'),
  })
  .meta({ id: 'Plan' });

export function showPlanSummary(plan: StoredPlan): z.input<typeof planSummaryReply> {
  const { request, result, review, progress, error, runNote } = plan;
  return {
    ...plan,
    goal: request.goal,
    state: stateOf(plan),
    answer: isSolved(plan) ? describeNow(plan) : null,
    ending: showEnding(plan),
    avoidedHosts: review?.avoidedHosts ?? [],
    unknownHosts: result?.unknownHosts ?? [],
    note: error ?? runNote,
    verdict: result?.verdict ?? null,
    value: (result ?? progress)?.value ?? null,
    bound: (result ?? progress)?.bound ?? null,
    migrations: result && countMoves(result),
  };
}

function showEnding(plan: StoredPlan): z.input<typeof ending> | null {
  if (!isSolved(plan) || !plan.ending) return null;
  const measuredAt = new Date(plan.ending.measuredAt);
  return { ...plan.ending, measuredAt, plannedValue: promiseOf(plan).after };
}

function stateOf({ result, error, run }: StoredPlan) {
  if (!result) return error === null ? 'solving' : 'failed';
  return run === 'new' ? 'ready' : run;
}

export function showPlan(plan: StoredPlan | CheckedPlan): z.input<typeof planReply> {
  // The answer may have arrived between the service's two reads, and is then not checked yet.
  if (!isChecked(plan)) {
    const unsolved = showPlanSummary({ ...plan, result: null });
    return {
      ...unsolved,
      steps: [],
      blockers: [],
      leftVmIds: [],
      shortfall: null,
      hindrance: null,
      warning: null,
      effect: null,
    };
  }
  const { result, review, statuses, operations, obstacles, hindrance, warning } = plan;
  const nameOf = (vmId: string) => ownValue(review.vms, vmId)?.name ?? vmId;
  return {
    ...showPlanSummary(plan),
    steps: result.steps.map((each, index) => ({
      ...each,
      number: index + 1,
      vmName: nameOf(each.vmId),
      cold: each.cold ?? false,
      unchecked: each.unchecked ?? [],
      reason: describeReason(each.reason, nameOf),
      waitsFor: each.waitsFor.map((earlier) => earlier + 1),
      status: itemAt(statuses, index),
      obstacle: obstacles.find((obstacle) => obstacle.index === index)?.why ?? null,
      cancelledBy: plan.cancellations.find((step) => step.index === index)?.by ?? null,
      operationId: operations[index]?.id ?? null,
    })),
    blockers: result.blockers.map((each) => ({
      ...each,
      vmName: nameOf(each.vmId),
      text: describeBlocker(each),
    })),
    leftVmIds: clearsHosts(plan.request.goal) ? vmsLeftBy(result) : [],
    shortfall: describeLack(result, review),
    hindrance: hindrance?.why ?? null,
    warning,
    effect: effectOf(plan),
  };
}

function effectOf({ result, review, ending, seconds }: CheckedPlan) {
  const planned = { ...review, emptyHosts: result.emptyHosts ?? [], seconds };
  if (!ending) return planned;
  const empty = ending.hosts.filter(({ fate }) => fate !== 'not-empty' && fate !== 'removed');
  const emptyHosts = empty.map(({ name }) => name);
  return { ...planned, ...ending.figures, emptyHosts, wattsSaved: ending.wattsSaved };
}

export const recommendationReply = z.object({
  checkedAt: time
    .nullable()
    .describe(
      'Null until the cluster has been looked at, and while it has left the answer behind.',
    ),
  isBehind: z.boolean().describe('A newer answer is on its way.'),
  error: z.string().nullable(),
  retryAt: time.nullable().describe('When a search that failed is tried again.'),
  forStarts: planReply.nullable().describe('Makes room for the VMs that wait.'),
  forGoal: planReply.nullable().describe("Works towards the policy's goal."),
  reason: z
    .string()
    .nullable()
    .describe("Why the goal's plan serves the flavor that it does, or why there is none."),
  waiting: z.array(z.object({ vmId: z.string(), vmName: z.string(), flavor: z.string() })),
  held: z
    .array(z.object({ vmId: z.string(), vmName: z.string(), requestedBy: z.string() }))
    .describe('The VMs that someone has asked to leave alone.'),
  automaticWait: z
    .object({
      why: z.string(),
      until: time.optional().describe('It begins none before this time, unless a person steps in.'),
      planId: z.string().optional(),
      canResume: z.boolean().optional(),
      approvalId: z
        .string()
        .nullable()
        .optional()
        .describe('Set while it lacks an approval: the request that waits, or null.'),
    })
    .nullable()
    .describe('Why automatic mode begins no plan. Null while it is off, or about to.'),
});
