import { z } from 'zod';
import { ALERT_KINDS, alertRulesSchema } from '@/lib/model/alert';
import { nameOf } from '@/lib/model/collections';
import type { Actor } from '@/lib/model/user';
import {
  addDestination,
  deleteDestination,
  listDeliveries,
  listDestinations,
  newDestinationSchema,
  testDestination,
} from '@/lib/services/alerts/destinations';
import { saveAlertRules, viewAlertRules } from '@/lib/services/alerts/rules';
import { listAlerts } from '@/lib/services/alerts/view';
import { getCluster } from '@/lib/services/queries/cluster';
import { endpoint } from '../endpoint';
import { BY_NUMBER, pageOf, pageQuery, pickPage, readPage } from '../paging';
import { applyPatch, PATCH_RULE, patchOf, requireUnchanged } from '../patch';
import { integer, revision, time } from '../replies/common';

const alertReply = z
  .object({
    id: z.string(),
    cluster: z.string(),
    kind: z.enum(ALERT_KINDS),
    subject: z.string().describe('What it is about, such as the name of a host.'),
    title: z.string(),
    text: z.string(),
    beganAt: time,
    endedAt: time.nullable(),
  })
  .meta({ id: 'Alert' });

const rulesReply = z
  .object({
    off: z.array(z.enum(ALERT_KINDS)),
    leastSlots: integer,
    leastSlotsByFlavor: z.record(z.string(), integer),
    forecastDays: integer,
    failedSyncs: integer,
    revision,
  })
  .meta({ id: 'AlertRules' });

async function showRules(actor: Actor, cluster: string) {
  const view = await getCluster(actor, cluster);
  return { ...(await viewAlertRules(actor, cluster)), revision: view.revision };
}

const webhookReply = z
  .object({
    id: z.string(),
    name: z.string(),
    kind: z.enum(['webhook', 'mail']),
    shownAddress: z.string().describe("A mail address, or only the origin of a webhook's."),
    pending: integer.describe('How many messages have yet to arrive.'),
    error: z.string().nullable().describe('Why the last try failed.'),
  })
  .meta({ id: 'Webhook' });

const deliveryReply = z.object({
  id: integer,
  to: z.string(),
  title: z.string(),
  state: z.enum(['pending', 'delivered', 'failed']),
  tries: integer,
  error: z.string().nullable(),
  createdAt: time,
  triedAt: time.nullable(),
});

export const alertEndpoints = [
  endpoint({
    id: 'listAlerts',
    route: 'GET /alerts',
    summary: 'List the open alerts, or the last 500 that have ended',
    query: pageQuery.extend({ state: z.enum(['open', 'ended']).default('open') }),
    reply: pageOf(alertReply),
    run: async ({ actor, query }) =>
      pickPage(
        query,
        await listAlerts(actor, query.state),
        ({ beganAt, id }) => beganAt.toISOString() + id,
        'descending',
      ),
  }),
  endpoint({
    id: 'getAlertRules',
    route: 'GET /clusters/{cluster}/alert-rules',
    summary: 'Read when a cluster raises alerts',
    reply: rulesReply,
    run: ({ actor, at }) => showRules(actor, at.cluster),
  }),
  endpoint({
    id: 'updateAlertRules',
    route: 'PATCH /clusters/{cluster}/alert-rules',
    summary: 'Change when a cluster raises alerts',
    description: PATCH_RULE,
    body: patchOf(alertRulesSchema),
    example: { leastSlots: 5, forecastDays: 60 },
    reply: rulesReply,
    async run({ actor, at, body }) {
      const { settingsRevision } = await getCluster(actor, at.cluster);
      requireUnchanged(settingsRevision, body);
      const rules = applyPatch(alertRulesSchema, await viewAlertRules(actor, at.cluster), body);
      await saveAlertRules(actor, at.cluster, rules, settingsRevision);
      return showRules(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'listWebhooks',
    route: 'GET /webhooks',
    needs: 'administer',
    summary: 'List the webhooks and mail addresses that get alerts',
    query: pageQuery,
    reply: pageOf(webhookReply),
    run: async ({ actor, query }) => pickPage(query, await listDestinations(actor), nameOf),
  }),
  endpoint({
    id: 'createWebhook',
    route: 'POST /webhooks',
    needs: 'administer',
    summary: 'Send alerts to a webhook or a mail address',
    body: newDestinationSchema,
    example: { address: 'https://chat.example.org/hooks/TOKEN' },
    reply: z.object({
      id: z.string(),
      secret: z
        .string()
        .nullable()
        .describe('It signs each request, and is shown only now. Null for mail.'),
    }),
    status: 201,
    givesSecret: true,
    run: ({ actor, body }) => addDestination(actor, body),
  }),
  endpoint({
    id: 'deleteWebhook',
    route: 'DELETE /webhooks/{webhook}',
    needs: 'administer',
    summary: 'Send no more alerts there',
    run: ({ actor, at }) => deleteDestination(actor, at.webhook),
  }),
  endpoint({
    id: 'testWebhook',
    route: 'POST /webhooks/{webhook}/test',
    needs: 'administer',
    summary: 'Send a test, once',
    reply: z.object({ delivered: z.boolean(), error: z.string().nullable() }),
    async run({ actor, at }) {
      const error = await testDestination(actor, at.webhook);
      return { delivered: error === null, error };
    },
  }),
  endpoint({
    id: 'listDeliveries',
    route: 'GET /deliveries',
    needs: 'administer',
    summary: 'Read the delivery log of alerts, newest first',
    query: pageQuery,
    reply: pageOf(deliveryReply),
    run: ({ actor, query }) =>
      readPage(query, BY_NUMBER, (stretch) => listDeliveries(actor, stretch)),
  }),
];
