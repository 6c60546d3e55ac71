import type { Aggregate, Cluster, Group, Project, UsageSample } from './cluster';
import type { Flavor } from './flavor';
import type { Host } from './host';
import type { Vm } from './vm';

/** Everything that placement depends on, for one cluster at one moment. */
export interface Snapshot {
  cluster: Cluster;
  hosts: Host[];
  aggregates: Aggregate[];
  flavors: Flavor[];
  projects: Project[];
  groups: Group[];
  vms: Vm[];
  /** The latest sample of each host that has one. */
  usage: UsageSample[];
}

export function emptySnapshot(cluster: Cluster): Snapshot {
  return {
    cluster,
    hosts: [],
    aggregates: [],
    flavors: [],
    projects: [],
    groups: [],
    vms: [],
    usage: [],
  };
}
