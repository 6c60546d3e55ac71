import { z } from 'zod';
import {
  APPROVAL_STATES,
  commentSchema,
  planBoundsSchema,
  runBoundsSchema,
} from '@/lib/model/approval';
import {
  decideApproval,
  setApprovalRequired,
  type Verdict,
  withdrawApproval,
} from '@/lib/services/approvals/decide';
import { listApprovals, viewApproval } from '@/lib/services/approvals/view';
import { askToStartRun } from '@/lib/services/maintenance/approval';
import { askToRunPlan } from '@/lib/services/plans/approval';
import { askForAutomaticMode } from '@/lib/services/plans/automatic-approval';
import { endpoint } from '../endpoint';
import { pageOf, pageQuery, pickPage } from '../paging';
import { integer, names, time } from '../replies/common';

const vms = z.array(z.object({ id: z.string(), name: z.string() }));

const approvalReply = z
  .object({
    id: z.string(),
    state: z.enum(APPROVAL_STATES),
    title: z.string(),
    lines: names.describe('What it covers, unless it is of a plan or a run.'),
    path: z
      .string()
      .describe(
        "What it is about, from the cluster's address in the console on, such as `plans/ID`.",
      ),
    bounds: z
      .object({
        hosts: names.nullable().describe('Null is any host.'),
        moves: integer,
        coldVms: vms,
        stoppedVms: vms,
        liftsReserve: z.boolean(),
      })
      .nullable()
      .describe('Of a plan or a run. Planning again within them needs no new approval.'),
    validFrom: time.nullable(),
    validUntil: time.nullable(),
    requestedBy: z.string(),
    reason: z.string().describe("The requester's comment."),
    createdAt: time,
    decidedBy: z.string().nullable(),
    comment: z.string(),
    decidedAt: time.nullable(),
  })
  .meta({ id: 'Approval' });

const asking = { needs: 'operate', reply: approvalReply, status: 201 } as const;

function decision(segment: 'approve' | 'decline', verdict: Verdict, summary: string) {
  return endpoint({
    id: `${segment}Action`,
    route: `POST /clusters/{cluster}/approvals/{approval}/${segment}`,
    needs: 'operate',
    summary,
    description: 'Nobody decides their own, and a key counts as its owner.',
    body: commentSchema,
    example: { comment: 'Agreed in the change meeting.' },
    reply: approvalReply,
    async run({ actor, at, body }) {
      await decideApproval(actor, at.cluster, at.approval, verdict, body);
      return viewApproval(actor, at.cluster, at.approval);
    },
  });
}

export const approvalEndpoints = [
  endpoint({
    id: 'requireApproval',
    route: 'PUT /clusters/{cluster}/approvals',
    summary: 'Require a second person, or cease to',
    description: 'To cease needs an approval itself.',
    body: z.strictObject({ required: z.boolean() }),
    example: { required: true },
    run: ({ actor, at, body }) => setApprovalRequired(actor, at.cluster, body.required),
  }),
  endpoint({
    id: 'listApprovals',
    route: 'GET /clusters/{cluster}/approvals',
    summary: 'List requests for approval, newest first',
    query: pageQuery.extend({ state: z.enum(APPROVAL_STATES).optional() }),
    reply: pageOf(approvalReply),
    async run({ actor, at, query }) {
      const all = await listApprovals(actor, at.cluster);
      const matching = all.filter(({ state }) => state === (query.state ?? state));
      return pickPage(
        query,
        matching,
        (each) => each.createdAt.toISOString() + each.id,
        'descending',
      );
    },
  }),
  endpoint({
    id: 'getApproval',
    route: 'GET /clusters/{cluster}/approvals/{approval}',
    summary: 'Read a request for approval',
    description:
      'Once it is `approved`, repeat the request that was refused with `needs-approval`.',
    reply: approvalReply,
    run: ({ actor, at }) => viewApproval(actor, at.cluster, at.approval),
  }),
  decision('approve', 'approved', 'Approve what someone else has asked for'),
  decision('decline', 'declined', 'Decline what someone else has asked for'),
  endpoint({
    id: 'withdrawApproval',
    route: 'POST /clusters/{cluster}/approvals/{approval}/withdraw',
    needs: 'operate',
    summary: 'Withdraw a request, or an approval that was given',
    description: 'A plan or run that goes on under it pauses.',
    reply: approvalReply,
    async run({ actor, at }) {
      await withdrawApproval(actor, at.cluster, at.approval);
      return viewApproval(actor, at.cluster, at.approval);
    },
  }),
  endpoint({
    ...asking,
    id: 'askToRunPlan',
    route: 'POST /clusters/{cluster}/plans/{plan}/approval',
    summary: 'Ask for the approval of a plan, with bounds of your own',
    description: 'What is left out is as planned, for 24 hours.',
    body: planBoundsSchema,
    example: { hosts: null, moves: 20, comment: 'For the ticket of project web.' },
    run: async ({ actor, at, body }) =>
      viewApproval(actor, at.cluster, await askToRunPlan(actor, at.cluster, at.plan, body)),
  }),
  endpoint({
    ...asking,
    id: 'askToStartRun',
    route: 'POST /clusters/{cluster}/maintenance-runs/{run}/approval',
    summary: 'Ask for the approval of a maintenance run',
    description:
      'Left out, the bounds are a quarter more moves than planned, until a day after its expected end.',
    body: runBoundsSchema,
    example: { moves: 200 },
    run: async ({ actor, at, body }) =>
      viewApproval(actor, at.cluster, await askToStartRun(actor, at.cluster, at.run, body)),
  }),
  endpoint({
    ...asking,
    id: 'askForAutomaticMode',
    route: 'POST /clusters/{cluster}/recommendation/approval',
    summary: "Ask for the approval of automatic mode's settings",
    body: commentSchema,
    example: { comment: '' },
    run: async ({ actor, at, body }) =>
      viewApproval(actor, at.cluster, await askForAutomaticMode(actor, at.cluster, body)),
  }),
];
