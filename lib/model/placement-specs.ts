import { addCount, cached } from './collections';
import type { Flavor } from './flavor';
import { readChoice, readFlag, readWholeNumber } from './spec-reader';

export const SMT_TRAIT = 'HW_CPU_HYPERTHREADING';

/** What Placement is asked for in one request group, or in all of them together. */
export interface PlacementSpecs {
  resources: Map<string, number>;
  traits: Map<string, 'required' | 'forbidden'>;
}

/** A suffix, as in `resources1:VGPU`, names a request group, which one provider must serve whole. */
const KEY = /^(resources|trait)([\w-]{0,64}):(.+)$/;

/** By suffix. That of the unnamed group is empty. */
export function readRequestGroups(flavor: Flavor): Map<string, PlacementSpecs> {
  const groups = new Map([['', impliedSpecs(flavor)]]);
  for (const key of Object.keys(flavor.extraSpecs)) {
    const [, kind, suffix = '', name] = KEY.exec(key) ?? [];
    if (!name) continue;
    const { resources, traits } = cached(groups, suffix, noSpecs);
    if (kind === 'resources') {
      resources.set(name, readWholeNumber(flavor, key, 0) ?? 0);
      continue;
    }
    const demand = readChoice(flavor, key, ['required', 'forbidden'] as const);
    if (demand) traits.set(name, demand);
  }
  return groups;
}

export function sumOfGroups(groups: Iterable<PlacementSpecs>): PlacementSpecs {
  const all = noSpecs();
  for (const { resources, traits } of groups) {
    // An explicit zero stays: `resources:DISK_GB=0` switches the flavor's disk off.
    for (const [name, amount] of resources)
      all.resources.set(name, (all.resources.get(name) ?? 0) + amount);
    for (const [name, demand] of traits) all.traits.set(name, demand);
  }
  return all;
}

function noSpecs(): PlacementSpecs {
  return { resources: new Map(), traits: new Map() };
}

export const TPM_VERSION = 'hw:tpm_version';
export const ENCRYPTED_MEMORY = 'hw:mem_encryption';
export const PERSISTENT_MEMORY = 'hw:pmem';
export const ACCELERATOR = 'accel:device_profile';

/** What Nova derives from other extra specs (`nova/scheduler/utils.py` and `request_filter.py`). */
function impliedSpecs(flavor: Flavor): PlacementSpecs {
  const specs = noSpecs();
  for (const trait of impliedTraits(flavor)) specs.traits.set(trait, 'required');
  if (readFlag(flavor, ENCRYPTED_MEMORY)) specs.resources.set('MEM_ENCRYPTION_CONTEXT', 1);
  for (const label of flavor.extraSpecs[PERSISTENT_MEMORY]?.split(',') ?? []) {
    const name = label
      .trim()
      .toUpperCase()
      .replace(/[^0-9A-Z]+/g, '_');
    if (name) addCount(specs.resources, `CUSTOM_PMEM_NAMESPACE_${name}`, 1);
  }
  return specs;
}

export function isTpmModel(trait: string): boolean {
  return trait === 'COMPUTE_SECURITY_TPM_TIS' || trait === 'COMPUTE_SECURITY_TPM_CRB';
}

function impliedTraits(flavor: Flavor): string[] {
  const { extraSpecs } = flavor;
  const tpmVersion = extraSpecs[TPM_VERSION];
  const tpmModel = extraSpecs['hw:tpm_model'] === 'tpm-crb' ? 'CRB' : 'TIS';
  const addressMode = extraSpecs['hw:maxphysaddr_mode'];
  const encryptsDisks = readFlag(flavor, 'hw:ephemeral_encryption');
  const diskFormat = extraSpecs['hw:ephemeral_encryption_format']?.toUpperCase();
  const isSevEs = extraSpecs['hw:mem_encryption_model'] === 'amd-sev-es';
  return [
    tpmVersion && `COMPUTE_SECURITY_TPM_${tpmVersion.replace('.', '_')}`,
    tpmVersion && `COMPUTE_SECURITY_TPM_${tpmModel}`,
    readFlag(flavor, ENCRYPTED_MEMORY) &&
      (isSevEs ? 'HW_CPU_X86_AMD_SEV_ES' : 'HW_CPU_X86_AMD_SEV'),
    extraSpecs['os:secure_boot'] === 'required' && 'COMPUTE_SECURITY_UEFI_SECURE_BOOT',
    readFlag(flavor, 'hw:firmware_stateless') && 'COMPUTE_SECURITY_STATELESS_FIRMWARE',
    addressMode === 'passthrough' && 'COMPUTE_ADDRESS_SPACE_PASSTHROUGH',
    addressMode === 'emulate' && 'COMPUTE_ADDRESS_SPACE_EMULATED',
    readFlag(flavor, 'hw:virtio_packed_ring') && 'COMPUTE_NET_VIRTIO_PACKED',
    encryptsDisks && 'COMPUTE_EPHEMERAL_ENCRYPTION',
    encryptsDisks && diskFormat && `COMPUTE_EPHEMERAL_ENCRYPTION_${diskFormat}`,
    extraSpecs[ACCELERATOR] && 'COMPUTE_ACCELERATORS',
  ].flatMap((trait) => trait || []);
}
