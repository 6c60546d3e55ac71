import { z } from 'zod';
import { cpuSetSchema, parseCpuSet } from '@/lib/model/cpu-set';
import { conflict, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Placement, Vm } from '@/lib/model/vm';
import { keepingPins, onCpus } from '@/lib/scheduler/repin';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { isMendedByRepin, mistuningsOf } from '@/lib/scheduler/tuning';
import { beginOperation, type NewOperation, requireAvailable } from '../operations/begin';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { viewCluster } from '../store/read-cluster';

export const repinSchema = z.strictObject({
  cpus: cpuSetSchema
    .default('')
    .describe('Such as `4-5`. Without it, only the pins that must move do.'),
});

function requireRepins({ platform }: ClusterState): void {
  if (platform.hasScheduler)
    throw conflict(`${platform.name} chooses the pins itself. A migration gives a VM new ones.`);
}

/** Both sets of pins are held until it has ended. */
export function beginRepin(
  change: ClusterChange,
  vm: Vm,
  to: Placement,
  plan?: NewOperation['plan'],
): Promise<string> {
  return beginOperation(change, { kind: 'repin', vm, target: { ...to, flavor: vm.flavor }, plan });
}

/** Sets a running VM's pins, range and shares, with no migration. */
export function repinVm(
  actor: Actor,
  cluster: string,
  vmId: string,
  input: unknown,
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { state } = change;
    const { cpus } = parseInput(repinSchema, input);
    const vm = state.vm(vmId);
    requireRepins(state);
    await requireAvailable(change, 'repin', vm);
    const from = state.heldPlacement(vm);
    if (!from) throw conflict(`${vm.name} is on no host.`);
    const to = cpus ? onCpus(state, vm, from, parseCpuSet(cpus)) : keepingPins(state, vm, from);
    if (typeof to === 'string') throw conflict(to, 'cpus');
    return beginRepin(change, vm, to);
  });
}

/** Each VM sees the pins of those before it, so that of two on one CPU only one moves. */
function planRepins(state: ClusterState, host: string) {
  const repins: { vm: Vm; to: Placement }[] = [];
  const obstacles: string[] = [];
  state.trial(() => {
    for (const vm of state.host(host).vmIds.map((id) => state.vm(id))) {
      if (!vm.placement || !mistuningsOf(state, vm).some(isMendedByRepin)) continue;
      const to = keepingPins(state, vm, vm.placement);
      if (typeof to === 'string') obstacles.push(to);
      else repins.push({ vm, to });
      if (typeof to !== 'string') state.put({ ...vm, placement: to });
    }
  });
  return { repins, obstacles };
}

/** What differs on a host from what Headroom would set, and how many VMs a repin would mend. */
export async function viewMistunings(
  actor: Actor,
  cluster: string,
  host: string,
): Promise<{ texts: string[]; repins: number }> {
  const { state } = await viewCluster(actor, cluster);
  if (state.platform.hasScheduler) return { texts: [], repins: 0 };
  const { repins, obstacles } = planRepins(state, host);
  const found = state.host(host).vmIds.flatMap((id) => mistuningsOf(state, state.vm(id)));
  return { texts: [...found.map(({ text }) => text), ...obstacles], repins: repins.length };
}

/** Repins each VM of a host that needs it, as after a new core split. Gives the operations' ids. */
export function repinHost(actor: Actor, cluster: string, host: string): Promise<string[]> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { name } = change.state.host(host);
    requireRepins(change.state);
    const { repins, obstacles } = planRepins(change.state, name);
    if (repins.length === 0) throw conflict(obstacles[0] ?? `No VM on ${host} needs a repin.`);
    const ids: string[] = [];
    for (const { vm, to } of repins) ids.push(await beginRepin(change, vm, to));
    return ids;
  });
}
