import { cached, canonicalJson } from './collections';
import type { PciRequest } from './devices';
import { attempt } from './errors';
import type { Metadata } from './fields';
import type { Flavor } from './flavor';
import { withImage } from './image';
import { ACCELERATOR, TPM_VERSION } from './placement-specs';
import { type Shape, shapeOf } from './shape';
import type { Vm } from './vm';

/** What a VM asks of a host. `shapeOf` is only for a flavor that no VM has yet. */
export interface Requirements extends Shape {
  /** The flavor as it acts with the VM's image. */
  flavor: Flavor;
  /** Those that the cloud has on record for it. An alias among them needs no looking up. */
  pciRequests: readonly PciRequest[];
  /** Equal for equal requirements. */
  key: string;
}

export type RequirementSources = Pick<Vm, 'flavor' | 'imageProperties' | 'pciRequests'>;

/** By the flavor, then by the other sources as text. */
const known = new WeakMap<Flavor, Map<string, Requirements>>();
const texts = new WeakMap<object, string>();

/** Throws an `invalid` error, naming the extra spec, for a flavor that Nova would refuse to boot. */
export function requirementsOf(vm: RequirementSources): Requirements {
  const ofFlavor = cached(known, vm.flavor, () => new Map());
  return cached(ofFlavor, textOf(vm.imageProperties) + textOf(vm.pciRequests), () => {
    const flavor = effectiveFlavor(vm);
    const { pciRequests = [] } = vm;
    return { ...shapeOf(flavor), flavor, pciRequests, key: canonicalJson([flavor, pciRequests]) };
  });
}

/** Nova moves a guest with a device of Cyborg's neither live nor cold. */
export function hasAccelerator(vm: Vm): boolean {
  return vm.hasAcceleratorPort === true || Boolean(vm.flavor.extraSpecs[ACCELERATOR]);
}

/** Nova evicts by shelving, which it refuses for these. */
export function canBeShelved(vm: Vm): boolean {
  return !vm.hasAcceleratorPort && !requirementsOf(vm).flavor.extraSpecs[TPM_VERSION];
}

function textOf(source: object | undefined): string {
  return source ? cached(texts, source, canonicalJson) : '';
}

/** A VM that exists must load, so an image that could not boot with its flavor is left out. */
function effectiveFlavor({ flavor, imageProperties }: RequirementSources): Flavor {
  if (!imageProperties || flavor.standIn) return flavor;
  const merged = attempt(() => checkImage(flavor, imageProperties));
  return merged.error ? flavor : merged.value;
}

/** Throws where Nova would refuse to boot the flavor from such an image. */
export function checkImage(flavor: Flavor, properties: Metadata): Flavor {
  const merged = withImage(flavor, properties);
  shapeOf(merged);
  return merged;
}
