import { z } from 'zod';
import { nameOf, pick } from '@/lib/model/collections';
import { addressSchema } from '@/lib/model/connection';
import { invalid } from '@/lib/model/errors';
import { labelSchema, nameSchema, textSchema } from '@/lib/model/fields';
import { nextInWindow, timeZoneSchema, windowSchema } from '@/lib/model/window';
import { listNames } from '@/lib/model/words';
import { zonesOf } from '@/lib/scheduler/filters/zone';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { LONGEST_SEARCH_SECONDS } from '../review/request';
import { hostsInScope } from '../task';
import { type RollingGoal, rollingGoalSchema } from './plan';

const minutesSchema = z
  .int()
  .min(1)
  .max(7 * 24 * 60);

/** What a maintenance run is to do, and when. */
export const runTermsSchema = rollingGoalSchema.extend({
  reason: labelSchema
    .refine(
      (text) => !text.startsWith('Headroom:'),
      'That beginning is kept for the marks of Headroom itself.',
    )
    .describe('The cloud shows it for each host that is disabled.'),
  maxMovesPerProject: z
    .int()
    .min(1)
    .max(1000)
    .nullable()
    .default(null)
    .describe("The most of one project's VMs that move at once."),
  startAt: z.iso.datetime({ offset: true }).nullable().default(null),
  window: windowSchema
    .nullable()
    .default(null)
    .describe('Outside it no VM is moved, and no host handed over.'),
  timeZone: timeZoneSchema.default('UTC'),
  hostMinutes: minutesSchema
    .default(20)
    .describe("How long a host's own work takes, for the estimate."),
  patienceMinutes: minutesSchema
    .default(30)
    .describe('The run pauses when a host is not back this long after its hand-over.'),
  seconds: z
    .number()
    .positive()
    .max(LONGEST_SEARCH_SECONDS)
    .default(5)
    .describe('The time limit of each search.'),
});
export type RunTerms = z.output<typeof runTermsSchema>;

const SHORTEST_SECRET = 16;

export const webhookSchema = z.strictObject({
  url: addressSchema,
  secret: textSchema
    .min(SHORTEST_SECRET, `It needs at least ${SHORTEST_SECRET} characters.`)
    .describe('Each request is signed with it.'),
});

/** The hosts are those that match every one of `hosts`, `aggregate`, `zone` and `trait` that is given. */
export const runRequestSchema = runTermsSchema.extend({
  hosts: z.array(nameSchema).default([]),
  aggregate: nameSchema.optional(),
  zone: labelSchema.optional(),
  trait: labelSchema.optional(),
  webhook: webhookSchema.optional().describe('Without it, a person marks each host as done.'),
});
type Selection = Pick<z.output<typeof runRequestSchema>, 'hosts' | 'aggregate' | 'zone' | 'trait'>;

export function selectHosts(
  state: ClusterState,
  { hosts, aggregate, zone, trait }: Selection,
): string[] {
  if (hosts.length === 0 && !aggregate && !zone && !trait)
    throw invalid('Choose the hosts by name, aggregate, zone or trait.', 'hosts');
  const unknown = hosts.filter((name) => !state.findHost(name));
  if (unknown.length > 0)
    throw invalid(`The cluster has no host named ${listNames(unknown)}.`, 'hosts');
  const named = new Set(hosts);
  const selected = hostsInScope(state, { aggregate, trait })
    .filter(({ name }) => named.size === 0 || named.has(name))
    .filter(({ profile }) => zone === undefined || zonesOf(profile).has(zone));
  if (selected.length === 0) throw invalid('No host matches all of that.', 'hosts');
  return selected.map(nameOf);
}

export function goalOf(terms: RunTerms, hosts: string[]): RollingGoal {
  return {
    ...pick(terms, [
      'maxHostsOut',
      'maxHostsOutPerZone',
      'failureReserve',
      'coldVmIds',
      'stopVmIds',
    ]),
    hosts,
  };
}

/** The first moment from `now` on at which work that takes `seconds` may begin. */
export function earliestStart(terms: RunTerms, now: Date, seconds = 0): Date {
  const start = new Date(Math.max(now.getTime(), terms.startAt ? Date.parse(terms.startAt) : 0));
  const { window, timeZone } = terms;
  return window ? nextInWindow({ ...window, timeZone }, start, seconds) : start;
}
