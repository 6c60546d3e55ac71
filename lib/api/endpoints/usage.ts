import { z } from 'zod';
import { conflict, invalid } from '@/lib/model/errors';
import { labelSchema, proseSchema, textSchema } from '@/lib/model/fields';
import { defaultQueries, prometheusSettingsSchema } from '@/lib/model/usage';
import type { Actor } from '@/lib/model/user';
import { getCluster } from '@/lib/services/queries/cluster';
import { viewForecast } from '@/lib/services/usage/forecast';
import { SAVINGS_DAYS, viewSavings } from '@/lib/services/usage/savings';
import { removeUsageSource, saveUsageSource, viewUsageSource } from '@/lib/services/usage/source';
import { RECENT_DAYS, viewRecentUsage, viewUsageHistory } from '@/lib/services/usage/view';
import { endpoint } from '../endpoint';
import { pageOf, pageQuery, pickPage } from '../paging';
import { integer, time } from '../replies/common';
import { forecastReply, showForecast } from '../replies/forecast';

const measures = {
  cpuPercent: z.number().describe("The mean, of a host's CPUs or a VM's vCPUs."),
  peakCpuPercent: z.number(),
  peakMemoryMiB: z.number().nullable(),
  simulated: z.boolean(),
};

const queries = z.object({ cpu: z.string(), memory: z.string(), label: z.string() });

const sourceReply = z
  .object({
    url: z.string(),
    username: z.string().nullable(),
    hasSecret: z.boolean(),
    host: queries,
    vm: queries,
    fetchedAt: time.nullable(),
    error: z.string().nullable().describe('Why the last fetch failed.'),
  })
  .meta({ id: 'UsageSource' });

const queriesBody = prometheusSettingsSchema.shape.host
  .extend({
    cpu: proseSchema,
    memory: proseSchema,
    label: prometheusSettingsSchema.shape.host.shape.label.max(200),
  })
  .optional()
  .describe("Left out, they are the platform's usual ones.");

const sourceBody = prometheusSettingsSchema.extend({
  url: textSchema.pipe(prometheusSettingsSchema.shape.url).meta({ format: 'uri' }),
  secret: proseSchema
    .optional()
    .describe('A token, or with `username` a password. Left out, the stored one is kept.'),
  removeSecret: z.boolean().default(false),
  host: queriesBody,
  vm: queriesBody,
});

async function showSource(actor: Actor, cluster: string) {
  const source = await viewUsageSource(actor, cluster);
  if (!source) throw conflict(`${cluster} fetches no usage.`);
  return { ...source, ...source.settings };
}

export const usageEndpoints = [
  endpoint({
    id: 'listUsage',
    route: 'GET /clusters/{cluster}/usage',
    summary: `Read what each host or VM has used in the last ${RECENT_DAYS} days`,
    query: pageQuery.extend({ of: z.enum(['host', 'vm']).default('host') }),
    reply: pageOf(
      z.object({
        key: z.string().describe("The host's name, or the VM's id."),
        days: integer.describe('How many days have samples.'),
        ...measures,
      }),
    ),
    async run({ actor, at, query }) {
      const uses = await viewRecentUsage(actor, at.cluster, query.of);
      return pickPage(
        query,
        Array.from(uses, ([key, use]) => ({ key, ...use })),
        ({ key }) => key,
      );
    },
  }),
  endpoint({
    id: 'getUsageHistory',
    route: 'GET /clusters/{cluster}/usage/history',
    summary: 'Read the usage of the cluster, a host or a VM over time',
    query: z.strictObject({
      host: labelSchema.optional(),
      vm: labelSchema.optional().describe('Its id.'),
      by: z
        .enum(['day', 'hour'])
        .default('day')
        .describe('Hours are kept for two days, and not for VMs.'),
    }),
    reply: z.object({ points: z.array(z.object({ at: time, ...measures })) }),
    async run({ actor, at, query: { host, vm, by: period } }) {
      if (host && vm) throw invalid('vm: Name a host or a VM, not both.', 'vm');
      const subject = (host && 'host') || (vm && 'vm') || 'cluster';
      const series = { subject, key: host ?? vm ?? '', period } as const;
      return { points: await viewUsageHistory(actor, at.cluster, series) };
    },
  }),
  endpoint({
    id: 'getUsageSource',
    route: 'GET /clusters/{cluster}/usage/source',
    summary: 'Read the Prometheus that usage is fetched from',
    reply: sourceReply,
    run: ({ actor, at }) => showSource(actor, at.cluster),
  }),
  endpoint({
    id: 'replaceUsageSource',
    route: 'PUT /clusters/{cluster}/usage/source',
    summary: 'Fetch usage from a Prometheus',
    description: 'The first fetch is made at once, and `error` says how it went.',
    body: sourceBody,
    example: { url: 'https://prometheus.example.org' },
    reply: sourceReply,
    async run({ actor, at, body }) {
      const { settings } = await getCluster(actor, at.cluster);
      await saveUsageSource(actor, at.cluster, { ...defaultQueries(settings.platform), ...body });
      return showSource(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'deleteUsageSource',
    route: 'DELETE /clusters/{cluster}/usage/source',
    summary: 'Stop fetching usage',
    description: 'The history stays.',
    run: ({ actor, at }) => removeUsageSource(actor, at.cluster),
  }),
  endpoint({
    id: 'getForecast',
    route: 'GET /clusters/{cluster}/forecast',
    summary: 'Read when each pool of the cluster, its aggregates and its flavors runs out',
    reply: forecastReply,
    run: async ({ actor, at }) => showForecast(await viewForecast(actor, at.cluster)),
  }),
  endpoint({
    id: 'getSavings',
    route: 'GET /clusters/{cluster}/savings',
    summary: `Read what consolidating has saved in the last ${SAVINGS_DAYS} days`,
    reply: z.object({
      plans: integer,
      migrations: integer,
      standbyHosts: integer,
      standbyHostHours: integer,
      kilowattHours: z.number().describe('By the stated idle draw of the hosts that were off.'),
    }),
    run: ({ actor, at }) => viewSavings(actor, at.cluster),
  }),
];
