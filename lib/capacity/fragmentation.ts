import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { checkCreatable, newVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { countPooledSlots, countSlots } from './slots';

export interface FlavorRoom {
  flavor: Flavor;
  slots: number;
  /** The slots that there would be if free room lay in one piece. */
  pooledSlots: number;
}

/** Leaves out the flavors of which no VM can be created. */
export function roomByFlavor(state: ClusterState, hosts = state.hosts): FlavorRoom[] {
  return state.catalog.flavors.flatMap((flavor) => {
    const like = newVm('', flavor);
    const counted = attempt(() => {
      checkCreatable(state, like);
      return countSlots(state, like, hosts);
    });
    if (counted.error) return [];
    const pooledSlots = Math.max(counted.value, countPooledSlots(state, like, hosts));
    return { flavor, slots: counted.value, pooledSlots };
  });
}

/** The share of slots that scattered room costs, in percent. A flavor weighs as much as its vCPUs. */
export function fragmentationOf(rooms: FlavorRoom[]): number {
  const possible = rooms.filter(({ pooledSlots }) => pooledSlots > 0);
  const weight = sum(possible, ({ flavor }) => flavor.vcpus);
  const lost = sum(possible, (room) => room.flavor.vcpus * (1 - room.slots / room.pooledSlots));
  return weight === 0 ? 0 : (100 * lost) / weight;
}

/** The flavor that scattered room costs the most vCPUs, if it costs any. */
export function worstHitFlavor(rooms: FlavorRoom[]): Flavor | undefined {
  const lostVcpus = (room: FlavorRoom) => room.flavor.vcpus * (room.pooledSlots - room.slots);
  const hit = rooms.filter((room) => lostVcpus(room) > 0);
  return hit.sort((a, b) => lostVcpus(b) - lostVcpus(a))[0]?.flavor;
}
