import { z } from 'zod';

/* The engine's JSON: most numbers and flags are strings, and what is unset or empty is left out. */

const number = z.union([
  z.number(),
  z
    .string()
    .regex(/^-?\d+(\.\d+)?$/)
    .transform(Number),
]);
export const flag = z.union([z.boolean(), z.stringbool()]);
const reference = z.object({ id: z.string() });

/** A list is an object keyed by the singular, as in `{"vm": [...]}`. */
export function listOf<Item extends z.ZodType>(key: string, item: Item) {
  return z.object({ [key]: z.array(item).default([]) }).transform((list) => list[key] ?? []);
}

export function idsOf(key: string) {
  return listOf(key, reference).transform((items) => items.map(({ id }) => id));
}

const propertySchema = z.object({ name: z.string(), value: z.string().default('') });

const topologySchema = z.object({
  sockets: number.default(1),
  cores: number.default(1),
  threads: number.default(1),
});

export function cpuCountOf({ sockets, cores, threads }: z.output<typeof topologySchema>): number {
  return sockets * cores * threads;
}

export const BYTES_PER_MIB = 1024 ** 2;

export const clusterSchema = z.object({
  id: z.string(),
  name: z.string(),
  version: z.object({ major: number, minor: number }).optional(),
  memory_policy: z.object({ over_commit: z.object({ percent: number }).optional() }).optional(),
  threads_as_cores: flag.default(false),
  scheduling_policy: reference.optional(),
  custom_scheduling_policy_properties: listOf('property', propertySchema).default([]),
});
export type EngineCluster = z.output<typeof clusterSchema>;

export const hostSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.string(),
  /** In maintenance, the reason that was given. */
  status_detail: z.string().optional(),
  cluster: reference.optional(),
  cpu: z.object({ topology: topologySchema.optional() }).optional(),
  /** In bytes, as is the next. */
  memory: number.default(0),
  max_scheduling_memory: number.optional(),
  summary: z.object({ total: number.default(0) }).optional(),
});
export type EngineHost = z.output<typeof hostSchema>;

export const numaNodeSchema = z.object({
  index: number,
  /** In MiB. */
  memory: number,
  cpu: z.object({ cores: listOf('core', z.object({ index: number })).default([]) }).optional(),
});

export const cpuUnitSchema = z.object({
  cpu_id: number,
  core_id: number,
  socket_id: number,
  vms: idsOf('vm').default([]),
});
export type CpuUnit = z.output<typeof cpuUnitSchema>;

/** The figures by name, such as `memory.used`. */
export const statisticsSchema = listOf(
  'statistic',
  z.object({
    name: z.string(),
    values: listOf('value', z.object({ datum: number.optional() })).default([]),
  }),
).transform((all) => new Map(all.map(({ name, values }) => [name, values[0]?.datum])));

export const vmSchema = z.object({
  id: z.string(),
  name: z.string(),
  status: z.string(),
  cluster: reference.optional(),
  host: reference.optional(),
  cpu: z.object({
    topology: topologySchema,
    cpu_tune: z.object({ vcpu_pins: listOf('vcpu_pin', z.object({})).default([]) }).optional(),
  }),
  origin: z.string().optional(),
  cpu_pinning_policy: z.string().default('none'),
  /** In bytes. */
  memory: number,
  placement_policy: z
    .object({ affinity: z.string().default('migratable'), hosts: idsOf('host').default([]) })
    .prefault({}),
  high_availability: z.object({ enabled: flag }).optional(),
  custom_properties: listOf('custom_property', propertySchema).default([]),
});
export type EngineVm = z.output<typeof vmSchema>;

export const vmNumaNodeSchema = z.object({
  numa_node_pins: listOf('numa_node_pin', z.object({})).default([]),
});

const ruleSchema = z.object({
  enabled: flag.default(true),
  positive: flag.default(true),
  enforcing: flag.default(true),
});
export type AffinityRule = z.output<typeof ruleSchema>;

export const affinityGroupSchema = z.object({
  id: z.string(),
  name: z.string(),
  priority: number.default(1),
  vms_rule: ruleSchema.optional(),
  hosts_rule: ruleSchema.optional(),
  /** With the next, the old spelling of `vms_rule`. */
  positive: flag.optional(),
  enforcing: flag.default(true),
  /** Older engines give these two only as collections of their own. */
  vms: idsOf('vm').optional(),
  hosts: idsOf('host').optional(),
  vm_labels: idsOf('affinity_label').default([]),
  host_labels: idsOf('affinity_label').default([]),
});

export const labelSchema = z.object({
  id: z.string(),
  name: z.string(),
  has_implicit_affinity_group: flag.optional(),
});

export const jobSchema = z.object({ status: z.string() });

export const eventSchema = z.object({
  code: number,
  severity: z.string(),
  description: z.string().default(''),
  correlation_id: z.string().optional(),
});

const faultSchema = z.object({ reason: z.string().optional(), detail: z.string().optional() });

/** A refused action wraps its fault, and any other error is a bare one. */
export const outcomeSchema = faultSchema
  .extend({ status: z.string().optional(), fault: faultSchema.optional() })
  .catch({});
