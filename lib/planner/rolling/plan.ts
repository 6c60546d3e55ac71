import { z } from 'zod';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import type { Action, Blocker, Plan, PlanOptions } from '../plan';

const limitSchema = z.int().min(1).max(10_000);

/** Each of these hosts is to be empty once, in the fewest waves and then the fewest moves. */
export const rollingGoalSchema = z.strictObject({
  hosts: z.array(nameSchema),
  maxHostsOut: limitSchema.default(1).describe('The most hosts in a wave.'),
  maxHostsOutPerZone: limitSchema.nullable().default(null),
  failureReserve: z
    .boolean()
    .default(true)
    .describe('While a wave is out, the other hosts keep room for the failure of any one of them.'),
  coldVmIds: z.array(labelSchema).default([]).describe('The VMs that may move cold.'),
  stopVmIds: z
    .array(labelSchema)
    .default([])
    .describe('The VMs that stay on their host, stopped for its turn.'),
});
export type RollingGoal = z.output<typeof rollingGoalSchema>;

/** How far a run has come, for planning the rest of it. */
export interface RollingProgress {
  /** The hosts that have had their turn. */
  done?: string[];
  /** From an earlier plan, so that what the run has used up of the reserve is not excused. */
  uncoveredVmIds?: string[];
  /** A wave that has begun. Only it is planned. */
  wave?: string[];
}

export type RollingOptions = PlanOptions & RollingProgress;

export interface Wave {
  hosts: string[];
  /** In order. None goes to a host of the wave. */
  steps: Action[];
  /** The running VMs that are off while the wave is out. */
  stopVmIds: string[];
}

export interface RollingBlocker extends Blocker {
  /** A host that would take it cold, if there is one. */
  coldHost?: string;
  /** Why that host does not take it live, where the host is the cause. */
  whyNotLive?: string;
}

/** A chosen host that is in no wave. */
export interface LeftOut {
  host: string;
  /**
   * - `blocked`: it has the VMs in `blockers`.
   * - `reserve`: with it out, no room was found for the failure of another host.
   * - `room`: each of its VMs has a host, but no way was found to place them all.
   * - `out`: it is down or has no power.
   */
  why: 'blocked' | 'reserve' | 'room' | 'out';
}

/** Plain data, stored as it is. */
export interface RollingPlan {
  /** `optimal` has the fewest waves and moves each VM once. With `none-found`, some host is left out. */
  verdict: Exclude<Plan['verdict'], 'impossible'>;
  waves: Wave[];
  /** The number of waves. */
  value: number;
  /** The limits allow no fewer waves for the hosts that are in one. */
  bound: number;
  leftOut: LeftOut[];
  blockers: RollingBlocker[];
  /** The VMs of hosts whose failure could not be absorbed before, and that the reserve leaves out. */
  uncoveredVmIds: string[];
}
