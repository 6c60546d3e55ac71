import { addCount } from '@/lib/model/collections';
import { type PciPool, poolServes } from '@/lib/model/devices';
import { isOwnName } from '@/lib/model/enforcement';
import type { Requirements } from '@/lib/model/requirements';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { pciDemandOf } from '@/lib/scheduler/devices/pci';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { cpuDrawOn } from '../cpu-draw';
import { capacityInForce } from '../ratio-drift';

/* A pool is `dedicated-cpus`, `shared-vcpus`, `memory`, a resource class such as `VGPU`, or `PCI vendor:product`. */

const LABELS = new Map([
  ['dedicated-cpus', 'dedicated CPUs'],
  ['shared-vcpus', 'shared vCPUs'],
  ['memory', 'memory'],
]);

export function labelOfPool(pool: string): string {
  return LABELS.get(pool) ?? pool;
}

export function formatAmount(pool: string, amount: number): string {
  return pool === 'memory' ? formatMiB(amount) : formatNumber(amount);
}

export interface Stock {
  used: number;
  capacity: number;
}

function poolOf({ tags }: PciPool): string {
  return `PCI ${tags.vendor_id}:${tags.product_id}`;
}

/** What a host has of each pool, and what its VMs take. */
export function stocksOf({ policy }: ClusterState, host: HostState): Map<string, Stock> {
  const { used, spec, devices } = host;
  const capacity = capacityInForce(host, policy);
  const stocks = new Map<string, Stock>([
    ['dedicated-cpus', { used: used.dedicatedCpus, capacity: capacity.dedicatedCpus }],
    ['shared-vcpus', { used: used.sharedVcpus, capacity: capacity.sharedVcpus }],
    ['memory', { used: used.memoryMiB, capacity: capacity.memoryMiB }],
  ]);
  for (const [name, total] of Object.entries(spec.resources))
    if (!isOwnName(name))
      stocks.set(name, { used: used.resources.get(name) ?? 0, capacity: total });
  for (const pci of devices?.pciPools ?? []) {
    const stock = stocks.get(poolOf(pci)) ?? { used: 0, capacity: 0 };
    stock.capacity += pci.total;
    stock.used += pci.total - (devices?.account.free.get(pci.name) ?? 0);
    stocks.set(poolOf(pci), stock);
  }
  return stocks;
}

/** What one such VM takes on a host, of each pool that it uses. */
export function drawOf(
  { settings }: ClusterState,
  host: HostState,
  shape: Requirements,
): Map<string, number> {
  const { dedicatedCpus, sharedVcpus } = cpuDrawOn(host, shape);
  const draw = new Map<string, number>();
  if (dedicatedCpus > 0) draw.set('dedicated-cpus', dedicatedCpus);
  if (sharedVcpus > 0) draw.set('shared-vcpus', sharedVcpus);
  draw.set('memory', shape.memoryMiB);
  for (const [name, amount] of shape.resources)
    if (amount > 0 && !isOwnName(name)) draw.set(name, amount);
  for (const request of pciDemandOf(shape, settings).requests) {
    const pci = host.devices?.pciPools.find((each) => poolServes(each, request));
    if (pci) addCount(draw, poolOf(pci), request.count);
  }
  return draw;
}
