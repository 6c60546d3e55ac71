import { z } from 'zod';
import { nameOf } from '@/lib/model/collections';
import { amountSchema } from '@/lib/model/fields';
import { capacityByClass, listOffers } from '@/lib/services/allocations/clusters';
import { decideRequest, decisionSchema } from '@/lib/services/allocations/decide';
import {
  fileRequest,
  newRequestSchema,
  reviseRequest,
  revisionSchema,
  withdrawRequest,
} from '@/lib/services/allocations/file-request';
import { viewRequest } from '@/lib/services/allocations/view';
import { listEveryRequest } from '@/lib/services/api/records';
import { endpoint } from '../endpoint';
import { mapPage, pageOf, pageQuery, pickPage } from '../paging';
import {
  classCapacityReply,
  offerReply,
  requestReply,
  requestStateSchema,
} from '../replies/tenants';

/** Required, so that nobody approves a text that changed after they read it. */
const seen = { version: amountSchema.describe('The `version` of the request as you read it.') };

const [approve, ask, decline] = decisionSchema.options;

const EXAMPLE = {
  allocation: { quota: { vcpus: 64 }, classes: ['compute'] },
  justification: 'The solver keeps 64 cores busy for most of each day.',
};

export const requestEndpoints = [
  endpoint({
    id: 'listOffers',
    route: 'GET /offers',
    needs: 'self-service',
    summary: 'List the clusters and classes that can be asked for',
    query: pageQuery,
    reply: pageOf(offerReply),
    async run({ actor, query }) {
      const page = pickPage(query, await listOffers(actor), nameOf);
      return mapPage(page, (offer) => ({ ...offer, cluster: offer.name }));
    },
  }),
  endpoint({
    id: 'listRequests',
    route: 'GET /requests',
    needs: 'self-service',
    summary: 'List allocation requests, newest first',
    description: 'A tenant gets those of their own projects.',
    query: pageQuery.extend({ state: requestStateSchema.optional() }),
    reply: pageOf(requestReply),
    async run({ actor, query }) {
      const all = await listEveryRequest(actor, query.state);
      return pickPage(query, all, (each) => each.createdAt.toISOString() + each.id, 'descending');
    },
  }),
  endpoint({
    id: 'fileRequest',
    route: 'POST /requests',
    needs: 'file-requests',
    summary: 'Ask for quota and classes',
    description:
      "A project's manager asks for its whole new allocation. With `isFirst`, anyone asks for a new project.",
    body: newRequestSchema,
    example: { cluster: 'demo', project: 'web', ...EXAMPLE },
    reply: requestReply,
    status: 201,
    run: async ({ actor, body }) => viewRequest(actor, await fileRequest(actor, body)),
  }),
  endpoint({
    id: 'getRequest',
    route: 'GET /requests/{request}',
    needs: 'self-service',
    summary: 'Read a request',
    reply: requestReply,
    run: ({ actor, at }) => viewRequest(actor, at.request),
  }),
  endpoint({
    id: 'reviseRequest',
    route: 'POST /requests/{request}/revise',
    needs: 'file-requests',
    summary: "Replace what an open request asks for, or answer a reviewer's question",
    body: revisionSchema.extend(seen),
    example: { version: 1, ...EXAMPLE },
    reply: requestReply,
    async run({ actor, at, body: { version, ...revised } }) {
      await reviseRequest(actor, { id: at.request, version }, revised);
      return viewRequest(actor, at.request);
    },
  }),
  endpoint({
    id: 'withdrawRequest',
    route: 'POST /requests/{request}/withdraw',
    needs: 'file-requests',
    summary: 'Withdraw a request',
    body: z.strictObject(seen),
    example: { version: 1 },
    reply: requestReply,
    async run({ actor, at, body }) {
      await withdrawRequest(actor, { id: at.request, version: body.version });
      return viewRequest(actor, at.request);
    },
  }),
  endpoint({
    id: 'decideRequest',
    route: 'POST /requests/{request}/decide',
    needs: 'decide-requests',
    summary: 'Approve or decline a request, or ask a question',
    description: 'An approval may grant less than was asked for. Nobody decides their own request.',
    body: z.discriminatedUnion('decision', [
      approve.extend(seen),
      ask.extend(seen),
      decline.extend(seen),
    ]),
    example: { version: 1, decision: 'approve' },
    reply: requestReply,
    async run({ actor, at, body: { version, ...decision } }) {
      await decideRequest(actor, { id: at.request, version }, decision);
      return viewRequest(actor, at.request);
    },
  }),
  endpoint({
    id: 'listClassCapacity',
    route: 'GET /class-capacity',
    needs: 'see-projects',
    summary: 'List what is left of each flavor class, by cluster',
    query: pageQuery,
    reply: pageOf(classCapacityReply),
    run: async ({ actor, query }) =>
      pickPage(query, await capacityByClass(actor), ({ cluster }) => cluster),
  }),
];
