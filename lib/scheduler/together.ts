import type { Placement, Vm } from '@/lib/model/vm';
import { affinity } from './filters/server-groups';
import { requestFor } from './request';
import { placeOn } from './schedule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

/* oVirt migrates a hard affinity group as one (`MigrateMultipleVmsCommand`, since 4.3.5). */

/** The other VMs of its host that a VM can leave only with. */
export function companionsOf(state: ClusterState, vm: Vm): Vm[] {
  if (!state.platform.movesGroupsTogether || vm.group === null) return [];
  const isHard =
    state.groups.get(vm.group)?.policy === 'affinity' && state.policy.filters.includes(affinity.id);
  const source = state.heldPlacement(vm);
  if (!isHard || !source) return [];
  return [...state.host(source.host).holdings.values()]
    .map((holding) => holding.vm)
    .filter((other) => other.group === vm.group && other.id !== vm.id);
}

export interface Seated {
  vm: Vm;
  placement: Placement;
}

/** Where each member would sit on the host, or null unless it takes them all. Changes nothing. */
export function placeTogether(
  state: ClusterState,
  members: Vm[],
  host: HostState,
): Seated[] | null {
  return state.trial(() => {
    const seated: Seated[] = [];
    for (const vm of members) {
      const placement = placeOn(state, requestFor(state, { ...vm, movesWithGroup: true }), host);
      if (!placement) return null;
      state.put({ ...vm, claim: placement });
      seated.push({ vm, placement });
    }
    return seated;
  });
}
