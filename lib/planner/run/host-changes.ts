import { type Exemptions, FailureReserve, UNLIMITED } from '@/lib/capacity/failure/reserve';
import { countSlots } from '@/lib/capacity/slot-counter';
import { itemAt } from '@/lib/model/collections';
import { newVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Plan } from '../plan';
import type { PlanRequest } from '../review/request';
import { hostsInScope } from '../task';
import { isToCome, type StepStatus } from './steps';

/** The hosts that a plan takes out of service: for maintenance, or on standby. */
export function hostsToEmpty({ goal }: PlanRequest, plan: Plan): string[] {
  return goal.kind === 'drain' ? goal.hosts : (plan.emptyHosts ?? []);
}

/** The hosts of a drain that still take VMs. */
export function hostsToClose(state: ClusterState, { goal }: PlanRequest): string[] {
  if (goal.kind !== 'drain') return [];
  return goal.hosts.filter((name) => state.findHost(name)?.spec.status === 'enabled');
}

/** The hosts that consolidating has emptied for good, as far as the reserve can spare them. */
export function hostsToPowerOff(
  state: ClusterState,
  request: PlanRequest,
  plan: Plan,
  statuses: StepStatus[],
): string[] {
  // A host that is empty has lost its VMs one way or another, so only an arrival still needs it.
  const arrivals = plan.steps.filter((_, index) => isToCome(itemAt(statuses, index)));
  const awaited = new Set(arrivals.map(({ to }) => to.host));
  const unneeded = (plan.emptyHosts ?? []).filter((name) => !awaited.has(name));
  return hostsToSpare(state, request, { ...plan, emptyHosts: unneeded }, 'full');
}

/** Those of a plan's empty hosts that are enabled and empty, and that the reserves can do without. */
export function hostsToSpare(
  state: ClusterState,
  { goal, scope }: PlanRequest,
  { emptyHosts = [], exemptions }: Plan,
  depth: Depth,
): string[] {
  if (goal.kind !== 'consolidate') return [];
  let spared = emptyHosts
    .flatMap((name) => state.findHost(name) ?? [])
    .filter((host) => host.spec.status === 'enabled' && host.holdings.size === 0)
    .filter((host) => !host.spec.holds?.length);
  if (goal.reserve && spared.length > 0) {
    spared = beyondReserve(state, goal.reserve, hostsInScope(state, scope), spared);
  }
  if (goal.failureReserve !== false && spared.length > 0) {
    spared = beyondFailureReserve(state, spared, depth, exemptions);
  }
  return spared.map(({ name }) => name);
}

function beyondReserve(
  state: ClusterState,
  reserve: { flavor: string; count: number },
  scope: HostState[],
  empty: HostState[],
): HostState[] {
  const flavor = state.flavors.get(reserve.flavor);
  if (!flavor) return [];
  const slotsOn = (hosts: HostState[]) => countSlots(state, newVm('', flavor), hosts);
  let spare = slotsOn(scope) - reserve.count;
  const spared: HostState[] = [];
  for (const host of empty) {
    const slots = slotsOn([host]);
    if (slots > spare) continue;
    spare -= slots;
    spared.push(host);
  }
  return spared;
}

/**
 * A `full` check decides what is powered off, and must not be made in a trial. A `forecast` is made
 * before every step, so on a large cluster it looks at the failure of only some hosts.
 */
export type Depth = 'full' | 'forecast';

/** About 50 ms, which covers every host of a cluster with 3,000 VMs. */
const WORK_ON_FORECAST = 50_000;

/** By the state's stamp: a full check takes a second at 1,000 hosts, and every view of the plan asks. */
const lastFullChecks = new WeakMap<object, { question: string; spared: Set<string> }>();

/** Those of some empty hosts that can be powered off, and leave room for a host failure. */
function beyondFailureReserve(
  state: ClusterState,
  empty: HostState[],
  depth: Depth,
  exemptions: Exemptions = { hosts: [], flavors: [] },
): HostState[] {
  if (depth === 'forecast') return [...(forecast(state, empty, exemptions) ?? [])];
  const question = JSON.stringify([empty.map(({ name }) => name), exemptions]);
  let check = lastFullChecks.get(state.stamp);
  if (check?.question !== question) {
    const spared = new FailureReserve(state, exemptions, UNLIMITED).spare(empty) ?? [];
    check = { question, spared: new Set(Array.from(spared, ({ name }) => name)) };
    lastFullChecks.set(state.stamp, check);
  }
  const { spared } = check;
  return empty.filter(({ name }) => spared.has(name));
}

function forecast(
  state: ClusterState,
  empty: HostState[],
  exemptions: Exemptions,
): Set<HostState> | null {
  let workLeft = WORK_ON_FORECAST;
  const reserve = new FailureReserve(state, exemptions, {
    spend(work) {
      workLeft -= work;
    },
    isOver: () => workLeft <= 0,
  });
  return reserve.spare(empty) ?? (workLeft <= 0 ? reserve.estimateSpare(empty) : null);
}
