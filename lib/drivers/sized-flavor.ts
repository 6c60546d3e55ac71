import { createHash } from 'node:crypto';
import { canonicalJson } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import { type Flavor, flavorSchema } from '@/lib/model/flavor';

/**
 * Where there are no flavors, each size makes one, such as `2cpu-4gib-dedicated`. Further specs add
 * a checksum. Undefined for a size that no flavor can have.
 */
export function flavorOfSize(
  vcpus: number,
  memoryMiB: number,
  extraSpecs: Metadata,
): Flavor | undefined {
  const { 'hw:cpu_policy': policy, ...others } = extraSpecs;
  const size = memoryMiB % 1024 === 0 ? `${memoryMiB / 1024}gib` : `${memoryMiB}mib`;
  const checksum =
    Object.keys(others).length > 0 &&
    createHash('sha256').update(canonicalJson(others)).digest('hex').slice(0, 6);
  const name = [`${vcpus}cpu`, size, policy, checksum].filter(Boolean).join('-');
  return flavorSchema.safeParse({ name, vcpus, memoryMiB, extraSpecs }).data;
}
