import { z } from 'zod';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import { PRIORITIES } from '@/lib/model/vm';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { viewFindings } from '@/lib/services/queries/findings';
import { type Explanation, explainFit } from '@/lib/services/queries/fit';
import { viewDecision } from '@/lib/services/vms/decisions';
import { endpoint } from '../endpoint';
import { capacityReply, findingsReply } from '../replies/capacity';
import { time } from '../replies/common';
import { explanationReply, showExplanation } from '../replies/explanation';

const outlookReply = explanationReply
  .extend({
    notAdmitted: z
      .string()
      .nullable()
      .describe('Why its project may not start it even where it fits, such as a missing grant.'),
  })
  .meta({ id: 'Outlook' });

function showOutlook({ report, isMove, whyNotAdmitted: notAdmitted }: Explanation) {
  const explanation = showExplanation(report);
  const isRefused = notAdmitted !== null && !isMove;
  const answer = isRefused
    ? `${notAdmitted} It cannot start, whatever room there is.`
    : explanation.answer;
  return { ...explanation, answer, notAdmitted };
}

export const capacityEndpoints = [
  endpoint({
    id: 'explainNewVm',
    route: 'GET /clusters/{cluster}/explanation',
    summary: 'Say where a new VM would go, or why it does not fit',
    query: z.strictObject({
      flavor: nameSchema.meta({ example: 'c2.16' }),
      project: nameSchema.meta({ example: 'web' }),
      priority: z.enum(PRIORITIES).optional(),
      group: nameSchema.optional(),
      zone: labelSchema.optional(),
      image: labelSchema.optional().describe("The id or name of one of the cloud's images."),
      rootDisk: z.enum(['host', 'volume']).optional(),
      sriovNetwork: labelSchema.optional().describe('The physical network of an SR-IOV port.'),
    }),
    reply: outlookReply,
    async run({ actor, at, query: { rootDisk, sriovNetwork, ...query } }) {
      const request = {
        ...query,
        bootsFromVolume: rootDisk === 'volume',
        sriovNetworks: sriovNetwork ? [sriovNetwork] : [],
      };
      const { image, ...choices } = query;
      const isPlain = !image && !rootDisk && !sriovNetwork;
      const question = isPlain ? { newVm: { ...choices, name: 'new-vm' } } : { request };
      return showOutlook(await explainFit(actor, at.cluster, question));
    },
  }),
  endpoint({
    id: 'explainVm',
    route: 'GET /clusters/{cluster}/vms/{vm}/explanation',
    summary: 'Say where a VM could go, or why it does not fit',
    description: 'For a VM that holds room on a host, this is about a migration.',
    reply: outlookReply,
    run: async ({ actor, at }) => showOutlook(await explainFit(actor, at.cluster, { vmId: at.vm })),
  }),
  endpoint({
    id: 'getDecision',
    route: 'GET /clusters/{cluster}/decisions/{decision}',
    summary: 'Read why a start was refused, as things stood then',
    reply: explanationReply.extend({ id: z.string(), createdAt: time }).meta({ id: 'Decision' }),
    async run({ actor, at }) {
      const { id, createdAt, report } = await viewDecision(actor, at.cluster, at.decision);
      return { ...showExplanation(report), id, createdAt };
    },
  }),
  endpoint({
    id: 'getCapacity',
    route: 'GET /clusters/{cluster}/capacity',
    summary: 'Read the slots of each flavor, the resources, the ratios and the score',
    reply: capacityReply,
    run: ({ actor, at }) => viewCapacity(actor, at.cluster),
  }),
  endpoint({
    id: 'getFindings',
    route: 'GET /clusters/{cluster}/findings',
    summary: 'Read what is wrong or at risk',
    reply: findingsReply,
    run: ({ actor, at }) => viewFindings(actor, at.cluster),
  }),
];
