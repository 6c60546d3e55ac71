import type { Vm } from '@/lib/model/vm';
import { count } from '@/lib/model/words';
import { largestFirst } from '@/lib/scheduler/batch';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn, schedule } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

export interface Resettled {
  moved: number;
  homeless: number;
}

/**
 * Lifts VMs off their hosts and places them anew, the largest first. Each stays on its host if the
 * rules let it. One that finds no room is left stopped, on no host.
 */
export function resettle(state: ClusterState, vms: Vm[]): Resettled {
  const holders = largestFirst(vms.filter((vm) => state.heldPlacement(vm)));
  for (const vm of vms) state.put({ ...vm, state: 'stopped', placement: null });

  const leaving = holders.filter((vm) => {
    const home = state.host(vm.placement?.host ?? '');
    const placement = placeOn(state, requestAgain(state, vm), home);
    if (placement) state.put({ ...vm, placement });
    return !placement;
  });
  const moved = leaving.filter((vm) => {
    const { placement } = schedule(state, requestAgain(state, vm));
    if (placement) state.put({ ...vm, placement });
    return placement;
  });
  return { moved: moved.length, homeless: leaving.length - moved.length };
}

/** Asks as a migration does, since the VM already has its quota and its address. */
function requestAgain(state: ClusterState, vm: Vm) {
  // No real host has a line break in its name.
  return { ...requestFor(state, state.vm(vm.id)), sourceHost: '\n' };
}

export function describeResettled({ moved, homeless }: Resettled): string {
  if (moved + homeless === 0) return 'No VM had to move.';
  if (homeless === 0) return `${count(moved, 'VM')} moved, and none was left without a host.`;
  return `${count(moved, 'VM')} moved, and ${count(homeless, 'VM')} found no host.`;
}
