import { z } from 'zod';
import { amountSchema, nameSchema } from './fields';

export const ALERT_KINDS = [
  'host-down',
  'serious-finding',
  'few-slots',
  'running-out',
  'sync-failing',
  'plan-failed',
  'waiting',
] as const;
export type AlertKind = (typeof ALERT_KINDS)[number];

export const ALERT_LABELS: Record<AlertKind, string> = {
  'host-down': 'Host down',
  'serious-finding': 'Serious finding',
  'few-slots': 'Few slots',
  'running-out': 'Running out',
  'sync-failing': 'Sync failing',
  'plan-failed': 'Plan failed',
  waiting: 'Waits for someone',
};

/** When a cluster raises alerts. */
export const alertRulesSchema = z.strictObject({
  off: z.array(z.enum(ALERT_KINDS)).default([]).describe('The kinds that are not raised.'),
  leastSlots: amountSchema.default(2).describe('A flavor with fewer slots raises an alert.'),
  leastSlotsByFlavor: z
    .record(nameSchema, amountSchema)
    .default({})
    .describe('Other thresholds for some flavors. With 0, one raises none.'),
  forecastDays: z
    .int()
    .min(1)
    .max(365)
    .default(30)
    .describe('What is likely to run out within so many days raises an alert.'),
  failedSyncs: z.int().min(1).max(1000).default(3).describe('So many in a row raise an alert.'),
});
export type AlertRules = z.output<typeof alertRulesSchema>;

/** Something that is the case now. */
export interface Condition {
  /** Tells it from the others of its kind. */
  subject: string;
  title: string;
  text: string;
  /** From the cluster's own address on. */
  path: string;
}

/** The alerts of one kind that have begun or ended together. It is what a webhook gets. */
export const alertMessageSchema = z.object({
  /** The same in each try. */
  id: z.string(),
  event: z.enum(['alert.began', 'alert.ended', 'test']),
  kind: z.enum(ALERT_KINDS).nullable(),
  cluster: z.string().nullable(),
  simulated: z.boolean(),
  /** They have ended because their kind was switched off, and may still be the case. */
  switchedOff: z.boolean().default(false),
  title: z.string(),
  url: z.string(),
  alerts: z.array(
    z.object({
      id: z.string(),
      subject: z.string(),
      title: z.string(),
      text: z.string(),
      url: z.string(),
      beganAt: z.string(),
      endedAt: z.string().nullable(),
    }),
  ),
});
export type AlertMessage = z.output<typeof alertMessageSchema>;
