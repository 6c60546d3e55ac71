import { range } from '@/lib/model/collections';
import { cluster, pinned, pinnedHost, start, vm } from './builders';

/** A migration in such a cluster goes on until the test ends it. */
export const NEVER_DONE = { simulation: { copyMiBPerSecond: 1 } };

/** Every node has 6 of its 16 CPUs free. The VM `big` needs all 16 of one, and so two moves. */
export function fragmented(hostCount, settings = {}) {
  const hosts = range(1, hostCount + 1).map((number) =>
    pinnedHost(`h${number}`, { nodes: 2, cpus: 16 }),
  );
  const state = cluster(hosts, {
    settings: { ...NEVER_DONE, ...settings },
    flavors: [pinned(4, 8), pinned(6, 8), pinned(16, 32)],
    vms: [vm('big', pinned(16, 32))],
  });
  for (const { name } of hosts) {
    for (const cell of [0, 1]) {
      for (const vcpus of [4, 6]) start(state, pinned(vcpus, 8), { on: name, cells: [cell] });
    }
  }
  return state;
}
