import { z } from 'zod';
import { cloudIdIn } from '@/lib/model/cloud-history';
import { conflict } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { messageToUser } from '@/lib/model/room-hold';
import { type HeldRoom, listHolds, releaseRoom } from '@/lib/services/room/holds';
import { makeRoomFor, roomRequestSchema } from '@/lib/services/room/make-room';
import { search } from '@/lib/services/search';
import { causeAtFirst, listFailures, RECENT_DAYS } from '@/lib/services/tickets/failures';
import { viewCloudHistory } from '@/lib/services/tickets/look-up';
import { endpoint } from '../endpoint';
import { integer, names, time } from '../replies/common';

const holdReply = z
  .object({
    id: z.string().describe('After a plan, that of the plan.'),
    host: z.string(),
    flavor: z.string(),
    project: z.string().nullable().describe('Null for whoever comes first.'),
    vmId: z.string().nullable().describe('The server that found no host.'),
    requestedBy: z.string(),
    until: time,
    message: z.string().describe('A sentence to send to the user.'),
  })
  .meta({ id: 'RoomHold' });

function showHold(hold: HeldRoom): z.input<typeof holdReply> {
  const { flavor, project, failed } = hold.expected;
  const vmId = failed?.id ?? null;
  return {
    ...hold,
    flavor: flavor.name,
    project,
    vmId,
    until: new Date(hold.until),
    message: messageToUser(hold),
  };
}

const failureReply = z.object({
  vmId: z.string().nullable().describe('Null once the server has been deleted.'),
  cloudId: z.string(),
  vmName: z.string(),
  project: z.string(),
  flavor: z.string(),
  requestId: z.string().nullable(),
  at: time,
  fault: z.string().describe("In the cloud's words."),
  reason: z.string().describe('Why, as it looked when Headroom first saw the server.'),
});

export const roomEndpoints = [
  endpoint({
    id: 'listFailedRequests',
    route: 'GET /clusters/{cluster}/failed-requests',
    summary: `Read the servers that found no host in the last ${RECENT_DAYS} days, by cause`,
    reply: z.object({
      groups: z.array(
        z.object({ cause: z.string(), label: z.string(), failures: z.array(failureReply) }),
      ),
      more: integer.describe('How many older ones are left out.'),
    }),
    run: ({ actor, at }) => listFailures(actor, at.cluster),
  }),
  endpoint({
    id: 'lookUpId',
    route: 'GET /look-up',
    summary: "Find the VM that a server's id or a request's id stands for",
    description: 'The clouds are asked too, so it finds a server that no sync has seen yet.',
    query: z.strictObject({
      id: labelSchema
        .refine((text) => cloudIdIn(text) !== null, 'Give a UUID, with or without req- before it.')
        .meta({ example: '6f1c2a9e-3b7d-4c55-9a10-2f8e7d6c5b4a' }),
    }),
    reply: z.object({
      hits: z.array(
        z.object({
          kind: z
            .string()
            .describe('`vm`, or `failure` for a server that found no host and was deleted.'),
          cluster: z.string(),
          name: z.string(),
          key: z.string().describe("The VM's id."),
        }),
      ),
      unanswered: names.describe('The clouds that could not be asked.'),
    }),
    run: async ({ actor, query }) => ({ unanswered: [], ...(await search(actor, query.id)) }),
  }),
  endpoint({
    id: 'getVmHistory',
    route: 'GET /clusters/{cluster}/vms/{vm}/history',
    summary: "Read a server's owner, its history in the cloud, and why it found no host",
    description: 'List the servers in error with the query `state=in error`. Each has its `fault`.',
    reply: z.object({
      cause: z
        .object({ cause: z.string(), reason: z.string() })
        .nullable()
        .describe('Why it found no host, as that looked when Headroom first saw it.'),
      owner: z.object({ name: z.string(), email: z.string().nullable() }).nullable(),
      actions: z
        .array(
          z.object({
            at: z.string(),
            action: z.string(),
            requestId: z.string(),
            by: z.string().nullable(),
            error: z.string().nullable(),
          }),
        )
        .describe('Newest first. Empty where the cloud keeps no record.'),
    }),
    async run({ actor, at }) {
      const history = await viewCloudHistory(actor, at.cluster, at.vm);
      if (history && 'error' in history) throw conflict(history.error);
      const cause = await causeAtFirst(actor, at.cluster, at.vm);
      return { owner: null, actions: [], ...history, cause };
    },
  }),
  endpoint({
    id: 'listRoomHolds',
    route: 'GET /clusters/{cluster}/holds',
    summary: "Read the room that is held against Headroom's own placements",
    reply: z.object({ holds: z.array(holdReply) }),
    run: async ({ actor, at }) => ({ holds: (await listHolds(actor, at.cluster)).map(showHold) }),
  }),
  endpoint({
    id: 'holdRoom',
    route: 'POST /clusters/{cluster}/holds',
    needs: 'operate',
    summary: 'Make room for a flavor or a failed request, without creating a VM',
    description:
      'Room that is there is held at once. Otherwise a plan is made, which holds the room once it has been run.',
    body: roomRequestSchema,
    example: { flavor: 'c2.16', project: 'web', minutes: 60 },
    reply: z.object({ hold: holdReply.nullable(), planId: z.string().nullable() }),
    async run({ actor, at, body }) {
      const { hold, planId } = await makeRoomFor(actor, at.cluster, body);
      return { hold: hold && showHold(hold), planId };
    },
  }),
  endpoint({
    id: 'releaseRoom',
    route: 'DELETE /clusters/{cluster}/holds/{hold}',
    needs: 'operate',
    summary: 'End a hold on room',
    run: ({ actor, at }) => releaseRoom(actor, at.cluster, at.hold),
  }),
];
