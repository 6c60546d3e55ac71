import { attempt } from '@/lib/model/errors';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type FlavorCapacity,
  FlavorTally,
  noPools,
  POOLS,
  type Pools,
  unusableFlavor,
} from './flavor-tally';
import { capacityInForce } from './ratio-drift';

export interface FlavorsCapacity {
  flavors: FlavorCapacity[];
  /**
   * What stays free on enabled, fully known hosts even if each is filled with the flavor that uses
   * the most of it. Null without a flavor to judge by.
   */
  stranded: Pools | null;
}

/** Host by host rather than flavor by flavor, so that each host is fetched from memory once. */
export function capacityByFlavor(state: ClusterState): FlavorsCapacity {
  const attempts = state.catalog.flavors.map((flavor) => ({
    flavor,
    tally: attempt(() => new FlavorTally(state, flavor)),
  }));
  const tallies = attempts.flatMap(({ tally }) => (tally.error ? [] : tally.value));
  const stranded = noPools();
  for (const host of state.hosts) {
    const free = freeOn(state, host);
    const usable = tallyHost(host, free, tallies);
    if (host.spec.status !== 'enabled' || host.spec.known !== 'all') continue;
    for (const pool of POOLS) stranded[pool] += Math.max(0, free[pool] - usable[pool]);
  }
  return {
    flavors: attempts.map(({ flavor, tally }) =>
      tally.error ? unusableFlavor(flavor, tally.error.message) : tally.value.result(),
    ),
    stranded: tallies.length > 0 ? stranded : null,
  };
}

function freeOn({ policy }: ClusterState, host: HostState): Pools {
  const capacity = capacityInForce(host, policy);
  const free = noPools();
  for (const pool of POOLS) free[pool] = Math.max(0, capacity[pool] - host.used[pool]);
  return free;
}

/** Gives the most of each pool that one flavor could use. A pinned and a floating one share memory. */
function tallyHost(host: HostState, free: Pools, tallies: FlavorTally[]): Pools {
  let dedicatedCpus = 0;
  let sharedVcpus = 0;
  let pinnedMiB = 0;
  let floatingMiB = 0;
  for (const tally of tallies) {
    const slots = tally.add(host, free);
    const { shape } = tally;
    dedicatedCpus = Math.max(dedicatedCpus, slots * shape.dedicatedCpus);
    sharedVcpus = Math.max(sharedVcpus, slots * shape.sharedVcpus);
    if (shape.dedicatedCpus > 0) pinnedMiB = Math.max(pinnedMiB, slots * shape.memoryMiB);
    else floatingMiB = Math.max(floatingMiB, slots * shape.memoryMiB);
  }
  return { dedicatedCpus, sharedVcpus, memoryMiB: pinnedMiB + floatingMiB };
}
