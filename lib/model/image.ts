import { z } from 'zod';
import { labelSchema, type Metadata, metadataSchema } from './fields';
import type { Flavor } from './flavor';
import { specError } from './spec-reader';

/** Of an image's properties, only those that bear on where a VM may run are kept. */
export const imageSchema = z.strictObject({
  id: labelSchema,
  name: labelSchema,
  properties: metadataSchema,
});
export type Image = z.output<typeof imageSchema>;

/** Given both values, the one that counts, or null where Nova refuses the pair. */
type Precedence = (flavor: string | undefined, image: string) => string | null;

const onlyOne: Precedence = (flavor, image) => (flavor ? null : image);
const mustAgree: Precedence = (flavor, image) => (!flavor || flavor === image ? image : null);
const flavorWins: Precedence = (flavor, image) => flavor ?? image;
const imageWins: Precedence = (_flavor, image) => image;

const STRICTNESS = ['shared', 'mixed', 'dedicated'];

/** The properties that stand for an extra spec. The rules are those of `nova/virt/hardware.py`. */
const PRECEDENCE: Record<string, Precedence> = {
  hw_cpu_policy(flavor, image) {
    if (!flavor) return image;
    return STRICTNESS.indexOf(image) > STRICTNESS.indexOf(flavor) ? null : flavor;
  },
  hw_cpu_thread_policy: (flavor, image) =>
    flavor === 'prefer' ? flavor : mustAgree(flavor, image),
  hw_cpu_realtime_mask: imageWins,
  hw_numa_nodes: onlyOne,
  hw_numa_cpus: onlyOne,
  hw_numa_mem: onlyOne,
  hw_mem_page_size: (flavor, image) => (flavor === 'large' || flavor === 'any' ? image : null),
  hw_pci_numa_affinity_policy: mustAgree,
  hw_tpm_version: mustAgree,
  hw_tpm_model: mustAgree,
  hw_mem_encryption: flavorWins,
  hw_mem_encryption_model: mustAgree,
  hw_maxphysaddr_mode: flavorWins,
  hw_virtio_packed_ring: flavorWins,
  hw_ephemeral_encryption: flavorWins,
  hw_ephemeral_encryption_format: mustAgree,
  hw_firmware_stateless: imageWins,
  os_secure_boot: mustAgree,
};

/** `nova/scheduler/request_filter.py`, `transform_image_metadata` */
export const DEVICE_MODEL_TRAITS: Record<string, string> = {
  hw_cdrom_bus: 'COMPUTE_STORAGE_BUS',
  hw_disk_bus: 'COMPUTE_STORAGE_BUS',
  hw_video_model: 'COMPUTE_GRAPHICS_MODEL',
  hw_vif_model: 'COMPUTE_NET_VIF_MODEL',
  hw_architecture: 'HW_ARCH',
  hw_emulation_architecture: 'COMPUTE_ARCH',
  hw_viommu_model: 'COMPUTE_VIOMMU',
};

export const DISK_FORMAT = 'disk_format';
export const TRAIT_PREFIX = 'trait:';

/** Some have a node's number after a dot, as `hw_numa_cpus.0` has. */
const IMAGE_PROPERTIES = [
  ...Object.keys(PRECEDENCE),
  ...Object.keys(DEVICE_MODEL_TRAITS),
  DISK_FORMAT,
];

function stemOf(property: string): string {
  return property.replace(/\.\d+$/, '');
}

export function placementProperties(all: Record<string, unknown>): Metadata {
  const kept = Object.entries(all).filter(([property, value]) =>
    property.startsWith(TRAIT_PREFIX)
      ? value === 'required'
      : IMAGE_PROPERTIES.includes(stemOf(property)) && value !== null && value !== '',
  );
  return Object.fromEntries(kept.map(([property, value]) => [property, String(value)]));
}

/** Whether they ask for more than a disk format and device models, as most images do not. */
export function isDemanding(properties: Metadata): boolean {
  return Object.keys(properties).some(
    (name) => name !== DISK_FORMAT && !(name in DEVICE_MODEL_TRAITS),
  );
}

/** The flavor with its image's properties as extra specs. Throws for a pair that Nova refuses. */
export function withImage(flavor: Flavor, properties: Metadata): Flavor {
  const added: Metadata = {};
  for (const [property, value] of Object.entries(placementProperties(properties))) {
    const isTrait = property.startsWith(TRAIT_PREFIX);
    const precedence = isTrait ? mustAgree : PRECEDENCE[stemOf(property)];
    if (!precedence) continue;
    const spec = isTrait ? property : property.replace('_', ':');
    const own = flavor.extraSpecs[spec] || undefined;
    const effective = precedence(own, value);
    if (effective === null) {
      const has = own ? `has ${own}` : 'lacks this';
      throw specError(
        spec,
        `Nova refuses an image with ${property}=${value} where the flavor ${has}.`,
      );
    }
    if (effective !== own) added[spec] = effective;
  }
  if (Object.keys(added).length === 0) return flavor;
  return { ...flavor, extraSpecs: { ...flavor.extraSpecs, ...added } };
}
