import type { Snapshot } from '@/lib/model/snapshot';
import type { Claim, Vm } from '@/lib/model/vm';
import type { ClusterState } from './cluster-state';

/** The part of a cluster that some hosts make up. A VM's hold on any other host is left out. */
export function excerpt(state: ClusterState, hostNames: Iterable<string>): Snapshot {
  const names = new Set(hostNames);
  const hosts = state.hosts.filter((host) => names.has(host.name));
  const inside = (placement: Claim | null) =>
    placement && names.has(placement.host) ? placement : null;

  const vms = new Map<string, Vm>();
  for (const host of hosts) {
    for (const { vm } of host.holdings.values()) {
      vms.set(vm.id, { ...vm, placement: inside(vm.placement), claim: inside(vm.claim) });
    }
  }
  return {
    ...state.catalog,
    hosts: hosts.map((host) => host.spec),
    aggregates: state.catalog.aggregates.map((aggregate) => ({
      ...aggregate,
      hosts: aggregate.hosts.filter((name) => names.has(name)),
    })),
    vms: [...vms.values()],
    usage: hosts.flatMap((host) => host.sample ?? []),
  };
}
