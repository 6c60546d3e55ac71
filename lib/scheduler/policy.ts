import type { Policy } from '@/lib/model/cluster';
import { CAP_PREFIX, ENTITLEMENT_CLASS, ownName } from '@/lib/model/enforcement';
import { invalid } from '@/lib/model/errors';
import type { Vm } from '@/lib/model/vm';
import { FILTERS } from './filters';
import { refusedBefore } from './filters/moves';
import type { Filter, Property, Shortage } from './rule';
import type { ClusterState } from './state/cluster-state';
import { WEIGHERS } from './weighers';

export const PROPERTIES: ReadonlyMap<string, Property> = new Map(
  [...FILTERS, ...WEIGHERS]
    .flatMap((rule) => rule.properties ?? [])
    .map((property) => [property.key, property]),
);

export function activeFilters(policy: Policy): Filter[] {
  return FILTERS.filter((filter) => !filter.optional || policy.filters.includes(filter.id));
}

export function findFilter(id: string): Filter | undefined {
  return FILTERS.find((filter) => filter.id === id);
}

export function ruleLabel(id: string): string {
  return findFilter(id)?.label ?? id;
}

export function weigherLabel(id: string): string {
  return WEIGHERS.find((weigher) => weigher.id === id)?.label ?? id;
}

export function describeShortage(shortage: Shortage): string {
  const { rule, resource, needed, available } = shortage;
  // A stored decision may name a filter that this build no longer has.
  return findFilter(rule)?.describe(shortage) ?? `${resource}: needs ${needed}, has ${available}.`;
}

/** The ids of the filters for whose sake the cloud itself refuses a VM. The others are our policy alone. */
export function cloudFiltersFor(
  { platform, settings }: ClusterState,
  { flavor }: Vm,
): readonly string[] {
  if (!platform.hasScheduler) return FILTERS.map(({ id }) => id);
  const { enforced = [] } = settings;
  // Placement holds only those VMs to a rule that ask for its resource class.
  const asked = { entitlement: ENTITLEMENT_CLASS, 'flavor-cap': ownName(CAP_PREFIX, flavor.name) };
  const counted = Object.entries(asked).filter(
    ([rule, name]) =>
      enforced.some((each) => each === rule) && `resources:${name}` in flavor.extraSpecs,
  );
  return [...platform.enforces, ...counted.map(([rule]) => rule)];
}

/** Refuses a policy that names a rule we lack, or sets a property out of its range. */
export function checkPolicy(policy: Policy): void {
  for (const id of policy.filters) {
    if (!findFilter(id)) throw invalid(`policy: there is no filter "${id}".`, 'filters');
  }
  for (const id of Object.keys(policy.weighers)) {
    if (WEIGHERS.some((weigher) => weigher.id === id)) continue;
    throw invalid(`policy: there is no weigher "${id}".`, 'weighers');
  }
  for (const [key, value] of Object.entries(policy.properties)) {
    const property = PROPERTIES.get(key);
    if (!property) throw invalid(`policy: there is no property "${key}".`, 'properties');
    if (value >= property.min && value <= property.max) continue;
    throw invalid(`${key} must be from ${property.min} to ${property.max}.`, `properties.${key}`);
  }
}

/** For a policy that someone saves. One that a snapshot already holds must still load. */
export function checkEnteredPolicy(policy: Policy): void {
  checkPolicy(policy);
  for (const [key, value] of Object.entries(policy.properties)) {
    if (Number.isInteger(value) || !PROPERTIES.get(key)?.isWhole) continue;
    throw invalid(`properties.${key}: This must be a whole number.`, `properties.${key}`);
  }
}

/** Whether moving the VM cold may get round a shortage. */
export function isOnlyAgainstLive({ rule }: Shortage): boolean {
  return rule === refusedBefore.id || findFilter(rule)?.onlyLive === true;
}
