import { z } from 'zod';
import { timeOfDaySchema } from './dates';
import { amountSchema, nameSchema } from './fields';
import { count, formatNumber } from './words';

const automaticSchema = z.strictObject({
  enabled: z.boolean().default(false),
  /** In UTC. The window may span midnight, and equal times mean all day. */
  from: timeOfDaySchema.default('22:00'),
  until: timeOfDaySchema.default('05:00'),
  /** In the goal's own measure: slots, hosts or points of spread. */
  minGain: z.number().positive().default(1),
  /** How long a VM stays put after a migration, and a host stays on after it was switched on. */
  coolDownMinutes: amountSchema.default(24 * 60),
});
export type AutomaticMode = z.output<typeof automaticSchema>;

/** How a cluster's standing recommendation is made, and how its plans are carried out. */
export const planningSchema = z.strictObject({
  maxMigrations: z.int().min(1).max(10_000).default(20),
  /** What to defragment for. Null picks a flavor that has run out, or soon will. */
  flavor: nameSchema.nullable().default(null),
  /** What consolidating must leave room for. */
  reserve: z
    .strictObject({ flavor: nameSchema, count: z.int().min(1).max(10_000) })
    .nullable()
    .default(null),
  /** Migrations at once. A migration counts on both of its hosts. */
  perHost: z.int().min(1).max(100).default(1),
  perCluster: z.int().min(1).max(1000).default(4),
  /** What an empty host draws, unless it has a figure of its own. */
  idleWatts: amountSchema.default(150),
  /** Consent that every VM may leave its presumed zone. */
  mayLeaveZones: z.boolean().default(false),
  /** Consent that a migration between libvirt hosts copies any VM's local disks. */
  mayCopyDisks: z.boolean().optional(),
  automatic: automaticSchema.prefault({}),
});
export type Planning = z.output<typeof planningSchema>;

/** What may be entered. The schema takes more, since a snapshot or an earlier save may hold more. */
export const AUTOMATIC_RANGES = {
  minGain: { min: 0.1, max: 10_000 },
  coolDownMinutes: { min: 0, max: 30 * 24 * 60 },
};

export function coolDownMs({ coolDownMinutes }: AutomaticMode): number {
  return 60_000 * Math.min(coolDownMinutes, AUTOMATIC_RANGES.coolDownMinutes.max);
}

/** Each setting by its name. */
export function describePlanning(goal: string, planning: Planning): Record<string, string> {
  const { reserve, automatic } = planning;
  return {
    'automatic mode': automatic.enabled ? 'on' : 'off',
    window: `${automatic.from}–${automatic.until} UTC`,
    'least gain': formatNumber(automatic.minGain),
    'cool-down': count(automatic.coolDownMinutes, 'minute'),
    goal,
    'most moves': formatNumber(planning.maxMigrations),
    'flavor to defragment for': planning.flavor ?? 'one that is running out',
    reserve: reserve ? `${formatNumber(reserve.count)} of ${reserve.flavor}` : 'the default',
    'draw of an empty host': `${formatNumber(planning.idleWatts)} W`,
    'steps at once on a host': formatNumber(planning.perHost),
    'steps at once in the cluster': formatNumber(planning.perCluster),
    'consent to leave zones': planning.mayLeaveZones ? 'on' : 'off',
    'consent to copy disks': planning.mayCopyDisks ? 'on' : 'off',
  };
}
