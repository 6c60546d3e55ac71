import { addCount, groupBy, sum } from '@/lib/model/collections';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type FlavorRoom, roomByFlavor } from './fragmentation';
import { capacityInForce } from './ratio-drift';
import { type Score, scoreOf } from './score';

export interface ClassFigures {
  name: string;
  allocatedVcpus: number;
  /** How many more vCPUs of the class could start. */
  roomVcpus: number;
}

/** What is recorded of a cluster over time. */
export interface CapacityFigures {
  score: Score;
  classes: ClassFigures[];
  /** Differs once hosts are added or removed or a ratio changes, which moves room but is not demand. */
  supply: string;
}

export interface CapacityPoint extends CapacityFigures {
  at: Date;
  simulated: boolean;
}

export function figuresOf(state: ClusterState): CapacityFigures {
  const rooms = roomByFlavor(state);
  const vcpusByFlavor = new Map<string, number>();
  const vcpusByClass = new Map<string, number>();
  for (const vm of state.vms.values()) {
    if (!state.roomOf(vm)) continue;
    addCount(vcpusByFlavor, vm.flavor.name, vm.flavor.vcpus);
    addCount(vcpusByClass, vm.flavor.class, vm.flavor.vcpus);
  }
  const classes = Array.from(
    groupBy(rooms, ({ flavor }) => flavor.class),
    ([name, own]) => ({
      name,
      allocatedVcpus: vcpusByClass.get(name) ?? 0,
      roomVcpus: roomOfClass(own, vcpusByFlavor),
    }),
  );
  return { score: scoreOf(state, rooms), classes, supply: supplyOf(state) };
}

/** The mean of the flavors' room, each weighing as much as it is used. */
function roomOfClass(rooms: FlavorRoom[], vcpusByFlavor: Map<string, number>): number {
  const isUsed = rooms.some(({ flavor }) => vcpusByFlavor.has(flavor.name));
  const weight = ({ flavor }: FlavorRoom) => (isUsed ? (vcpusByFlavor.get(flavor.name) ?? 0) : 1);
  const weighted = sum(rooms, (room) => weight(room) * room.slots * room.flavor.vcpus);
  return Math.round(weighted / sum(rooms, weight));
}

function supplyOf({ hosts, policy }: ClusterState): string {
  const capacities = hosts.map((host) => capacityInForce(host, policy));
  return (['dedicatedCpus', 'sharedVcpus', 'memoryMiB'] as const)
    .map((amount) => sum(capacities, (capacity) => capacity[amount]))
    .join('/');
}
