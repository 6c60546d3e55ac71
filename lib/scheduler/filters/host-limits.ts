import type { Flavor } from '@/lib/model/flavor';
import { readInteger } from '@/lib/model/numbers';
import { FLAVOR_CAP_SPEC } from '../catalog-rules';
import { type Amount, type Property, propertyValue } from '../rule';
import { additiveFilter, resourceOf } from '../rule-builders';
import { perProfile } from '../state/aggregate-profile';
import type { ClusterState } from '../state/cluster-state';
import type { HostState } from '../state/host-state';

const MAX_INSTANCES: Property = {
  key: 'max_instances_per_host',
  label: 'VMs per host',
  default: 50,
  min: 0,
  max: 100_000,
  isWhole: true,
};

const MAX_IO_OPS: Property = {
  key: 'max_io_ops_per_host',
  label: 'IO operations per host',
  default: 8,
  min: 0,
  max: 100_000,
  isWhole: true,
};

/** The policy's limit, unless the host's aggregates set one under the same key. */
function limit(property: Property, state: ClusterState): Amount['capacity'] {
  const fallback = propertyValue(state.policy, property);
  return perProfile((profile) => profile.smallest(property.key, readInteger)?.value ?? fallback);
}

export const instanceLimit = additiveFilter({
  id: 'instance-limit',
  label: 'VMs per host',
  summary: 'A host takes a limited number of VMs (AggregateNumInstancesFilter).',
  optional: true,
  properties: [MAX_INSTANCES],
  amounts: (_request, state) => [
    {
      resource: 'vms',
      needed: 1,
      capacity: limit(MAX_INSTANCES, state),
      used: (host) => host.used.vms,
    },
  ],
  describe: () =>
    `The host has as many VMs as ${MAX_INSTANCES.key} allows: needs 1 place, with 0 free.`,
});

export const ioOpsLimit = additiveFilter({
  id: 'io-ops-limit',
  label: 'IO operations',
  summary: 'A host that is busy building VMs takes no more for now (AggregateIoOpsFilter).',
  optional: true,
  passing: true,
  onArrivalOnly: true,
  properties: [MAX_IO_OPS],
  amounts: (_request, state) => [
    {
      resource: 'io-ops',
      needed: 1,
      capacity: limit(MAX_IO_OPS, state),
      used: (host) => host.used.ioOps,
    },
  ],
  describe: () => `The host is building as many VMs as ${MAX_IO_OPS.key} allows. This will pass.`,
});

export const AGGREGATE_CAP_PREFIX = 'max_per_flavor:';

/** The most VMs of a flavor on each host. Null for a flavor that has no cap anywhere. */
export function capOf(state: ClusterState, flavor: Flavor): ((host: HostState) => number) | null {
  const aggregateKey = AGGREGATE_CAP_PREFIX + flavor.name;
  const ownCap = readInteger(flavor.extraSpecs[FLAVOR_CAP_SPEC] ?? '') ?? Infinity;
  if (ownCap === Infinity && !state.hasAggregateKey(aggregateKey)) return null;
  return perProfile((profile) =>
    Math.min(ownCap, profile.smallest(aggregateKey, readInteger)?.value ?? Infinity),
  );
}

export const flavorCap = additiveFilter({
  id: 'flavor-cap',
  label: 'Cap per flavor',
  summary: `A flavor's ${FLAVOR_CAP_SPEC}, or an aggregate's max_per_flavor:NAME, caps its VMs on one host.`,
  optional: true,

  amounts({ vm: { flavor } }, state) {
    const capacity = capOf(state, flavor);
    if (!capacity) return [];
    return [
      {
        resource: flavor.name,
        needed: 1,
        capacity,
        used: (host) => host.used.flavors.get(flavor.name) ?? 0,
      },
    ];
  },

  describe: (shortage) =>
    `The host is at its cap of ${resourceOf(shortage)} VMs: needs 1 place, with 0 free.`,
});
