import { addCount } from './collections';
import type { Flavor } from './flavor';
import { readChoice, readWholeNumber } from './spec-reader';

export const SMT_TRAIT = 'HW_CPU_HYPERTHREADING';

/** What a flavor asks of Placement in so many words, through `resources:` and `trait:` specs. */
export interface PlacementSpecs {
  resources: Map<string, number>;
  traits: Map<string, 'required' | 'forbidden'>;
}

// A suffix, as in `resources1:VGPU`, names a request group. A host is one provider here, so
// the groups add up.
const KEY = /^(resources|trait)[\w-]{0,64}:(.+)$/;

export function readPlacementSpecs(flavor: Flavor): PlacementSpecs {
  const specs: PlacementSpecs = { resources: new Map(), traits: new Map() };
  for (const key of Object.keys(flavor.extraSpecs)) {
    const [, kind, name] = KEY.exec(key) ?? [];
    if (!name) continue;
    if (kind === 'trait') {
      const demand = readChoice(flavor, key, ['required', 'forbidden'] as const);
      if (demand) specs.traits.set(name, demand);
      continue;
    }
    const amount = readWholeNumber(flavor, key, 0) ?? 0;
    // An explicit zero matters: `resources:DISK_GB=0` switches the flavor's disk off.
    if (amount > 0) addCount(specs.resources, name, amount);
    else if (!specs.resources.has(name)) specs.resources.set(name, 0);
  }
  return specs;
}
