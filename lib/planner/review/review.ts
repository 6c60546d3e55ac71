import { type FlavorRoom, roomByFlavor } from '@/lib/capacity/fragmentation';
import { type Score, scoreOf } from '@/lib/capacity/score';
import { itemAt, sum } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { excerpt } from '@/lib/scheduler/state/excerpt';
import type { Plan } from '../plan';
import { applyStep, hostsOf } from '../run/steps';
import { hostsInScope } from '../task';
import type { PlanRequest } from './request';

interface VmSummary {
  name: string;
  vcpus: number;
  memoryMiB: number;
}

/** What a plan would change, worked out on the cluster that it was made for. */
export interface Review {
  before: Score;
  after: Score;
  /** The flavors whose slots change, the largest gain first. */
  slots: { flavor: string; before: number; after: number }[];
  copiedMiB: number;
  /** For consolidating: what the empty hosts draw. */
  wattsSaved: number;
  /** Every VM that the plan names, by id, since it may be gone by the time someone looks. */
  vms: Record<string, VmSummary>;
}

export function reviewOf(state: ClusterState, request: PlanRequest, plan: Plan): Review {
  const hosts = hostsInScope(state, request.scope);
  function measure(): { rooms: FlavorRoom[]; score: Score } {
    const rooms = roomByFlavor(state, hosts);
    return { rooms, score: scoreOf(state, rooms, hosts) };
  }
  const before = measure();
  const after = state.trial(() => {
    for (const step of plan.steps) applyStep(state, step);
    return plan.steps.length === 0 ? before : measure();
  });

  const moves = plan.steps.filter((step) => step.kind === 'migrate');
  const poweredOff = request.goal.kind === 'consolidate' ? (plan.emptyHosts ?? []) : [];
  return {
    before: before.score,
    after: after.score,
    slots: changedSlots(before.rooms, after.rooms),
    copiedMiB: sum(moves, ({ vmId }) => state.vm(vmId).flavor.memoryMiB),
    wattsSaved: sum(
      poweredOff,
      (name) => state.host(name).spec.idleWatts ?? state.settings.planning.idleWatts,
    ),
    vms: summariseVms(state, request, plan),
  };
}

function changedSlots(before: FlavorRoom[], after: FlavorRoom[]): Review['slots'] {
  const changes = before.map(({ flavor, slots }, index) => ({
    flavor,
    before: slots,
    after: itemAt(after, index).slots,
  }));
  const gainedVcpus = (change: (typeof changes)[number]) =>
    change.flavor.vcpus * (change.after - change.before);
  return changes
    .filter((change) => change.after !== change.before)
    .sort((a, b) => gainedVcpus(b) - gainedVcpus(a))
    .map((change) => ({ ...change, flavor: change.flavor.name }));
}

function summariseVms(state: ClusterState, { goal }: PlanRequest, plan: Plan): Review['vms'] {
  const named = [...plan.steps, ...plan.blockers].map(({ vmId }) => vmId);
  const ids = goal.kind === 'make-room' ? [...named, ...goal.vmIds] : named;
  return Object.fromEntries(
    ids.map((id) => {
      const { name, flavor } = state.vm(id);
      return [id, { name, vcpus: flavor.vcpus, memoryMiB: flavor.memoryMiB }];
    }),
  );
}

/** Enough of the cluster to play a plan's steps. */
export function sceneOf(state: ClusterState, { steps }: Plan): Snapshot {
  const scene = excerpt(state, steps.flatMap(hostsOf));
  const starting = steps.filter((step) => step.kind === 'start').map((step) => state.vm(step.vmId));
  return { ...scene, vms: [...scene.vms, ...starting] };
}
