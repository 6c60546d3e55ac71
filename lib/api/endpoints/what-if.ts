import { z } from 'zod';
import { changeSchema } from '@/lib/capacity/what-if/change';
import { churnSchema } from '@/lib/capacity/what-if/churn';
import { describeComparison, type Outcome } from '@/lib/capacity/what-if/compare';
import { describeSizing } from '@/lib/capacity/what-if/sizing-words';
import { nameSchema } from '@/lib/model/fields';
import { viewWhatIfTerms } from '@/lib/services/queries/cluster';
import { changeCopy, copyCluster, viewWhatIf } from '@/lib/services/what-if/copies';
import {
  compareCopy,
  countHostsNeeded,
  hostsQuestionSchema,
} from '@/lib/services/what-if/questions';
import { endpoint } from '../endpoint';
import { capacityReply } from '../replies/capacity';
import { integer, names, time } from '../replies/common';

const outcomeReply = z
  .object({
    refused: z.record(z.string(), integer).describe('The starts that found no host, by flavor.'),
    evicted: integer,
    homeless: integer.describe('The VMs that have no host before the first start.'),
    before: capacityReply,
    after: capacityReply,
  })
  .meta({ id: 'ChurnOutcome' });

function showOutcome(outcome: Outcome): z.input<typeof outcomeReply> {
  return { ...outcome, refused: Object.fromEntries(outcome.refused) };
}

const hostsNeededReply = z.object({
  answer: z.string(),
  demand: z.array(z.object({ flavor: z.string(), amount: integer })),
  orders: z
    .array(
      z.object({
        like: z.string(),
        size: z.string(),
        hosts: integer,
        spares: integer,
        price: z.number().optional(),
      }),
    )
    .nullable()
    .describe('With these every VM started. Null if no number will do.'),
  cost: z.number().nullable().describe('With the spares.'),
  reasons: names.describe('Why no number will do.'),
  isInDoubt: z.boolean().describe('Too little is known of some hosts, so fewer may do.'),
});

export const whatIfEndpoints = [
  endpoint({
    id: 'getWhatIf',
    route: 'GET /clusters/{cluster}/what-if',
    summary: "Read a cluster's copies and kinds of host, and what was changed if it is a copy",
    reply: z.object({
      copy: z
        .object({ original: z.string().nullable(), changes: names, createdAt: time })
        .nullable(),
      copies: z.array(z.object({ name: z.string(), changes: names, createdAt: time })),
      kinds: z.array(z.object({ like: z.string(), label: z.string() })),
    }),
    async run({ actor, at }) {
      const { kinds } = await viewWhatIfTerms(actor, at.cluster);
      return {
        ...(await viewWhatIf(actor, at.cluster)),
        kinds: kinds.map(({ value, label }) => ({ like: value, label })),
      };
    },
  }),
  endpoint({
    id: 'copyCluster',
    route: 'POST /clusters/{cluster}/what-if/copies',
    summary: 'Make a simulated copy to try changes on',
    description: 'The copy is a cluster, and is deleted like one.',
    body: z.strictObject({ name: nameSchema }),
    example: { name: 'prod-what-if' },
    reply: z.object({ name: z.string() }),
    status: 201,
    run: async ({ actor, at, body }) => ({ name: await copyCluster(actor, at.cluster, body.name) }),
  }),
  endpoint({
    id: 'changeCopy',
    route: 'POST /clusters/{cluster}/what-if/changes',
    summary: 'Make one change to a copy',
    body: changeSchema,
    example: { kind: 'add-hosts', like: 'cmp-01', count: 2 },
    reply: z.object({ summary: z.string() }),
    run: async ({ actor, at, body }) => ({ summary: await changeCopy(actor, at.cluster, body) }),
  }),
  endpoint({
    id: 'compareCopy',
    route: 'POST /clusters/{cluster}/what-if/comparison',
    needs: 'see-clusters',
    summary: 'Play the same starts and departures on a copy and its original',
    description: 'It changes neither.',
    body: churnSchema,
    example: { starts: 100 },
    reply: z.object({
      answer: z.string(),
      starts: integer,
      original: outcomeReply,
      copy: outcomeReply,
    }),
    async run({ actor, at, body }) {
      const comparison = await compareCopy(actor, at.cluster, body);
      return {
        answer: describeComparison(comparison),
        starts: comparison.starts,
        original: showOutcome(comparison.original),
        copy: showOutcome(comparison.copy),
      };
    },
  }),
  endpoint({
    id: 'countHostsNeeded',
    route: 'POST /clusters/{cluster}/what-if/hosts-needed',
    needs: 'see-clusters',
    summary: 'Say which hosts to buy, for a demand or for the forecast',
    description: 'It changes nothing. With several kinds, a cheaper mix may exist.',
    body: hostsQuestionSchema,
    example: {
      kinds: [{ like: 'cmp-01', price: 9000 }],
      demand: [{ flavor: 'c2.16', amount: 10 }],
      spares: 1,
    },
    reply: hostsNeededReply,
    async run({ actor, at, body }) {
      const { demand, sizing } = await countHostsNeeded(actor, at.cluster, body);
      return { cost: null, reasons: [], ...sizing, demand, answer: describeSizing(sizing) };
    },
  }),
];
