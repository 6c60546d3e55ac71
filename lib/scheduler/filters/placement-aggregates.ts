import type { Aggregate } from '@/lib/model/cluster';
import { TRAIT_PREFIX } from '@/lib/model/image';
import { isTpmModel } from '@/lib/model/placement-specs';
import type { Shape } from '@/lib/model/shape';
import { listNames } from '@/lib/model/words';
import type { Filter } from '../rule';
import { aggregateFilter } from '../rule-builders';
import type { ClusterState } from '../state/cluster-state';
import type { HostDevices } from '../state/host-devices';
import { TENANT_KEY } from './aggregate-metadata';

/* Nova's request filters, which narrow what it asks Placement for (`nova/scheduler/request_filter.py`). */

function namesProjects({ metadata }: Aggregate): boolean {
  return Object.keys(metadata).some((key) => key.startsWith(TENANT_KEY));
}

/** As in `require_tenant_aggregate`, a value names one project: it is not split at commas. */
function aggregatesOf({ catalog, projects }: ClusterState, project: string): Aggregate[] {
  const cloudId = projects.get(project)?.cloudId;
  return catalog.aggregates.filter(
    (aggregate) =>
      namesProjects(aggregate) &&
      Object.values(aggregate.metadata).some((value) => value === project || value === cloudId),
  );
}

export const tenantAggregates = aggregateFilter({
  id: 'tenant-aggregates',
  label: 'Projects stay in their aggregates',
  summary:
    'A project that filter_tenant_id names goes only to those aggregates (limit_tenants_to_placement_aggregate).',
  reads: 'project',
  optional: true,

  mismatches({ vm }, state) {
    const own = vm.project === '' ? [] : aggregatesOf(state, vm.project).map(({ name }) => name);
    if (own.length === 0) return null;
    const mismatch = { resource: 'aggregate', needed: listNames(own), available: 'none' };
    return ({ aggregates }) =>
      aggregates.some(({ name }) => own.includes(name)) ? [] : [mismatch];
  },

  describe: ({ needed }) => `The project is limited to the hosts of ${needed}.`,
});

export const tenantAggregateRequired = aggregateFilter({
  id: 'tenant-aggregate-required',
  label: 'Projects need an aggregate',
  summary:
    'A project that no filter_tenant_id names goes nowhere (placement_aggregate_required_for_tenants).',
  reads: 'project',
  optional: true,

  mismatches({ vm }, state) {
    const mismatch = { resource: 'aggregate', needed: vm.project, available: 'none' };
    // A count of slots names no project, and is of the hosts that some project may use.
    if (vm.project === '')
      return ({ aggregates }) => (aggregates.some(namesProjects) ? [] : [mismatch]);
    return aggregatesOf(state, vm.project).length > 0 ? null : () => [mismatch];
  },

  describe: ({ needed }) =>
    needed === ''
      ? 'The host is in no aggregate that names a project.'
      : `No aggregate names project ${needed}, and each project needs one.`,
});

/** `isolate_aggregates` */
export const isolatedAggregates = aggregateFilter({
  id: 'isolated-aggregates',
  label: 'Isolated aggregates',
  summary:
    'An aggregate with trait:NAME=required takes only flavors that require it (enable_isolated_aggregate_filtering).',
  optional: true,

  mismatches:
    ({ shape }) =>
    ({ aggregates }) =>
      aggregates
        .flatMap(({ metadata }) => Object.entries(metadata))
        .filter(([key, value]) => key.startsWith(TRAIT_PREFIX) && value === 'required')
        .map(([key]) => key.slice(TRAIT_PREFIX.length))
        .filter((trait) => shape.traits.get(trait) !== 'required')
        .map((trait) => ({ resource: trait, needed: 'required', available: 'not required' })),

  describe: ({ resource }) => `The host is set aside for flavors that require ${resource}.`,
});

/** Whether a child provider could lend the trait, which the filter "providers" then judges. */
function isForProviders(
  { groups, resources }: Shape,
  { pools }: HostDevices,
  trait: string,
): boolean {
  if (pools.length === 0) return false;
  const isLent = pools.some(
    (pool) => resources.has(pool.resourceClass) && pool.traits.includes(trait),
  );
  return [...groups].some(([suffix, { traits }]) => traits.has(trait) && (suffix !== '' || isLent));
}

/** An older Nova neither reports the models of TPM nor asks for one. */
const TPM_MODELS_SINCE = 31;

export const traits: Filter = {
  id: 'traits',
  label: 'Traits',
  summary: 'The host has every trait that the flavor requires, and none that it forbids.',
  kind: 'eligibility',

  prepare({ shape }, { settings }) {
    if (shape.traits.size === 0) return null;
    const demands = [...shape.traits].filter(
      ([trait]) => settings.novaRelease >= TPM_MODELS_SINCE || !isTpmModel(trait),
    );
    return (host, refuse) => {
      let room = Infinity;
      for (const [trait, needed] of demands) {
        const present = host.traits.has(trait);
        if (host.devices && isForProviders(shape, host.devices, trait)) continue;
        if (present === (needed === 'required')) continue;
        refuse?.({
          resource: trait,
          needed,
          available: present ? 'present' : 'absent',
          curable: false,
        });
        room = 0;
      }
      return room;
    };
  },

  describe: ({ resource, needed }) =>
    needed === 'required'
      ? `The host lacks the required trait ${resource}.`
      : `The host has the forbidden trait ${resource}.`,
};
