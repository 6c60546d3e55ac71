import { SlotCounter } from '@/lib/capacity/slot-counter';
import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { ExpectedVm } from '@/lib/model/room-hold';
import { hypotheticalId, type Placement } from '@/lib/model/vm';
import { IN_ERROR } from '@/lib/model/vm-status';
import { vmsToEvacuate } from '@/lib/scheduler/evacuation';
import { newVm, requestFor, standInFor } from '@/lib/scheduler/request';
import { asResized, whileResized } from '@/lib/scheduler/resize';
import { schedule } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { type Gauge, gaugesFor, measureOf } from '../balance/gauges';
import type { BalanceGoal, Goal, Plan } from '../plan';
import type { PlanRequest } from '../review/request';
import { hostsInScope } from '../task';
import { type Depth, hostsToSpare } from './host-changes';

/** How far a cluster is towards a plan's goal. */
export interface Measure {
  /**
   * The VMs that run of those to start, 1 if there is room to hold, the VMs left on the hosts to drain or evacuate, the slots, the hosts
   * freed, or the spread. Null if it cannot be told.
   */
  value: number | null;
  /** Why the value cannot be told. */
  whyUnknown?: string;
  /** The VMs that fall short: not running, or still on a host to drain. */
  vmIds: string[];
  /** For consolidating: the hosts that the value counts. */
  freed?: string[];
}

export function measureGoal(
  state: ClusterState,
  request: PlanRequest,
  plan: Plan,
  depth: Depth = 'forecast',
): Measure {
  // Its flavor or aggregate may have been deleted since the plan was made.
  const measured = attempt(() => measure(state, request, plan, depth));
  return measured.error ? unknown(measured.error.message) : measured.value;
}

function measure(state: ClusterState, request: PlanRequest, plan: Plan, depth: Depth): Measure {
  const { goal, scope } = request;
  switch (goal.kind) {
    case 'make-room':
      return measureStarts(state, plan);
    case 'hold-room':
      return { value: Number(roomFor(state, goal.expected) !== null), vmIds: [] };
    case 'drain':
      return measureDrain(state, goal.hosts);
    case 'evacuate':
      return measureEvacuation(state, goal.host, plan);
    case 'defragment':
      return measureSlots(state, goal.flavor, hostsInScope(state, scope));
    case 'consolidate':
      return measureFreed(state, request, plan, depth);
    case 'balance':
      return measureSpread(state, goal, hostsInScope(state, scope));
  }
}

function unknown(whyUnknown: string): Measure {
  return { value: null, whyUnknown, vmIds: [] };
}

export function vmsToStart({ steps }: Plan): string[] {
  return steps.filter(({ kind }) => kind === 'start').map(({ vmId }) => vmId);
}

function measureStarts(state: ClusterState, plan: Plan): Measure {
  function isRunning(id: string): boolean {
    const vm = state.vms.get(id);
    if (vm?.state !== 'running' || !vm.placement || vm.cloudState) return false;
    return state.host(vm.placement.host).spec.status !== 'down';
  }
  const wanted = vmsToStart(plan);
  const vmIds = wanted.filter((id) => !isRunning(id));
  return { value: wanted.length - vmIds.length, vmIds };
}

/** Where an expected VM would go, leaving alone the room that is held for others. */
export function roomFor(state: ClusterState, expected: ExpectedVm): Placement | null {
  if (expected.comesFrom) {
    // The VM and the flavor as they are now, and under its quota.
    const vm = state.vms.get(expected.comesFrom.vmId);
    const flavor = state.flavors.get(expected.flavor.name);
    if (!vm || !flavor || flavor.retired) return null;
    return whileResized(
      state,
      vm.id,
      () => schedule(state, requestFor(state, asResized(vm, flavor))).placement,
    );
  }
  return schedule(state, requestFor(state, standInFor(hypotheticalId('room', 0), expected)))
    .placement;
}

function measureDrain(state: ClusterState, hosts: string[]): Measure {
  const held = hosts.flatMap((name) => state.findHost(name)?.vmIds ?? []);
  const vmIds = [...new Set(held)];
  return { value: vmIds.length, vmIds };
}

/** A VM that is in error on its new host is still down. */
function measureEvacuation(state: ClusterState, name: string, { steps }: Plan): Measure {
  const host = state.findHost(name);
  const evacuated = steps.flatMap(
    ({ kind, vmId }) => (kind === 'evacuate' && state.vms.get(vmId)) || [],
  );
  const down = [
    ...(host ? vmsToEvacuate(host) : []),
    ...evacuated.filter(({ cloudState }) => cloudState === IN_ERROR),
  ];
  const vmIds = [...new Set(down.map(({ id }) => id))];
  return { value: vmIds.length, vmIds };
}

/** No move frees a public address, so the planner leaves them out, and so does this count. */
export function slotCounterFor(state: ClusterState, flavor: string): SlotCounter {
  return new SlotCounter(state, newVm('', state.flavor(flavor), { publicIp: false }));
}

function measureSlots(state: ClusterState, flavor: string, hosts: HostState[]): Measure {
  const counter = slotCounterFor(state, flavor);
  const onHosts = sum(hosts, (host) => counter.roomOn(host).slots);
  return { value: Math.min(onHosts, counter.clusterRoom.slots), vmIds: [] };
}

/** A host is freed once it is empty, and is on standby or can be spared. */
function measureFreed(
  state: ClusterState,
  request: PlanRequest,
  plan: Plan,
  depth: Depth,
): Measure {
  const planned = plan.emptyHosts ?? [];
  const onStandby = planned.filter((name) => {
    const host = state.findHost(name);
    return host?.spec.status === 'standby' && host.holdings.size === 0;
  });
  const freed = [...onStandby, ...hostsToSpare(state, request, plan, depth)];
  return { value: freed.length, vmIds: [], freed };
}

function measureSpread(state: ClusterState, goal: BalanceGoal, hosts: HostState[]): Measure {
  const by = goal.measure ?? measureOf(state.policy);
  if (by === 'cpu-load' || by === 'demand')
    return unknown('Only samples taken after the moves can show how the load is spread.');
  return { value: spreadOf(hosts, by), vmIds: [] };
}

const SENSES: Record<Goal['kind'], 'maximise' | 'minimise'> = {
  'make-room': 'maximise',
  'hold-room': 'maximise',
  drain: 'minimise',
  evacuate: 'minimise',
  defragment: 'maximise',
  consolidate: 'maximise',
  balance: 'minimise',
};

export function isBetter({ kind }: Goal, value: number, than: number): boolean {
  return SENSES[kind] === 'minimise' ? value < than : value > than;
}

/** The standard deviation of the enabled hosts' levels, in percentage points to one decimal. */
function spreadOf(hosts: HostState[], measure: 'allocation' | 'vm-count'): number {
  // The size of a host that is known only by name is a stand-in.
  const members = hosts.filter(({ spec }) => spec.status === 'enabled' && spec.known !== 'name');
  const variances = gaugesFor(measure, hosts).flatMap((gauge) => varianceOf(members, gauge) ?? []);
  const variance = sum(variances, (each) => each) / Math.max(1, variances.length);
  return Math.round(1000 * Math.sqrt(variance)) / 10;
}

/** A host weighs as much as its capacity. Null if none has any. */
function varianceOf(hosts: HostState[], { capacity, used }: Gauge): number | null {
  const members = hosts.filter((host) => capacity(host) > 0);
  if (members.length === 0) return null;
  const total = sum(members, capacity);
  const mean = sum(members, used) / total;
  return sum(members, (host) => capacity(host) * (used(host) / capacity(host) - mean) ** 2) / total;
}
