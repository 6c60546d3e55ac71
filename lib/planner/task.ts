import { range } from '@/lib/model/collections';
import { invalid, notFound } from '@/lib/model/errors';
import { hypotheticalId, type Vm } from '@/lib/model/vm';
import { largestFirst } from '@/lib/scheduler/batch';
import { asEvacuated, vmsToEvacuate } from '@/lib/scheduler/evacuation';
import { newVm, standInFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { BalanceMeasure, Goal, PlanOptions } from './plan';

/** What a goal with a move limit optimises. */
type ObjectiveSpec =
  | { kind: 'slots'; like: Vm }
  | { kind: 'empty-hosts'; failureReserve: boolean }
  | { kind: 'spread'; measure: BalanceMeasure | undefined };

/** Every goal in the same terms, so that each solver is written once. */
export interface Task {
  /** VMs on no host that must have room after the last move, largest first. */
  pending: Vm[];
  /** The plan ends with their starts. Otherwise they only stand for room that must be there. */
  startsPending: boolean;
  /** The hosts that must end empty. */
  drained: ReadonlySet<HostState>;
  /** The hosts that take no VM, though they need not end empty. */
  avoided: ReadonlySet<HostState>;
  /** Null where only the number of moves counts. */
  objective: ObjectiveSpec | null;
  moveLimit: number;
  /** The hosts that may give up or take VMs. */
  scope: ReadonlySet<HostState>;
}

/** A task that asks for nothing yet, within the options' scope. */
export function openTask(state: ClusterState, options: PlanOptions): Task {
  return {
    pending: [],
    startsPending: false,
    drained: new Set(),
    // A host to avoid may have been deleted since it failed.
    avoided: new Set(options.avoidHosts?.flatMap((name) => state.findHost(name) ?? [])),
    objective: null,
    moveLimit: Infinity,
    scope: new Set(hostsInScope(state, options.scope)),
  };
}

export function taskOf(state: ClusterState, goal: Goal, options: PlanOptions): Task {
  const task = openTask(state, options);
  switch (goal.kind) {
    case 'make-room': {
      const vms = [...new Set(goal.vmIds)].map((id) => state.vm(id));
      const homeless = vms.filter((vm) => !state.heldPlacement(vm) && !vm.claim);
      const unfit = homeless.find((vm) => vm.cloudState);
      if (unfit) throw invalid(`${unfit.name} cannot be started while it is ${unfit.cloudState}.`);
      return { ...task, pending: largestFirst(homeless), startsPending: true };
    }
    case 'hold-room':
      return { ...task, pending: [standInFor(hypotheticalId('room', 0), goal.expected)] };
    case 'evacuate':
      return { ...task, pending: vmsToEvacuate(state.host(goal.host)).map(asEvacuated) };
    case 'drain': {
      const drained = new Set(goal.hosts.map((name) => state.host(name)));
      return { ...task, drained, scope: new Set([...task.scope, ...drained]) };
    }
    case 'defragment':
      return {
        ...task,
        objective: { kind: 'slots', like: standIn(state, goal.flavor, 0) },
        moveLimit: wholeNumber(goal.maxMigrations, 'maxMigrations'),
      };
    case 'balance':
      return {
        ...task,
        objective: { kind: 'spread', measure: goal.measure },
        moveLimit: wholeNumber(goal.maxMigrations, 'maxMigrations'),
      };
    case 'consolidate': {
      const { flavor, count } = goal.reserve ?? { flavor: '', count: 0 };
      return {
        ...task,
        pending: range(0, wholeNumber(count, 'reserve')).map((n) => standIn(state, flavor, n)),
        objective: { kind: 'empty-hosts', failureReserve: goal.failureReserve ?? true },
        moveLimit: wholeNumber(goal.maxMigrations, 'maxMigrations'),
      };
    }
  }
}

export function hostsInScope(state: ClusterState, scope: PlanOptions['scope'] = {}): HostState[] {
  const { aggregate, trait } = scope;
  const named = state.catalog.aggregates.find(({ name }) => name === aggregate);
  if (aggregate !== undefined && !named) throw notFound(`Aggregate ${aggregate}`);
  const members = named && new Set(named.hosts);
  return state.hosts.filter(
    (host) => (members?.has(host.name) ?? true) && (trait === undefined || host.traits.has(trait)),
  );
}

/** A VM that only measures room. */
function standIn(state: ClusterState, flavor: string, index: number): Vm {
  return newVm(hypotheticalId('room', index), state.flavor(flavor), { publicIp: false });
}

function wholeNumber(value: number, field: string): number {
  if (Number.isInteger(value) && value >= 0) return value;
  throw invalid(`${field} must be a whole number, 0 or more.`, field);
}
