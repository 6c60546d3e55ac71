import { z } from 'zod';
import { cleanMetadata, withUniqueNames } from '@/lib/drivers/clean-text';
import type { Reading } from '@/lib/drivers/reading';
import { hostOfUnknownSize } from '@/lib/drivers/stand-in-host';
import type { Aggregate } from '@/lib/model/cluster';
import { addCount, compareNames, groupBy } from '@/lib/model/collections';
import { MAX_CPU_ID } from '@/lib/model/cpu-set';
import { nameSchema } from '@/lib/model/fields';
import { type Host, type HostStatus, hostSchema } from '@/lib/model/host';
import { layoutFromTotals } from '@/lib/model/partly-known';
import { allocatable } from '@/lib/scheduler/state/host-state';
import { listAll } from '../api/paging';
import type { Session } from '../api/session';
import type { Inventory, Providers, Stock } from './providers';
import { listServices, statusOf } from './services';

const STANDARD_CLASSES = ['VCPU', 'PCPU', 'MEMORY_MB', 'DISK_GB'];

/** It mirrors the host's status. */
const DISABLED_TRAIT = 'COMPUTE_STATUS_DISABLED';

const hypervisorSchema = z.object({
  /** Also the id of its resource provider. */
  id: z.string(),
  hypervisor_type: z.string().nullable(),
  service: z.object({ host: z.string() }),
});

/** Named as their services are: aggregates, servers and migrations all use that name. */
export async function readHosts(reading: Reading<Session>, providers: Providers): Promise<Host[]> {
  const { session } = reading;
  const services = await listServices(session);
  const hypervisors = await listAll(session, {
    path: '/os-hypervisors/detail',
    key: 'hypervisors',
    item: hypervisorSchema,
  });
  const nodesByHost = groupBy(hypervisors, ({ service }) => service.host);
  const trees = groupBy(await providers.list(), (provider) => provider.root_provider_uuid);

  const servicesByHost = new Map(services.map((service) => [service.host, service]));
  const hosts = await reading.map('Reading hosts', [...servicesByHost], async ([name, service]) => {
    const [node, ...otherNodes] = nodesByHost.get(name) ?? [];
    if (otherNodes.length > 0 || node?.hypervisor_type === 'ironic') {
      reading.note('Services that manage bare metal or several nodes are left out', name);
      return [];
    }
    if (nameSchema.safeParse(name).data !== name) {
      reading.note('Hosts with unusable names are left out', service.id);
      return [];
    }
    const stocks: Stock[] = [];
    for (const provider of trees.get(node?.id ?? '') ?? []) {
      stocks.push(await providers.stockOf(provider));
    }
    const host = hostFrom(name, statusOf(service), stocks);
    if (!host)
      reading.note('Placement has no usable inventory for some hosts, so they take no VM', name);
    return [host ?? hostOfUnknownSize(name, statusOf(service))];
  });
  return hosts.flat().sort((a, b) => compareNames(a.name, b.name));
}

/** A host's child providers, such as its GPUs, count as part of it. */
function hostFrom(name: string, status: HostStatus, stocks: Stock[]): Host | undefined {
  const [shared, dedicated, memory, disk] = STANDARD_CLASSES.map((resource) =>
    merge(stocks.flatMap(({ inventories }) => inventories[resource] ?? [])),
  );
  const dedicatedCpus = dedicated ? capacityOf(dedicated) : 0;
  const sharedCpus = shared?.total ?? 0;
  if (!memory || dedicatedCpus + sharedCpus > MAX_CPU_ID) return undefined;
  const traits = new Set(stocks.flatMap((stock) => stock.traits));
  traits.delete(DISABLED_TRAIT);
  return hostSchema.safeParse({
    name,
    status,
    ...layoutFromTotals({ dedicatedCpus, sharedCpus, memoryMiB: memory.total }),
    cpuRatio: shared?.allocation_ratio,
    ramRatio: memory.allocation_ratio,
    diskRatio: disk?.allocation_ratio,
    diskGiB: disk?.total,
    reservedCpus: shared?.reserved,
    reservedMemoryMiB: memory.reserved,
    reservedDiskGiB: disk?.reserved,
    traits: [...traits].sort(),
    resources: otherResources(stocks),
  }).data;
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
  return allocatable(total, reserved, allocation_ratio);
}

function otherResources(stocks: Stock[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [resource, inventory] of stocks.flatMap((each) => Object.entries(each.inventories))) {
    if (STANDARD_CLASSES.includes(resource)) continue;
    addCount(counts, resource, capacityOf(inventory));
  }
  // Link bandwidth, in kilobits a second, can pass what an amount holds.
  return Object.fromEntries(
    Array.from(counts, ([resource, amount]) => [resource, Math.min(amount, 2 ** 31 - 1)]),
  );
}

const aggregateSchema = z.object({
  id: z.number().transform(String),
  name: z.string(),
  hosts: z.array(z.string()).catch([]),
  metadata: z.record(z.string(), z.string()).catch({}),
});

export async function listAggregates(session: Session) {
  const listing = { path: '/os-aggregates', key: 'aggregates', item: aggregateSchema };
  return withUniqueNames(await listAll(session, listing));
}

export async function readAggregates(session: Session, hosts: Host[]): Promise<Aggregate[]> {
  const known = new Set(hosts.map((host) => host.name));
  return (await listAggregates(session)).map(({ name, metadata, hosts: members }) => ({
    name,
    metadata: cleanMetadata(metadata),
    hosts: [...new Set(members)].filter((host) => known.has(host)).sort(compareNames),
  }));
}
