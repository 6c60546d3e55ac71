import { z } from 'zod';
import { describeResize } from '@/lib/capacity/fit-words';
import { nameSchema } from '@/lib/model/fields';
import { readOperation } from '@/lib/services/api/records';
import { viewPlan } from '@/lib/services/plans/view';
import { answerResize, explainResize, makeRoomToResize, resizeVm } from '@/lib/services/vms/resize';
import { endpoint } from '../endpoint';
import { names } from '../replies/common';
import { explanationReply, showExplanation } from '../replies/explanation';
import { planSummaryReply, showPlanSummary } from '../replies/plans';
import { operationReply } from '../replies/vms';

const flavorBody = z.strictObject({ flavor: nameSchema.meta({ example: 'c2.6' }) });

function answer(kind: 'confirm' | 'revert', summary: string) {
  return endpoint({
    id: `${kind}Resize`,
    route: `POST /clusters/{cluster}/vms/{vm}/resize/${kind}`,
    needs: 'operate',
    summary,
    description: 'Whoever began it. Refused while the former host is down.',
    reply: operationReply,
    status: 202,
    run: async ({ actor, at }) =>
      readOperation(actor, at.cluster, { id: await answerResize(actor, at.cluster, at.vm, kind) }),
  });
}

export const resizeEndpoints = [
  endpoint({
    id: 'explainResize',
    route: 'GET /clusters/{cluster}/vms/{vm}/resize',
    summary: 'Say whether a VM can be resized to a flavor, or why not',
    query: flavorBody,
    reply: z.object({
      fits: z.boolean(),
      answer: z.string(),
      explanation: explanationReply
        .nullable()
        .describe('Null where no room would help. Its placement is a prediction.'),
      strayHosts: names.describe(
        "Nova might choose one of these, which Headroom's own rules refuse.",
      ),
    }),
    async run({ actor, at, query }) {
      const { refusal, report, strayHosts } = await explainResize(
        actor,
        at.cluster,
        at.vm,
        query.flavor,
      );
      return {
        fits: Boolean(report?.placement),
        answer: report ? describeResize(report) : `${refusal}`,
        explanation: report && showExplanation(report),
        strayHosts,
      };
    },
  }),
  endpoint({
    id: 'resizeVm',
    route: 'POST /clusters/{cluster}/vms/{vm}/resize',
    needs: 'operate',
    summary: 'Resize a VM',
    description:
      "Nova chooses the host: the operation's `targetHost` is a prediction. Both sizes are held until the resize is confirmed or reverted.",
    body: flavorBody.extend({
      from: nameSchema.optional().describe('Nothing is sent if the VM no longer has this flavor.'),
    }),
    example: { flavor: 'c2.6' },
    reply: operationReply,
    status: 202,
    run: async ({ actor, at, body }) =>
      readOperation(actor, at.cluster, { id: await resizeVm(actor, at.cluster, at.vm, body) }),
  }),
  endpoint({
    id: 'makeRoomToResize',
    route: 'POST /clusters/{cluster}/vms/{vm}/resize/make-room',
    needs: 'operate',
    summary: 'Ask for the fewest moves that let a VM be resized',
    description: 'Once the plan has run, the room is held for an hour. It resizes nothing.',
    body: flavorBody,
    example: { flavor: 'c2.16' },
    reply: planSummaryReply,
    status: 202,
    async run({ actor, at, body }) {
      const id = await makeRoomToResize(actor, at.cluster, at.vm, body.flavor);
      return showPlanSummary(await viewPlan(actor, at.cluster, id));
    },
  }),
  answer('confirm', 'Confirm a resize, which frees the former room'),
  answer('revert', 'Revert a resize, which frees the new room'),
];
