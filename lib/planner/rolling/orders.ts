import { range } from '@/lib/model/collections';
import type { Random } from '@/lib/model/random';
import type { HostState } from '@/lib/scheduler/state/host-state';

/*
 * A VM moves twice if the hosts that are done have no room for it. Their room grows with each
 * wave, so the order of the hosts decides the moves.
 */

type Measure = (host: HostState) => number;

const vmCount: Measure = ({ used }) => used.vms;
const memory: Measure = ({ used }) => used.memoryMiB;
const version: Measure = ({ spec }) => spec.hypervisorVersion ?? 0;
/** What each wave frees for the next, against the VMs that it may have to move twice. */
const roomPerVm: Measure = ({ capacity, used }) => capacity.memoryMiB / (used.vms + 1);

function ascending(hosts: readonly HostState[], measure: Measure): HostState[] {
  return hosts
    .map((host) => ({ host, size: measure(host) }))
    .sort((a, b) => a.size - b.size)
    .map(({ host }) => host);
}

/** Keeps the first wave, and deals the other hosts out so that all later waves weigh alike. */
function levelled(hosts: HostState[], waveSize: number): HostState[] {
  const rest = ascending(hosts.slice(waveSize), memory);
  const waves = Math.ceil(rest.length / waveSize);
  const dealt = range(0, waves).flatMap((wave) => rest.filter((_, at) => at % waves === wave));
  return [...hosts.slice(0, waveSize), ...dealt];
}

export interface Order {
  hosts: HostState[];
  /** A host whose VMs would have to move twice gives way to one whose VMs need not. */
  defers: boolean;
}

/** The orders to begin with. */
export function firstOrders(hosts: readonly HostState[], waveSize: number): Order[] {
  const sorted = [vmCount, (host: HostState) => -roomPerVm(host), memory].map((measure) =>
    ascending(hosts, measure),
  );
  // The VMs of the newest hypervisors have the fewest hosts, so they leave while those have room.
  const newestFirst = ascending(ascending(hosts, vmCount), (host) => -version(host));
  const orders = [
    ...sorted,
    ...sorted.map((order) => levelled(order, waveSize)),
    newestFirst,
    [...hosts],
  ];
  return orders.flatMap((order) => [false, true].map((defers) => ({ hosts: order, defers })));
}

const MOST_SHIFTED = 3;
const DEFERRING_SHARE = 0.25;

/** A neighbour of an order: a few of the hosts that caused extra moves or waves take other places. */
export function shifted(
  hosts: readonly HostState[],
  suspects: readonly HostState[],
  random: Random,
): Order {
  let order = [...hosts];
  for (const _ of range(0, random.between(1, MOST_SHIFTED))) {
    const host = random.pick(suspects.length > 0 ? suspects : hosts);
    const others = order.filter((other) => other !== host);
    order = others.toSpliced(random.between(0, others.length), 0, host);
  }
  return { hosts: order, defers: random.next() < DEFERRING_SHARE };
}
