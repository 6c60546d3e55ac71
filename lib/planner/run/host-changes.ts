import { countSlots } from '@/lib/capacity/slots';
import { newVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Plan } from '../plan';
import type { PlanRequest } from '../review/request';
import { hostsInScope } from '../task';
import { hostsOf, type StepStatus } from './steps';

/** The hosts of a drain that still take VMs. */
export function hostsToClose(state: ClusterState, { goal }: PlanRequest): string[] {
  if (goal.kind !== 'drain') return [];
  return goal.hosts.filter((name) => state.findHost(name)?.spec.status === 'enabled');
}

/** The hosts that consolidating has emptied for good, as far as the reserve can spare them. */
export function hostsToPowerOff(
  state: ClusterState,
  { goal, scope }: PlanRequest,
  plan: Plan,
  statuses: StepStatus[],
): string[] {
  if (goal.kind !== 'consolidate') return [];
  const stillNeeded = new Set(
    plan.steps.flatMap((step, index) => (statuses[index] === 'done' ? [] : hostsOf(step))),
  );
  const empty = (plan.emptyHosts ?? [])
    .flatMap((name) => state.findHost(name) ?? [])
    .filter((host) => host.spec.status === 'enabled' && host.holdings.size === 0)
    .filter((host) => !stillNeeded.has(host.name));
  const { reserve } = goal;
  if (!reserve || empty.length === 0) return empty.map((host) => host.name);

  const flavor = state.flavors.get(reserve.flavor);
  if (!flavor) return [];
  const slotsOn = (hosts: HostState[]) => countSlots(state, newVm('', flavor), hosts);
  let spare = slotsOn(hostsInScope(state, scope)) - reserve.count;
  const spared: string[] = [];
  for (const host of empty) {
    const slots = slotsOn([host]);
    if (slots > spare) continue;
    spare -= slots;
    spared.push(host.name);
  }
  return spared;
}
