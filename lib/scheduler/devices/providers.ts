import { sum } from '@/lib/model/collections';
import { type HeldDevices, providerPoolName } from '@/lib/model/devices';
import { isOwnName } from '@/lib/model/enforcement';
import { type Host, traitsOf } from '@/lib/model/host';
import { isTpmModel, type PlacementSpecs } from '@/lib/model/placement-specs';
import type { Shape } from '@/lib/model/shape';
import type { FreeDevices } from './pci';

/** What one provider has of one resource class. */
export interface ProviderPool {
  name: string;
  provider: string;
  resourceClass: string;
  total: number;
  cell: number | null;
  traits: readonly string[];
}

/** Empty for a host that is one provider. Otherwise what its children leave is a pool of its own. */
export function providerPoolsOf(host: Host): ProviderPool[] {
  const { providers = [] } = host;
  if (providers.length === 0) return [];
  const own = Object.entries(host.resources).map(
    ([name, total]) =>
      [name, total - sum(providers, ({ resources }) => resources[name] ?? 0)] as const,
  );
  const root = {
    name: host.name,
    resources: Object.fromEntries(own),
    traits: traitsOf(host),
    cell: undefined,
  };
  return [...providers, root].flatMap(({ name: provider, resources, traits, cell = null }) =>
    Object.entries(resources)
      .filter(([resourceClass, total]) => total > 0 && !isOwnName(resourceClass))
      .map(([resourceClass, total]) => {
        const name = providerPoolName(provider, resourceClass);
        return { name, provider, resourceClass, total, cell, traits };
      }),
  );
}

/** One amount, which a single provider must give. */
export interface ProviderDemand {
  resourceClass: string;
  amount: number;
  /** That of its request group. */
  suffix: string;
  traits: PlacementSpecs['traits'];
}

export function providerDemandsOf({ groups }: Shape): ProviderDemand[] {
  return [...groups].flatMap(([suffix, { resources, traits }]) =>
    Array.from(resources, ([resourceClass, amount]) => ({ resourceClass, amount, suffix, traits })),
  );
}

/** In the unnamed group a required trait may come from any provider that gives something. */
export function poolSuits(
  pool: ProviderPool,
  { resourceClass, suffix, traits }: ProviderDemand,
): boolean {
  if (pool.resourceClass !== resourceClass) return false;
  for (const [trait, demand] of traits) {
    const isPresent = pool.traits.includes(trait);
    if (demand === 'forbidden' ? isPresent : suffix !== '' && !isPresent) return false;
  }
  return true;
}

export interface ProviderTree {
  pools: readonly ProviderPool[];
  /** The host itself gives the memory, and so always lends these. */
  rootTraits: ReadonlySet<string>;
}

/** One of Placement's allocation candidates on a host, or null if there is none. */
export function takeFromProviders(
  { pools, rootTraits }: ProviderTree,
  free: FreeDevices,
  shape: Shape,
): HeldDevices | null {
  const demands = providerDemandsOf(shape);
  const chosen: { demand: ProviderDemand; pool: ProviderPool }[] = [];

  function fits(demand: ProviderDemand, pool: ProviderPool): boolean {
    const taken = sum(chosen, (each) => (each.pool === pool ? each.demand.amount : 0));
    if (!poolSuits(pool, demand) || (free.get(pool.name) ?? 0) < taken + demand.amount)
      return false;
    return chosen.every((other) => {
      if (demand.suffix === '' || other.demand.suffix === '') return true;
      const isSameProvider = other.pool.provider === pool.provider;
      if (other.demand.suffix === demand.suffix) return isSameProvider;
      return !(shape.isolatesGroups && isSameProvider);
    });
  }

  function lendsEveryTrait(): boolean {
    const lenders = chosen.filter(({ demand }) => demand.suffix === '');
    // Whether a model of TPM counts depends on the release, which the traits filter knows.
    const traits = [...(shape.groups.get('')?.traits ?? [])].filter(([name]) => !isTpmModel(name));
    return traits.every(([trait, demand]) =>
      demand === 'forbidden'
        ? !rootTraits.has(trait)
        : rootTraits.has(trait) || lenders.some(({ pool }) => pool.traits.includes(trait)),
    );
  }

  function chooseNext(): boolean {
    const demand = demands[chosen.length];
    if (!demand) return lendsEveryTrait();
    for (const pool of pools) {
      if (!fits(demand, pool)) continue;
      chosen.push({ demand, pool });
      if (chooseNext()) return true;
      chosen.pop();
    }
    return false;
  }

  if (!chooseNext()) return null;
  const held: HeldDevices = {};
  for (const { demand, pool } of chosen) held[pool.name] = (held[pool.name] ?? 0) + demand.amount;
  return held;
}
