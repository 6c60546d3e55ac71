import { z } from 'zod';
import { scoreSchema } from '@/lib/capacity/score';
import {
  aggregateSchema,
  clusterSchema,
  groupSchema,
  projectSchema,
  usageSampleSchema,
} from '@/lib/model/cluster';
import { flavorSchema, vmFlavorSchema } from '@/lib/model/flavor';
import { hostSchema } from '@/lib/model/host';
import type { Snapshot } from '@/lib/model/snapshot';
import { claimSchema, placementSchema, VM_STATES, vmOptionsSchema } from '@/lib/model/vm';
import type { Blocker, Plan, PlanProgress, Step, StepReason } from '@/lib/planner/plan';
import { type PlanRequest, planRequestSchema } from '@/lib/planner/review/request';
import type { Review } from '@/lib/planner/review/review';
import { type Ending, HOST_FATES } from '@/lib/planner/run/ending';
import type { StandbyTry } from '@/lib/planner/run/run';

/*
 * The JSON columns of a plan. Each schema has what its type requires, so a new required field does
 * not compile until stored plans have a value for it. What only explains a plan passes as it is.
 */

const names = z.array(z.string());

export const requestSchema: z.ZodType<PlanRequest> = planRequestSchema.extend({
  cloudChoosesCells: z.boolean().default(false),
});

export const progressSchema: z.ZodType<PlanProgress> = z.object({
  value: z.number().nullable(),
  bound: z.number().nullable(),
});

export const actionSchema = z.object({
  kind: z.enum(['migrate', 'start', 'evacuate', 'repin']),
  vmId: z.string(),
  from: placementSchema.nullable(),
  to: placementSchema,
  cold: z.literal(true).optional(),
  withGroup: z.literal(true).optional(),
});

const stepSchema: z.ZodType<Step> = actionSchema.extend({
  reason: z.object({ kind: z.string() }) as z.ZodType<StepReason>,
  waitsFor: z.array(z.int().min(0)),
});

const blockerSchema = z.object({ vmId: z.string(), host: z.string(), why: z.string() });

export const resultSchema: z.ZodType<Plan> = z.object({
  verdict: z.enum(['optimal', 'feasible', 'impossible', 'none-found']),
  steps: z.array(stepSchema),
  value: z.number(),
  bound: z.number().nullable(),
  blockers: z.array(blockerSchema as z.ZodType<Blocker>),
  unavailableHosts: names,
  emptyHosts: names.optional(),
});

const figuresSchema = z.object({
  after: scoreSchema,
  slots: z.array(z.object({ flavor: z.string(), before: z.number(), after: z.number() })),
});

export const reviewSchema: z.ZodType<Review> = figuresSchema.extend({
  before: scoreSchema,
  copiedMiB: z.number(),
  wattsSaved: z.number(),
  overloadedStep: z.number().optional(),
  unmodelled: z.array(z.string()).optional(),
  vms: z.record(z.string(), z.object({ name: z.string(), vcpus: z.int(), memoryMiB: z.int() })),
});

export const standbyTriesSchema: z.ZodType<StandbyTry[]> = z.array(
  z.object({ host: z.string(), error: z.string().nullable() }),
);

export const endingSchema: z.ZodType<Ending> = z.object({
  measuredAt: z.string(),
  outcome: z.enum(['reached', 'in-part', 'not-reached', 'unknown']),
  value: z.number().nullable(),
  vms: z.array(z.object({ id: z.string(), name: z.string(), host: z.string().nullable() })),
  hosts: z.array(z.object({ name: z.string(), fate: z.enum(HOST_FATES) })),
  wattsSaved: z.number(),
  obstacles: z.array(
    z.object({ index: z.int(), kind: z.enum(['impossible', 'needless']), why: z.string() }),
  ),
  figures: figuresSchema.nullable(),
});

const vmSchema = vmOptionsSchema.extend({
  id: z.string(),
  flavor: vmFlavorSchema,
  state: z.enum(VM_STATES),
  placement: placementSchema.nullable(),
  claim: claimSchema.nullable(),
});

export const sceneSchema: z.ZodType<Snapshot> = z.object({
  cluster: clusterSchema,
  hosts: z.array(hostSchema),
  aggregates: z.array(aggregateSchema),
  flavors: z.array(flavorSchema),
  projects: z.array(projectSchema),
  groups: z.array(groupSchema),
  vms: z.array(vmSchema),
  usage: z.array(usageSampleSchema),
});
