import { z } from 'zod';
import { itemAt, ownValue } from '@/lib/model/collections';
import { countMoves, describePlan } from '@/lib/planner/review/answer';
import { describeBlocker, describeReason, describeShortfall } from '@/lib/planner/words';
import { type CheckedPlan, isChecked, type StoredPlan } from '@/lib/services/plans/view';
import { score } from './capacity';
import { integer, names, placement, time } from './common';

const goal = z.object({
  kind: z.enum(['make-room', 'drain', 'defragment', 'consolidate', 'balance']),
  vmIds: names.optional(),
  hosts: names.optional(),
  flavor: z.string().optional(),
  maxMigrations: integer.optional(),
  reserve: z.object({ flavor: z.string(), count: integer }).optional(),
  measure: z.string().optional(),
});

export const planSummaryReply = z
  .object({
    id: z.string(),
    title: z.string(),
    goal,
    state: z
      .enum(['solving', 'ready', 'stepping', 'running', 'paused', 'done', 'failed', 'cancelled'])
      .describe('`ready` is solved and not begun. `stepping` is carried out by hand.'),
    answer: z.string().nullable().describe('What it does, and what is proven about it.'),
    note: z.string().nullable().describe('Why the search failed, or how the run ended.'),
    verdict: z
      .enum(['optimal', 'feasible', 'impossible', 'none-found'])
      .nullable()
      .describe('`impossible` is proven. `none-found` is neither a plan nor a proof.'),
    value: z
      .number()
      .nullable()
      .describe("In the goal's own measure. While solving, the best yet."),
    bound: z.number().nullable().describe('No plan does better.'),
    migrations: integer.nullable(),
    requestedBy: z.string(),
    createdAt: time,
    solvedAt: time.nullable(),
  })
  .meta({ id: 'PlanSummary' });

const step = z.object({
  number: integer.describe('From 1.'),
  kind: z.enum(['migrate', 'start']),
  vmId: z.string(),
  vmName: z.string(),
  from: placement.nullable(),
  to: placement,
  cold: z.boolean().describe('The VM is stopped, or must stop to move.'),
  reason: z.string(),
  waitsFor: z.array(integer).describe('The numbers of the steps that must finish first.'),
  status: z
    .enum(['ready', 'waiting', 'under-way', 'done', 'failed', 'stopped'])
    .describe('`stopped` is behind a step that failed.'),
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
    shortfall: z.string().nullable().describe('Why the goal cannot be reached, in figures.'),
    hindrance: z.string().nullable().describe('Why nothing more of it can be sent now.'),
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
      .nullable(),
  })
  .meta({ id: 'Plan' });

export function showPlanSummary(plan: StoredPlan): z.input<typeof planSummaryReply> {
  const { request, result, review, progress, error, runNote } = plan;
  return {
    ...plan,
    goal: request.goal,
    state: stateOf(plan),
    answer: result && review && describePlan(request.goal, result, review),
    note: error ?? runNote,
    verdict: result?.verdict ?? null,
    value: (result ?? progress)?.value ?? null,
    bound: (result ?? progress)?.bound ?? null,
    migrations: result && countMoves(result),
  };
}

function stateOf({ result, error, run }: StoredPlan) {
  if (!result) return error === null ? 'solving' : 'failed';
  return run === 'new' ? 'ready' : run;
}

export function showPlan(plan: StoredPlan | CheckedPlan): z.input<typeof planReply> {
  // The answer may have arrived between the service's two reads, and is then not checked yet.
  if (!isChecked(plan)) {
    const unsolved = showPlanSummary({ ...plan, result: null });
    return { ...unsolved, steps: [], blockers: [], shortfall: null, hindrance: null, effect: null };
  }
  const { result, review, statuses, operations, hindrance, seconds } = plan;
  const nameOf = (vmId: string) => ownValue(review.vms, vmId)?.name ?? vmId;
  return {
    ...showPlanSummary(plan),
    steps: result.steps.map((each, index) => ({
      ...each,
      number: index + 1,
      vmName: nameOf(each.vmId),
      cold: each.cold ?? false,
      reason: describeReason(each.reason, nameOf),
      waitsFor: each.waitsFor.map((earlier) => earlier + 1),
      status: itemAt(statuses, index),
      operationId: operations[index]?.id ?? null,
    })),
    blockers: result.blockers.map((each) => ({
      ...each,
      vmName: nameOf(each.vmId),
      text: describeBlocker(each),
    })),
    shortfall: describeShortfall(result),
    hindrance: hindrance?.why ?? null,
    effect: { ...review, emptyHosts: result.emptyHosts ?? [], seconds },
  };
}
