import type { ClusterSettings } from '@/lib/model/cluster';
import type { Flavor } from '@/lib/model/flavor';
import { aggregateFilter, setAsideFor } from '../rule-builders';
import type { AggregateProfile } from '../state/aggregate-profile';
import { matchRequirement } from './operators';

export const AGGREGATE_SCOPE = 'aggregate_instance_extra_specs:';

/** Specs in our scope or in none. A spec with any other prefix is not for this filter. */
export function aggregateRequirements(flavor: Flavor): { key: string; requirement: string }[] {
  return Object.entries(flavor.extraSpecs).flatMap(([key, requirement]) => {
    if (key.startsWith(AGGREGATE_SCOPE))
      return { key: key.slice(AGGREGATE_SCOPE.length), requirement };
    return key.includes(':') ? [] : { key, requirement };
  });
}

export const aggregateSpecs = aggregateFilter({
  id: 'aggregate-specs',
  label: 'Aggregate extra specs',
  summary:
    "A flavor's extra specs must match its host's aggregates (AggregateInstanceExtraSpecsFilter).",
  optional: true,

  mismatches({ vm }, state) {
    // The filter is off by default, and Nova has keys of its own without a scope, such as group_policy.
    const requirements = aggregateRequirements(vm.flavor).filter(
      ({ key }) =>
        !state.isPolicyAssumed ||
        state.hasAggregateKey(key) ||
        AGGREGATE_SCOPE + key in vm.flavor.extraSpecs,
    );
    if (requirements.length === 0) return null;
    return (profile) =>
      requirements.flatMap(({ key, requirement }) => {
        const values = [...(profile.values.get(key) ?? [])];
        if (values.some((value) => matchRequirement(value, requirement) === true)) return [];
        return { resource: key, needed: requirement, available: values.join(', ') };
      });
  },

  describe: ({ resource, needed, available }) =>
    available === ''
      ? `Needs an aggregate with ${resource}=${needed}, and the host is in none.`
      : `Needs an aggregate with ${resource}=${needed}, and the host has ${resource}=${available}.`,
});

export const TENANT_KEY = 'filter_tenant_id';
/** Since this Nova release every key that starts with `filter_tenant_id` counts. */
const SUFFIXED_KEYS_SINCE = 30;

/** The projects that a host is set aside for, by name or by the cloud's id. */
export function tenantsOf({ values }: AggregateProfile, settings: ClusterSettings): string[] {
  const counts = (key: string) =>
    settings.novaRelease >= SUFFIXED_KEYS_SINCE ? key.startsWith(TENANT_KEY) : key === TENANT_KEY;
  const tenants: string[] = [];
  for (const [key, projects] of values) if (counts(key)) tenants.push(...projects);
  return tenants;
}

export const tenantIsolation = aggregateFilter({
  id: 'tenant-isolation',
  label: 'Tenant isolation',
  summary:
    'An aggregate with filter_tenant_id takes only those projects (AggregateMultiTenancyIsolation).',
  reads: 'project',
  optional: true,

  mismatches({ vm }, { settings, projects: known }) {
    // Nova names a project by its id.
    const cloudId = known.get(vm.project)?.cloudId;
    return (profile) => {
      const projects = tenantsOf(profile, settings);
      if (cloudId && projects.includes(cloudId)) return [];
      return setAsideFor(new Set(projects), 'project', vm.project);
    };
  },

  describe: ({ available }) => `The host is set aside for project ${available}.`,
});

export const typeAffinity = aggregateFilter({
  id: 'type-affinity',
  label: 'Flavor aggregates',
  summary:
    'An aggregate with instance_type takes only those flavors (AggregateTypeAffinityFilter).',
  optional: true,
  mismatches:
    ({ vm }) =>
    (profile) =>
      setAsideFor(profile.values.get('instance_type'), 'flavor', vm.flavor.name),
  describe: ({ available }) => `The host is set aside for flavor ${available}.`,
});

export const flavorClass = aggregateFilter({
  id: 'flavor-class',
  label: 'Class aggregates',
  summary: 'An aggregate with flavor_class takes only flavors of those classes.',
  optional: true,
  mismatches:
    ({ vm }) =>
    (profile) =>
      setAsideFor(profile.values.get('flavor_class'), 'class', vm.flavor.class),
  describe: ({ needed, available }) =>
    `The host is set aside for class ${available}, not ${needed}.`,
});
