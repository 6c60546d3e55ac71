import { z } from 'zod';
import { addCount, compareNames } from '@/lib/model/collections';
import type { CpuModel } from '@/lib/model/cpu-model';
import type { Provider } from '@/lib/model/devices';
import { labelSchema } from '@/lib/model/fields';

const STANDARD_CLASSES = ['VCPU', 'PCPU', 'MEMORY_MB', 'DISK_GB'];

/** Nova gives it to a host whose service is disabled. It is a status, and no trait of ours. */
export const DISABLED_TRAIT = 'COMPUTE_STATUS_DISABLED';

export interface Inventory {
  total: number;
  reserved: number;
  allocation_ratio: number;
}

/** Undefined where a driver other than libvirt's writes something else. */
export const cpuInfoSchema = z
  .object({ vendor: labelSchema, model: labelSchema, features: z.array(z.string()) })
  .transform(({ features, ...names }): CpuModel | undefined => ({
    ...names,
    flags: features.toSorted().join(' '),
  }))
  .catch(undefined);

export interface ProviderStock {
  name: string;
  /** By resource class. */
  inventories: Record<string, Inventory>;
  traits: string[];
}

/** The children of a host's provider that give something, each a pool of its own. */
export function providersOf(children: ProviderStock[]): Provider[] {
  return children
    .map(({ name, inventories, traits }) => ({
      name,
      resources: otherResources([inventories]),
      traits: traits.toSorted(),
    }))
    .filter(({ resources }) => Object.keys(resources).length > 0)
    .sort((a, b) => compareNames(a.name, b.name));
}

/** Such a node is given out whole, and holds no VMs. */
export function isBareMetal(hypervisorType: string | null | undefined): boolean {
  return hypervisorType?.toLowerCase() === 'ironic';
}

export function hostTraitsOf(reported: string[]): string[] {
  return [...new Set(reported)].filter((trait) => trait !== DISABLED_TRAIT).sort();
}

/** What the inventories of a host's providers, each by resource class, say of the host. */
export function readInventories(providers: Record<string, Inventory>[]) {
  const [shared, dedicated, memory, disk] = STANDARD_CLASSES.map((resource) =>
    merge(providers.flatMap((inventories) => inventories[resource] ?? [])),
  );
  return {
    dedicatedCpus: dedicated ? capacityOf(dedicated) : 0,
    sharedCpus: shared?.total ?? 0,
    memoryMiB: memory?.total,
    diskGiB: disk?.total,
    cpuRatio: shared?.allocation_ratio,
    ramRatio: memory?.allocation_ratio,
    diskRatio: disk?.allocation_ratio,
    reservedCpus: shared?.reserved,
    reservedMemoryMiB: memory?.reserved,
    reservedDiskGiB: disk?.reserved,
    resources: otherResources(providers),
  };
}

function merge([first, ...others]: Inventory[]): Inventory | undefined {
  if (!first) return undefined;
  return others.reduce(
    (merged, { total, reserved, allocation_ratio }) => ({
      total: merged.total + total,
      reserved: merged.reserved + reserved,
      allocation_ratio: Math.min(merged.allocation_ratio, allocation_ratio),
    }),
    first,
  );
}

function capacityOf({ total, reserved, allocation_ratio }: Inventory): number {
  return Math.floor((total - reserved) * allocation_ratio);
}

function otherResources(providers: Record<string, Inventory>[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [resource, inventory] of providers.flatMap((each) => Object.entries(each))) {
    if (STANDARD_CLASSES.includes(resource)) continue;
    addCount(counts, resource, capacityOf(inventory));
  }
  // Link bandwidth, in kilobits a second, can pass what an amount holds.
  return Object.fromEntries(
    Array.from(counts, ([resource, amount]) => [resource, Math.min(amount, 2 ** 31 - 1)]),
  );
}
