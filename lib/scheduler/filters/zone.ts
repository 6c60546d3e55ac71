import type { Vm } from '@/lib/model/vm';
import { ZONE_METADATA_KEY } from '@/lib/model/zone';
import { aggregateFilter, setAsideFor } from '../rule-builders';
import type { AggregateProfile } from '../state/aggregate-profile';
import type { ClusterState } from '../state/cluster-state';

export function zonesOf(profile: AggregateProfile): ReadonlySet<string> {
  return profile.values.get(ZONE_METADATA_KEY) ?? new Set([profile.zone]);
}

export const zone = aggregateFilter({
  id: 'zone',
  label: 'Availability zone',
  summary: 'A VM that asks for a zone starts in it and stays in it.',
  reads: 'zone',
  mismatches({ vm: { zone: wanted } }) {
    if (wanted === null) return null;
    return (profile) => setAsideFor(zonesOf(profile), 'zone', wanted);
  },
  describe: ({ needed, available }) => `The host is in zone ${available}, not ${needed}.`,
});

/** The zone that a VM may have asked for. Undefined if that is known, or the cluster has no zones. */
export function zoneInDoubt(
  state: ClusterState,
  vm: Pick<Vm, 'zone' | 'presumedZone'>,
): string | undefined {
  const { presumedZone } = vm;
  if (presumedZone === undefined || vm.zone !== null) return undefined;
  return state.hasAggregateKey(ZONE_METADATA_KEY) ? presumedZone : undefined;
}

/**
 * Nova keeps a server in the zone that it was created for (`RequestSpec.availability_zone`), but shows
 * that request only from microversion 2.96. It refuses such a server another zone after it has
 * accepted the migration, and lets any other cross to a zone that its owner may not expect.
 */
export const presumedZone = aggregateFilter({
  id: 'presumed-zone',
  label: 'Stays in its zone',
  summary: 'A VM that may have asked for its zone stays there, unless an operator lets it leave.',
  reads: 'presumedZone',
  onArrivalOnly: true,
  mismatches({ vm }, state) {
    const presumed = state.settings.planning.mayLeaveZones ? undefined : zoneInDoubt(state, vm);
    if (presumed === undefined || vm.mayLeaveZone) return null;
    return ({ zone: available }) =>
      available === presumed ? [] : [{ resource: 'zone', needed: presumed, available }];
  },
  describe: ({ needed, available }) =>
    `The host is in zone ${available}, and it is not known whether the VM asked for ${needed}, where it is. To let it go, tick "May leave its zone" under Edit on the VM's page, or for all VMs in Planning settings.`,
});
