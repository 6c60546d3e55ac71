import { z } from 'zod';
import { propertyOf } from '@/lib/model/collections';
import { cpuIdSchema } from '@/lib/model/cpu-set';
import { PCI_NUMA_POLICIES } from '@/lib/model/devices';
import { invalid } from '@/lib/model/errors';
import { amountSchema } from '@/lib/model/fields';

/* Nova's versioned objects, as it writes them into its database (`nova/objects`). */

/**
 * The newest minor version of each that we have read. A later one may mean something else by the
 * same fields. `ImageMetaProps` gains an optional field in most releases, and that is all.
 */
const NEWEST_MINOR = {
  NUMATopology: 2,
  NUMACell: 5,
  NUMAPagesTopology: 2,
  InstanceNUMATopology: 3,
  InstanceNUMACell: 6,
  PciDevicePoolList: 1,
  PciDevicePool: 1,
  InstancePCIRequests: 1,
  InstancePCIRequest: 4,
  RequestSpec: Infinity,
  ImageMetaProps: Infinity,
};
type ObjectName = keyof typeof NEWEST_MINOR;

export function checkVersion(name: ObjectName, version: unknown): void {
  const [, minor] = /^1\.(\d+)$/.exec(String(version)) ?? [];
  if (Number(minor) <= NEWEST_MINOR[name]) return;
  const known = NEWEST_MINOR[name] === Infinity ? '1.x' : `up to 1.${NEWEST_MINOR[name]}`;
  throw invalid(
    `${name} is version ${String(version).slice(0, 20)}, and Headroom reads ${known}. Upgrade Headroom.`,
  );
}

export function isNovaObject(json: unknown, name: ObjectName): boolean {
  return propertyOf(json, 'nova_object.name') === name;
}

function novaObject<Fields extends z.ZodType>(name: ObjectName, fields: Fields) {
  return z.preprocess((json) => {
    if (!isNovaObject(json, name)) throw invalid(`Nova's ${name} was expected here.`);
    checkVersion(name, propertyOf(json, 'nova_object.version'));
    return propertyOf(json, 'nova_object.data');
  }, fields);
}

const cpusSchema = z.array(cpuIdSchema);

const pagesSchema = novaObject(
  'NUMAPagesTopology',
  z.object({
    size_kb: z.int().positive(),
    total: z.int().min(0),
    reserved: z.int().min(0).default(0),
  }),
);

const hostCellSchema = novaObject(
  'NUMACell',
  z.object({
    id: amountSchema,
    /** The shared CPUs. On a host without a dedicated set, `pcpuset` may be the same. */
    cpuset: cpusSchema,
    pcpuset: cpusSchema,
    siblings: z.array(cpusSchema).default([]),
    memory: amountSchema,
    memory_usage: amountSchema.default(0),
    mempages: z.array(pagesSchema).default([]),
    socket: amountSchema.nullish(),
  }),
);

export const hostTopologySchema = novaObject(
  'NUMATopology',
  z.object({ cells: z.array(hostCellSchema).min(1) }),
);
export type HostTopology = z.output<typeof hostTopologySchema>;

const guestCellSchema = novaObject(
  'InstanceNUMACell',
  z.object({
    /** That of the host's cell. */
    id: amountSchema,
    memory: amountSchema,
    /** The host CPU of each pinned vCPU. */
    cpu_pinning_raw: z.record(z.string(), cpuIdSchema).nullish(),
    /** That of an isolated emulator thread. */
    cpuset_reserved: cpusSchema.nullish(),
    pagesize: z.int().nullish(),
  }),
);

export const guestTopologySchema = novaObject(
  'InstanceNUMATopology',
  z.object({ cells: z.array(guestCellSchema) }),
);
export type GuestTopology = z.output<typeof guestTopologySchema>;

/** Nova leaves a tag null where it has no value. */
const tagsSchema = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.null()]))
  .transform((tags) =>
    Object.fromEntries(
      Object.entries(tags).flatMap(([tag, value]) =>
        value === null ? [] : [[tag, String(value)]],
      ),
    ),
  );

const freePoolSchema = novaObject(
  'PciDevicePool',
  z.object({
    vendor_id: z.string(),
    product_id: z.string(),
    numa_node: z.int().nullish(),
    tags: tagsSchema.nullish(),
    count: amountSchema,
  }),
);

export const freePoolsSchema = novaObject(
  'PciDevicePoolList',
  z.object({ objects: z.array(freePoolSchema) }),
);

/** `instance_extra` has these bare, and a request's spec as objects. */
export const recordedRequestSchema = z.object({
  count: z.int().min(0),
  spec: z.array(tagsSchema),
  alias_name: z.string().nullish(),
  numa_policy: z.enum(PCI_NUMA_POLICIES).nullish(),
  request_id: z.string().nullish(),
});
export type RecordedRequest = z.output<typeof recordedRequestSchema>;

export const pciRequestsSchema = novaObject(
  'InstancePCIRequests',
  z.object({ requests: z.array(novaObject('InstancePCIRequest', recordedRequestSchema)) }),
);

/** As Glance has them, where the object has gathered several properties into one list. */
export const imagePropertiesSchema = novaObject(
  'ImageMetaProps',
  z
    .looseObject({
      traits_required: z.array(z.string()).default([]),
      hw_numa_cpus: z.array(cpusSchema).default([]),
      hw_numa_mem: z.array(z.number()).default([]),
    })
    .transform(
      ({ traits_required, hw_numa_cpus, hw_numa_mem, ...plain }): Record<string, unknown> => ({
        ...plain,
        ...Object.fromEntries([
          ...traits_required.map((trait) => [`trait:${trait}`, 'required']),
          ...hw_numa_cpus.map((vcpus, node) => [`hw_numa_cpus.${node}`, vcpus.join()]),
          ...hw_numa_mem.map((memoryMiB, node) => [`hw_numa_mem.${node}`, memoryMiB]),
        ]),
      }),
    ),
);
