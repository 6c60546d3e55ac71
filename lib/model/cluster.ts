import { z } from 'zod';
import { dateSchema, timeSchema } from './dates';
import { pciAliasSchema } from './devices';
import { ENFORCEABLE_RULES } from './enforcement';
import { amountSchema, labelSchema, metadataSchema, nameSchema, textSchema } from './fields';
import { flavorClassesSchema, useReviewSchema } from './flavor-class';
import { imageSchema } from './image';
import { planningSchema } from './planning';
import { PLATFORMS } from './platforms';

/** Entitlement units per vCPU, by level. `default` serves flavors that name no level. */
export const entitlementLevelsSchema = z
  .record(labelSchema, z.number().min(0.001).max(1000))
  .refine((levels) => Object.hasOwn(levels, 'default'), 'Add a level named "default".');

const simulationSchema = z.strictObject({
  /** How fast a simulated live migration copies memory. */
  copyMiBPerSecond: z.number().min(1).default(8192),
  /** Starts on these hosts and migrations to them fail, for rehearsing failures. */
  failingHosts: z.array(nameSchema).default([]),
  /** Whether to invent usage samples. */
  usage: z.boolean().default(false),
});

export const clusterSettingsSchema = z.strictObject({
  platform: z.enum(PLATFORMS).default('openstack'),
  /** Nova's major version: 26 is Zed. A few rules changed in 28 and 30. */
  novaRelease: z.int().min(21).max(99).default(30),
  /** The oldest release that the cloud's API stood for at the last sync. */
  detectedRelease: z.int().min(1).max(99).optional(),
  /** `default_availability_zone`, where it is not `nova`. */
  defaultZone: labelSchema.optional(),
  /** `[pci] alias`, by name. */
  pciAliases: z.record(labelSchema, pciAliasSchema).optional(),
  /** `disable_fallback_pcpu_query` */
  pinsOnlyOnDedicated: z.boolean().optional(),
  /** `skip_hypervisor_version_check_on_lm` */
  skipsVersionCheck: z.boolean().optional(),
  /** `allow_resize_to_same_host` */
  resizesOnSameHost: z.boolean().optional(),
  /** The cloud's images whose properties bear on placement. */
  images: z.array(imageSchema).optional(),
  /** The properties of the image that Headroom's own VMs boot from. */
  newVmImage: metadataSchema.optional(),
  /** `packing_host_numa_cells_allocation_strategy` */
  cellOrder: z.enum(['spread', 'pack']).default('spread'),
  /** Null switches entitlement off. */
  entitlementLevels: entitlementLevelsSchema.nullable().default(null),
  /** The size of the public IPv4 pool. Null means that addresses are not counted. */
  publicIps: amountSchema.nullable().default(null),
  /** Only openEuler's Nova with Skylark makes high-priority VMs pre-empt low ones. */
  priorityEnforced: z.boolean().default(true),
  /** Nobody has told us the cloud's own scheduler settings. */
  policyAssumed: z.boolean().default(false),
  /** The rules of Headroom's that the last read showed the cloud to enforce. */
  enforced: z.array(z.enum(ENFORCEABLE_RULES)).optional(),
  /** Filters that Nova applies, and for which we have no rule. */
  unmodelledFilters: z.array(labelSchema).default([]),
  flavorClasses: flavorClassesSchema,
  useReview: useReviewSchema.prefault({}),
  planning: planningSchema.prefault({}),
  simulation: simulationSchema.prefault({}),
});
export type ClusterSettings = z.output<typeof clusterSettingsSchema>;

export const POLICY_GOALS = ['none', 'balance', 'defragment', 'consolidate'] as const;

/** The ids and property keys are those that the rules in `lib/scheduler` declare. */
export const policySchema = z.strictObject({
  /** The optional filters that are on. */
  filters: z.array(labelSchema),
  /** The factor of each weigher that is on. */
  weighers: z.record(labelSchema, z.number().min(-1e9).max(1e9)),
  /** `scaled` sums values scaled to 0..1, as Nova does; `ranked` sums ranks, as oVirt does. */
  selector: z.enum(['scaled', 'ranked']).default('scaled'),
  properties: z.record(labelSchema, z.number()).default({}),
  /** What the standing recommendation works towards. */
  goal: z.enum(POLICY_GOALS).default('defragment'),
});
export type Policy = z.output<typeof policySchema>;

export const clusterSchema = z.strictObject({
  name: nameSchema,
  description: textSchema.default(''),
  settings: clusterSettingsSchema.prefault({}),
  /** Null follows Headroom's default policy. */
  policy: policySchema.nullable().default(null),
});
export type Cluster = z.output<typeof clusterSchema>;

export const aggregateSchema = z.strictObject({
  name: nameSchema,
  metadata: metadataSchema.default({}),
  hosts: z.array(nameSchema).default([]),
});
export type Aggregate = z.output<typeof aggregateSchema>;

const limitSchema = amountSchema.nullable().default(null);

/** Null is no limit. */
export const quotaSchema = z.strictObject({
  vms: limitSchema,
  vcpus: limitSchema,
  /** Only under Nova's unified limits, where `vcpus` counts shared ones alone. */
  dedicatedCpus: amountSchema.nullable().optional(),
  memoryMiB: limitSchema,
  entitlementUnits: z.number().min(0).nullable().default(null),
  publicIps: limitSchema,
});
export type Quota = z.output<typeof quotaSchema>;
/** The limits that a person can set. */
export type QuotaKey = Exclude<keyof Quota, 'dedicatedCpus'>;

export const projectSchema = z.strictObject({
  name: nameSchema,
  description: textSchema.default(''),
  quota: quotaSchema.prefault({}),
  /** The flavor classes that it has been granted. */
  classes: z.array(labelSchema).default([]),
  /** The last day on which its VMs may start. */
  endsOn: dateSchema.nullable().default(null),
  /** The cloud's own id, which its tenant isolation names. */
  cloudId: labelSchema.optional(),
});
export type Project = z.output<typeof projectSchema>;

export const GROUP_POLICIES = [
  'anti-affinity',
  'affinity',
  'soft-anti-affinity',
  'soft-affinity',
] as const;

export const groupSchema = z.strictObject({
  name: nameSchema,
  policy: z.enum(GROUP_POLICIES),
  /** For anti-affinity: `max_server_per_host`. */
  maxPerHost: amountSchema.min(1).default(1),
  cloudId: labelSchema.optional(),
});
export type Group = z.output<typeof groupSchema>;

const vmChangeSchema = z.strictObject({
  id: labelSchema,
  vcpus: amountSchema,
  at: timeSchema,
  /** False for a VM that was started, stopped or deleted. */
  migrated: z.boolean(),
});
export type VmChange = z.output<typeof vmChangeSchema>;

/** How a host's running VMs differ from those that its sample measured. */
export const sinceSampleSchema = z.strictObject({
  /** Of the VMs that were measured. */
  measuredVcpus: amountSchema,
  left: z.array(vmChangeSchema),
  arrived: z.array(vmChangeSchema),
});
export type SinceSample = z.output<typeof sinceSampleSchema>;

export const usageSampleSchema = z.strictObject({
  host: nameSchema,
  at: timeSchema.transform((time) => new Date(time).toISOString()),
  cpuPercent: z.number().min(0).max(100),
  memoryUsedMiB: amountSchema,
  simulated: z.boolean().default(false),
  since: sinceSampleSchema.optional(),
});
export type UsageSample = z.output<typeof usageSampleSchema>;
