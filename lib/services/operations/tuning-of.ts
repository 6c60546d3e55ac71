import type { Tuning } from '@/lib/drivers/driver';
import { sizedAt, type Vm } from '@/lib/model/vm';
import { domainOf } from '@/lib/scheduler/domain';
import { sharesLookup } from '@/lib/scheduler/shares';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** What a command must say where no cloud decides it. */
export function tuningOf(state: ClusterState, vm: Vm): Tuning {
  const { claim } = vm;
  // A VM that is resized while it is off gets its pins when it starts.
  const room = claim && (vm.state === 'running' || !claim.flavor) ? claim : null;
  const host = room && state.host(room.host);
  const sharesOf = host && sharesLookup(state, host, [sizedAt(vm, room).flavor]);
  const others = (host?.vmIds ?? []).map((id) => state.vm(id)).filter(({ id }) => id !== vm.id);
  const closed = state.hosts.filter(
    ({ spec }) => spec.maintenanceReason || spec.status === 'standby',
  );
  return {
    domain: room && domainOf(state, sizedAt(vm, room), room),
    sharesOfOthers: Object.fromEntries(
      others.map(({ cloudId, flavor }) => [cloudId, sharesOf?.(flavor)]),
    ),
    closedHosts: closed.map(({ name }) => name),
    mayCopyDisks: Boolean(vm.mayCopyDisks || state.settings.planning.mayCopyDisks),
  };
}
