import { z } from 'zod';
import { labelSchema } from '@/lib/model/fields';
import type { Actor } from '@/lib/model/user';
import { planRequestSchema } from '@/lib/planner/review/request';
import { readOperation, readPlans } from '@/lib/services/api/records';
import { resumeAutomatic } from '@/lib/services/plans/automatic';
import { createPlan, discardPlan, replan, stopSearch } from '@/lib/services/plans/create';
import { releaseVm } from '@/lib/services/plans/holds';
import { cancelPlan, pausePlan, runAll, runStep } from '@/lib/services/plans/run';
import { viewPlan } from '@/lib/services/plans/view';
import { viewPlanScript } from '@/lib/services/plans/view-script';
import { viewStanding } from '@/lib/services/plans/view-standing';
import { endpoint } from '../endpoint';
import { BY_AGE, mapPage, pageOf, pageQuery, readPage } from '../paging';
import {
  planReply,
  planSummaryReply,
  recommendationReply,
  showPlan,
  showPlanSummary,
} from '../replies/plans';
import { operationReply } from '../replies/vms';

async function summaryOf(actor: Actor, cluster: string, id: string) {
  return showPlanSummary(await viewPlan(actor, cluster, id));
}

function planAction(
  segment: 'run' | 'pause' | 'cancel' | 'stop-search',
  act: (actor: Actor, cluster: string, id: string) => Promise<void>,
  words: { id: string; summary: string; description: string },
) {
  return endpoint({
    ...words,
    route: `POST /clusters/{cluster}/plans/{plan}/${segment}`,
    needs: 'operate',
    reply: planSummaryReply,
    status: 202,
    async run({ actor, at }) {
      await act(actor, at.cluster, at.plan);
      return summaryOf(actor, at.cluster, at.plan);
    },
  });
}

export const planEndpoints = [
  endpoint({
    id: 'listPlans',
    route: 'GET /clusters/{cluster}/plans',
    summary: 'List plans, newest first',
    query: pageQuery,
    reply: pageOf(planSummaryReply),
    async run({ actor, at, query }) {
      const page = await readPage(query, BY_AGE, (stretch) =>
        readPlans(actor, at.cluster, stretch),
      );
      return mapPage(page, showPlanSummary);
    },
  }),
  endpoint({
    id: 'createPlan',
    route: 'POST /clusters/{cluster}/plans',
    needs: 'operate',
    summary: 'Ask for a plan',
    description: 'Read it until its state is no longer `solving`. Nothing moves until it is run.',
    body: planRequestSchema,
    example: { goal: { kind: 'defragment', flavor: 'c2.16', maxMigrations: 10 }, seconds: 2 },
    reply: planSummaryReply,
    status: 202,
    run: async ({ actor, at, body }) =>
      summaryOf(actor, at.cluster, await createPlan(actor, at.cluster, body)),
  }),
  endpoint({
    id: 'getPlan',
    route: 'GET /clusters/{cluster}/plans/{plan}',
    summary: 'Read a plan with its steps',
    reply: planReply,
    run: async ({ actor, at }) => showPlan(await viewPlan(actor, at.cluster, at.plan)),
  }),
  endpoint({
    id: 'getPlanScript',
    route: 'GET /clusters/{cluster}/plans/{plan}/script',
    summary: 'Read a plan that has not begun as a shell script for the `openstack` client',
    reply: z.object({ script: z.string() }),
    run: async ({ actor, at }) => ({ script: await viewPlanScript(actor, at.cluster, at.plan) }),
  }),
  endpoint({
    id: 'discardPlan',
    route: 'DELETE /clusters/{cluster}/plans/{plan}',
    needs: 'operate',
    summary: 'Discard a plan',
    description: 'Its operations stay in the history.',
    run: ({ actor, at }) => discardPlan(actor, at.cluster, at.plan),
  }),
  planAction('run', runAll, {
    id: 'runPlan',
    summary: 'Run or resume a plan',
    description: 'Each step is checked again before it is sent. Failed steps are tried again.',
  }),
  planAction('pause', pausePlan, {
    id: 'pausePlan',
    summary: 'Pause a plan',
    description: 'The steps that are under way go on.',
  }),
  planAction('cancel', cancelPlan, {
    id: 'cancelPlan',
    summary: 'Cancel a plan',
    description: 'The cloud is asked to abort the migrations that are under way.',
  }),
  planAction('stop-search', stopSearch, {
    id: 'stopSearch',
    summary: "End a plan's search early",
    description: 'The plan is then the best that was found so far.',
  }),
  endpoint({
    id: 'runStep',
    route: 'POST /clusters/{cluster}/plans/{plan}/steps/{step}/run',
    needs: 'operate',
    summary: 'Run one step of a plan',
    reply: operationReply,
    status: 202,
    async run({ actor, at }) {
      const id = await runStep(actor, at.cluster, at.plan, Number(at.step) - 1);
      return readOperation(actor, at.cluster, { id });
    },
  }),
  endpoint({
    id: 'replan',
    route: 'POST /clusters/{cluster}/plans/{plan}/replan',
    needs: 'operate',
    summary: 'Replace a plan with a new one for the same goal',
    body: z.strictObject({
      leaveAlone: labelSchema.optional().describe('The id of one more VM that must not move.'),
      release: labelSchema
        .optional()
        .describe('The id of a VM that was left alone, and may move again.'),
      maxMigrations: z.int().min(0).max(10_000).optional(),
      allowCold: z.boolean().optional(),
      forgetFailures: z
        .boolean()
        .optional()
        .describe('Avoid no host and no move for having failed before.'),
    }),
    example: { allowCold: true },
    reply: planSummaryReply,
    status: 202,
    run: async ({ actor, at, body }) =>
      summaryOf(actor, at.cluster, await replan(actor, at.cluster, at.plan, body)),
  }),
  endpoint({
    id: 'getRecommendation',
    route: 'GET /clusters/{cluster}/recommendation',
    summary: 'Read the standing recommendation',
    reply: recommendationReply,
    async run({ actor, at }) {
      const standing = await viewStanding(actor, at.cluster);
      const { starts, goal } = standing.plans;
      return {
        ...standing,
        forStarts: starts && showPlan(starts),
        forGoal: goal && showPlan(goal),
      };
    },
  }),
];

export const automaticModeEndpoints = [
  endpoint({
    id: 'releaseVm',
    route: 'DELETE /clusters/{cluster}/recommendation/held/{vm}',
    needs: 'operate',
    summary: 'Let recommendations move a VM again',
    description:
      'It undoes the `leaveAlone` of planning again, for plans that are made from now on.',
    run: ({ actor, at }) => releaseVm(actor, at.cluster, at.vm),
  }),
  endpoint({
    id: 'resumeAutomaticMode',
    route: 'POST /clusters/{cluster}/recommendation/resume',
    needs: 'operate',
    summary: "End automatic mode's rest",
    description: 'It rests for an hour after a run that failed or was cancelled.',
    run: ({ actor, at }) => resumeAutomatic(actor, at.cluster),
  }),
];
