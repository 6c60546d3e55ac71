import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { anyNewVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { SlotCounter } from '../slot-counter';

export interface Competition {
  flavors: Flavor[];
  hosts: HostState[];
}

/** Those of the `others` that have room on a host where one of `own` has, and those hosts. */
export function competitionFor(
  state: ClusterState,
  project: string,
  own: Flavor[],
  others: Flavor[],
): Competition {
  const withRoomTest = (flavor: Flavor) => {
    const counter = attempt(() => new SlotCounter(state, anyNewVm(state, flavor, { project })));
    if (counter.error) return [];
    return { flavor, hasRoomOn: (host: HostState) => counter.value.ceilingOn(host) > 0 };
  };
  if (others.length === 0) return { flavors: [], hosts: [] };

  const ours = own.flatMap(withRoomTest);
  const roomy = state.hosts.filter((host) => ours.some(({ hasRoomOn }) => hasRoomOn(host)));
  const competing = others.flatMap(withRoomTest).filter(({ hasRoomOn }) => roomy.some(hasRoomOn));
  return {
    flavors: competing.map(({ flavor }) => flavor),
    hosts: roomy.filter((host) => competing.some(({ hasRoomOn }) => hasRoomOn(host))),
  };
}
