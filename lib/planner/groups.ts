import type { Placement, Vm } from '@/lib/model/vm';
import { largestFirst } from '@/lib/scheduler/batch';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { companionsOf, placeTogether, type Seated } from '@/lib/scheduler/together';
import { type Consent, whyFixed } from './mobility';
import type { Action, Plan, Step } from './plan';

/* The solvers move one VM at a time, so a group that moves as one leaves before they begin. */

/** The groups on a host that move as one. */
export function groupsOn(state: ClusterState, host: HostState): Vm[][] {
  const groups = new Map<string | null, Vm[]>();
  for (const { vm } of host.holdings.values()) {
    const companions = groups.has(vm.group) ? [] : companionsOf(state, vm);
    if (companions.length > 0) groups.set(vm.group, largestFirst([vm, ...companions]));
  }
  return [...groups.values()];
}

/** Puts each such group of a host on the first of `destinations` that takes it whole. */
export function moveGroupsOff(
  state: ClusterState,
  host: HostState,
  destinations: readonly HostState[],
  consent: Consent,
): Action[] {
  return groupsOn(state, host).flatMap((members) => {
    if (members.some((vm) => whyFixed(state, vm, host.spec.status, consent))) return [];
    return seatOnFirst(state, members, destinations).map(({ vm, placement }) => {
      state.put({ ...vm, placement });
      return moveOf(vm, placement);
    });
  });
}

function seatOnFirst(state: ClusterState, members: Vm[], hosts: readonly HostState[]): Seated[] {
  for (const host of hosts) {
    const seated = placeTogether(state, members, host);
    if (seated) return seated;
  }
  return [];
}

function moveOf(vm: Vm, to: Placement): Action {
  return { kind: 'migrate', vmId: vm.id, from: vm.placement, to, withGroup: true };
}

/**
 * A drain whose groups have left first. What is proven about the `rest` holds only for the hosts
 * that they went to, so all that is left of it is that each of the `displaced` VMs must move.
 */
export function afterGroups(moves: Action[], rest: Plan, displaced: number): Plan {
  const first = moves.map((move): Step => {
    const reason = { kind: 'empties-host', host: move.from?.host ?? '' } as const;
    return { ...move, reason, waitsFor: [] };
  });
  const arrivalsOn = ({ to }: Step) =>
    first.flatMap((step, index) => (step.to.host === to.host ? index : []));
  const later = rest.steps.map((step) => ({
    ...step,
    waitsFor: [...arrivalsOn(step), ...step.waitsFor.map((index) => index + first.length)],
  }));
  const steps = [...first, ...later];
  const plan = { ...rest, steps, value: steps.length, bound: displaced };
  if (rest.leftVmIds?.length === 0)
    return { ...plan, verdict: steps.length === displaced ? 'optimal' : 'feasible' };
  const { shortfall: _ofTheRest, ...unproven } = plan;
  return { ...unproven, verdict: 'none-found' };
}

export function mostFreeFirst(a: HostState, b: HostState): number {
  const freeMiB = ({ capacity, used }: HostState) => capacity.memoryMiB - used.memoryMiB;
  return freeMiB(b) - freeMiB(a);
}
