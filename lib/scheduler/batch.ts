import { compareNames, itemAt } from '@/lib/model/collections';
import type { Placement, Vm } from '@/lib/model/vm';
import { requestFor } from './request';
import { rankHosts, schedule, settleOn } from './schedule';
import type { ClusterState } from './state/cluster-state';

/** How many hosts the search may examine after its first pass has left a VM out. */
const SEARCH_BUDGET = 300_000;

/**
 * Places VMs that start together, by id. Largest first, so the order of the list does not matter
 * and small VMs do not take the only gap that a large one fits. If that leaves a VM out, it tries
 * lower-ranked hosts for the others. VMs missing from the answer found no room. Changes nothing.
 */
export function placeBatch(state: ClusterState, vms: Vm[]): Map<string, Placement> {
  const queue = largestFirst(vms);
  const firstPass = state.trial(() => placeGreedily(state, queue));
  if (firstPass.size === queue.length) return firstPass;

  const search = { state, queue, budget: SEARCH_BUDGET };
  for (
    let detours = 1;
    detours <= queue.length * state.hosts.length && search.budget > 0;
    detours++
  ) {
    const placed = placeWithDetours(search, 0, detours);
    if (placed) return new Map([...placed].reverse());
  }
  return firstPass;
}

export function largestFirst(vms: Vm[]): Vm[] {
  return vms.toSorted(
    (a, b) =>
      b.flavor.memoryMiB - a.flavor.memoryMiB ||
      b.flavor.vcpus - a.flavor.vcpus ||
      compareNames(a.name, b.name) ||
      compareNames(a.id, b.id),
  );
}

function placeGreedily(state: ClusterState, queue: Vm[]): Map<string, Placement> {
  const placed = new Map<string, Placement>();
  for (const vm of queue) {
    const claim = schedule(state, requestFor(state, vm)).placement;
    if (!claim) continue;
    state.put({ ...vm, claim });
    placed.set(vm.id, claim);
  }
  return placed;
}

interface Search {
  state: ClusterState;
  queue: Vm[];
  budget: number;
}

/** Limited discrepancy search: passing over a better-ranked host costs one detour. */
function placeWithDetours(
  search: Search,
  index: number,
  detours: number,
): Map<string, Placement> | null {
  const { state, queue } = search;
  if (index === queue.length) return new Map();
  search.budget -= state.hosts.length + 10;
  if (search.budget <= 0) return null;

  const vm = itemAt(queue, index);
  const request = requestFor(state, vm);
  for (const [rank, host] of rankHosts(state, request)
    .slice(0, detours + 1)
    .entries()) {
    const claim = settleOn(state, request, host);
    if (!claim) continue;
    const rest = state.trial(() => {
      state.put({ ...vm, claim });
      return placeWithDetours(search, index + 1, detours - rank);
    });
    if (rest) return rest.set(vm.id, claim);
  }
  return null;
}
