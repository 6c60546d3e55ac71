import { groupBy, itemAt, sum } from '@/lib/model/collections';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { POOLS, type Pools } from '../flavor-tally';
import { capacityInForce } from '../ratio-drift';
import type { Refugee } from './restart';

/** Why `vms` cannot all restart, whatever is tried. */
export type Proof = { vms: Vm[] } & (
  | { kind: 'slots'; flavor: string; room: number }
  | { kind: 'sum'; pool: keyof Pools; needed: number; free: number }
  | { kind: 'rule' }
);

/** More VMs of one kind than all the other hosts have room for. */
export function proveBySlots(failed: HostState, refugees: Refugee[]): Proof | null {
  for (const [refuges, alike] of groupBy(refugees, (each) => each.refuges)) {
    // One of the hosts found may be the failed one.
    if (!refuges.isComplete || refuges.isInDoubt || refuges.found.length > alike.length) continue;
    const room = sum(refuges.found, ({ host, ceiling }) => (host === failed ? 0 : ceiling));
    if (room >= alike.length) continue;
    const vms = alike.map(({ vm }) => vm);
    return { kind: 'slots', vms, flavor: itemAt(vms, 0).flavor.name, room };
  }
  return null;
}

/** More of a resource than is free on all the hosts that could take any of them. */
export function proveBySum({ policy }: ClusterState, refugees: Refugee[]): Proof | null {
  for (const pool of POOLS) {
    const needy = refugees.filter(
      ({ vm, refuges, isExhaustive }) =>
        isExhaustive && !refuges.isInDoubt && shapeOf(vm.flavor)[pool] > 0,
    );
    const hosts = new Set(needy.flatMap(({ candidates }) => candidates));
    const needed = sum(needy, ({ vm }) => shapeOf(vm.flavor)[pool]);
    const free = sum(hosts, (host) =>
      Math.max(0, capacityInForce(host, policy)[pool] - host.used[pool]),
    );
    if (needed > free) return { kind: 'sum', vms: needy.map(({ vm }) => vm), pool, needed, free };
  }
  return null;
}
