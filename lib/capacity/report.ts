import { isPartlyKnown } from '@/lib/model/partly-known';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type CpuRatios, ratiosByAggregate, ratiosOf } from './cpu-ratios';
import { downHosts } from './down-hosts';
import { CapacityLedger, type FlavorsCapacity } from './flavor-capacity';
import { openHosts, type ResourceUse, resourcesOf } from './resources';
import { type Score, scoreOf } from './score';

/** All that the Overview and `headroom capacity` say. It is plain data. */
export interface CapacityReport extends FlavorsCapacity {
  cluster: string;
  hosts: {
    all: number;
    /** Enabled, and of known size: the hosts behind `resources`. */
    open: number;
    partlyKnown: number;
  };
  /** The hosts that are down with VMs on them. */
  downHosts: { name: string; vms: number }[];
  vms: number;
  /** The tightest first. */
  resources: ResourceUse[];
  score: Score;
  ratios: { cluster: CpuRatios; aggregates: CpuRatios[] };
}

export function capacityReport(state: ClusterState, ledger = new CapacityLedger()): CapacityReport {
  const { name } = state.catalog.cluster;
  const { flavors, stranded } = ledger.total(state);
  const rooms = flavors.map((room) => ({ ...room, flavor: state.flavor(room.name) }));
  return {
    cluster: name,
    hosts: {
      all: state.hosts.length,
      open: openHosts(state).length,
      partlyKnown: state.hosts.filter(({ spec }) => isPartlyKnown(spec)).length,
    },
    downHosts: downHosts(state).map((host) => ({ name: host.name, vms: host.vmNames.length })),
    vms: state.consumed.vms,
    flavors,
    stranded,
    resources: resourcesOf(state),
    score: scoreOf(state, rooms),
    ratios: { cluster: ratiosOf(state, name, state.hosts), aggregates: ratiosByAggregate(state) },
  };
}
