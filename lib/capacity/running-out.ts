import { addCount } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { daysLeftIn, type Forecast } from './forecast/forecast';
import { type FlavorRoom, roomByFlavor } from './score';

/** A flavor runs low with no more slots than this share of its VMs. */
const LOW_SHARE = 0.05;
const SOON_DAYS = 14;

export interface RunningOut {
  flavor: string;
  /** A sentence. */
  why: string;
}

/** The flavors that are expected to have no room soon. */
export function fillingFlavors({ scopes }: Forecast): string[] {
  return scopes
    .filter((scope) => scope.flavor && (daysLeftIn(scope) ?? Infinity) <= SOON_DAYS)
    .map(({ name }) => name);
}

/**
 * The flavors that have run out, or soon will, and to which scattered room would give more slots.
 * Those with no slot come first, and then those that lose the most vCPUs.
 */
export function flavorsRunningOut(state: ClusterState, filling: string[]): RunningOut[] {
  const inUse = new Map<string, number>();
  for (const host of state.hosts) {
    for (const [name, vms] of host.used.flavors) addCount(inUse, name, vms);
  }

  function whyShort({ flavor, slots }: FlavorRoom): string | null {
    const vms = inUse.get(flavor.name) ?? 0;
    const left = `${flavor.name} has ${count(slots, 'slot')} left`;
    if (slots === 0) return `${flavor.name} has no slot left.`;
    if (slots === 1) return `${left}.`;
    if (slots <= LOW_SHARE * vms) return `${left}, beside ${formatNumber(vms)} in use.`;
    return filling.includes(flavor.name)
      ? `${left}, and is forecast to have none within ${SOON_DAYS} days.`
      : null;
  }

  const lostVcpus = (room: FlavorRoom) => room.flavor.vcpus * (room.pooledSlots - room.slots);
  return roomByFlavor(state)
    .filter((room) => lostVcpus(room) > 0)
    .sort((a, b) => Math.sign(a.slots) - Math.sign(b.slots) || lostVcpus(b) - lostVcpus(a))
    .flatMap((room) => {
      const why = whyShort(room);
      return why ? { flavor: room.flavor.name, why } : [];
    });
}
