import { z } from 'zod';
import { amountSchema, labelSchema, metadataSchema } from './fields';

/** Equal PCI devices on one NUMA node of a host, as Nova pools them. */
export const pciPoolSchema = z.strictObject({
  name: labelSchema,
  /** Null for devices that report no node. */
  cell: amountSchema.nullable().default(null),
  total: amountSchema,
  /** `vendor_id`, `product_id` and `dev_type`, and those of `device_spec`, such as `physical_network`. */
  tags: metadataSchema,
});
export type PciPool = z.output<typeof pciPoolSchema>;

/** A child of a host's resource provider in Placement, such as one GPU. */
export const providerSchema = z.strictObject({
  name: labelSchema,
  /** Only for the core map: Nova does not align these with a guest. */
  cell: amountSchema.optional(),
  resources: z.record(labelSchema, amountSchema),
  traits: z.array(labelSchema).default([]),
});
export type Provider = z.output<typeof providerSchema>;

/** The name under which a VM holds some of a provider's resource class. */
export function providerPoolName(provider: string, resourceClass: string): string {
  return `${resourceClass} of ${provider}`;
}

/** How many devices a VM holds of each pool, by the pool's name. */
export const heldDevicesSchema = z.record(z.string(), z.int().positive());
export type HeldDevices = z.output<typeof heldDevicesSchema>;

export const PCI_NUMA_POLICIES = ['required', 'legacy', 'socket', 'preferred'] as const;
export type PciNumaPolicy = (typeof PCI_NUMA_POLICIES)[number];

/** `[pci] alias` */
export const pciAliasSchema = z.strictObject({
  /** A pool must have all the tags of any one of these. */
  specs: z.array(metadataSchema).min(1),
  numaPolicy: z.enum(PCI_NUMA_POLICIES).default('legacy'),
});
export type PciAlias = z.output<typeof pciAliasSchema>;

/** Devices that a VM asks for. Without an alias, they are for an SR-IOV port. */
export const pciRequestSchema = pciAliasSchema.extend({
  alias: labelSchema.optional(),
  count: z.int().positive().default(1),
});
export type PciRequest = z.output<typeof pciRequestSchema>;

/** These are matched in Placement, and no pool has them as tags. */
export const PLACEMENT_TAGS = ['resource_class', 'traits'];

/** Nova gives these out only to a request that names their type. */
const TYPES_ON_REQUEST = ['type-PF', 'vdpa'];

/** `nova/pci/stats.py`, `_filter_pools`, without the NUMA part. */
export function poolServes({ tags }: Pick<PciPool, 'tags'>, { specs }: PciRequest): boolean {
  const type = tags.dev_type ?? '';
  if (TYPES_ON_REQUEST.includes(type) && !specs.some((spec) => spec.dev_type === type))
    return false;
  if (isRemoteManaged(tags) !== specs.some(isRemoteManaged)) return false;
  return specs.some((spec) =>
    Object.entries(spec).every(
      ([tag, value]) =>
        tag === 'remote_managed' ||
        PLACEMENT_TAGS.includes(tag) ||
        tags[tag]?.toLowerCase() === value.toLowerCase(),
    ),
  );
}

function isRemoteManaged({ remote_managed = '' }: Record<string, string>): boolean {
  return remote_managed.toLowerCase() === 'true';
}

export function describePciRequest({ alias, specs }: PciRequest): string {
  return alias ?? `SR-IOV on ${specs[0]?.physical_network ?? 'any network'}`;
}

/** The request of a port with `vnic_type=direct`. */
export function sriovPortOn(physicalNetwork: string): PciRequest {
  return { count: 1, specs: [{ physical_network: physicalNetwork }], numaPolicy: 'legacy' };
}
