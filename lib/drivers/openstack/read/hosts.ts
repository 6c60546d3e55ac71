import { z } from 'zod';
import { cleanMetadata, cleanName, withUniqueNames } from '@/lib/drivers/clean-text';
import type { Reading } from '@/lib/drivers/reading';
import {
  cpuInfoSchema,
  hostTraitsOf,
  isBareMetal,
  type ProviderStock,
  providersOf,
  readInventories,
} from '@/lib/formats/nova/host';
import type { Aggregate } from '@/lib/model/cluster';
import { compareNames, groupBy, pick, stated } from '@/lib/model/collections';
import { MAX_CPU_ID } from '@/lib/model/cpu-set';
import { hostProviderSchema, ownProviderId } from '@/lib/model/enforcement';
import { amountSchema, nameSchema } from '@/lib/model/fields';
import { type Host, type HostStatus, hostSchema } from '@/lib/model/host';
import { hostOfUnknownSize, layoutFromTotals } from '@/lib/model/partly-known';
import { PLAIN_HYPERVISORS } from '../api/microversions';
import { listAll } from '../api/paging';
import type { Session } from '../api/session';
import type { HostProviders } from './orphans';
import type { Providers } from './providers';
import { type ComputeService, listServices, statusOf } from './services';

const hypervisorSchema = z.object({
  /** Also the id of its resource provider. */
  id: z.string(),
  hypervisor_type: z.string().nullable(),
  hypervisor_version: amountSchema.optional().catch(undefined),
  cpu_info: cpuInfoSchema,
  service: z.object({ host: z.string() }),
});

/** Named as their services are: aggregates, servers and migrations all use that name. */
export async function readHosts(
  reading: Reading<Session>,
  providers: Providers,
): Promise<{ hosts: Host[]; hostProviders: HostProviders; services: ComputeService[] }> {
  const { session } = reading;
  const services = await listServices(session);
  const hypervisors = await listAll(session, {
    path: '/os-hypervisors/detail',
    key: 'hypervisors',
    item: hypervisorSchema,
    microversion: PLAIN_HYPERVISORS,
  });
  const nodesByHost = groupBy(hypervisors, ({ service }) => service.host);
  const trees = groupBy(await providers.list(), (provider) => provider.root_provider_uuid);

  const hostProviders = new Map<string, string[]>();
  const servicesByHost = new Map(services.map((service) => [service.host, service]));
  const hosts = await reading.map('Reading hosts', [...servicesByHost], async ([name, service]) => {
    const [node, ...otherNodes] = nodesByHost.get(name) ?? [];
    if (otherNodes.length > 0 || isBareMetal(node?.hypervisor_type)) {
      reading.note('Services that manage bare metal or several nodes are left out', name);
      return [];
    }
    if (nameSchema.safeParse(name).data !== name) {
      reading.note('Hosts with unusable names are left out', service.id);
      return [];
    }
    const stocks: ProviderStock[] = [];
    const tree = (trees.get(node?.id ?? '') ?? []).toSorted(
      (a, b) => Number(b.uuid === node?.id) - Number(a.uuid === node?.id),
    );
    for (const provider of tree)
      stocks.push({
        name: cleanName(provider.name, provider.uuid),
        ...(await providers.stockOf(provider)),
      });
    hostProviders.set(
      name,
      tree.map(({ uuid }) => uuid),
    );
    const ownAt = tree.findIndex(({ uuid }) => node && uuid === ownProviderId(node.id));
    const host = hostFrom(name, statusOf(service), stocks, stocks[ownAt]);
    if (!host)
      reading.note('Placement has no usable inventory for some hosts, so they take no VM', name);
    else if (host.diskGiB === null)
      reading.note('Some hosts have no disk of their own, and shared storage is not counted', name);
    const facts = stated({
      cpu: node?.cpu_info,
      hypervisorVersion: node?.hypervisor_version,
      provider: host && node && providerOf(node.id, stocks[ownAt]),
    });
    return [{ ...(host ?? hostOfUnknownSize(name, statusOf(service))), ...facts }];
  });
  return {
    hosts: hosts.flat().sort((a, b) => compareNames(a.name, b.name)),
    hostProviders,
    services,
  };
}

function providerOf(id: string, own: ProviderStock | undefined): Host['provider'] {
  const inventories = Object.entries(own?.inventories ?? {}).map(([name, inventory]) => [
    name,
    pick(inventory, ['total', 'reserved']),
  ]);
  return hostProviderSchema.safeParse({ id, ...(own && { own: Object.fromEntries(inventories) }) })
    .data;
}

/** The host's own provider comes first, then its children, such as its GPUs. */
function hostFrom(
  name: string,
  status: HostStatus,
  stocks: ProviderStock[],
  own: ProviderStock | undefined,
): Host | undefined {
  const [root, ...children] = stocks;
  const providers = providersOf(children.filter((child) => child !== own));
  const { dedicatedCpus, sharedCpus, memoryMiB, ...settings } = readInventories(
    stocks.map(({ inventories }) => inventories),
  );
  if (memoryMiB === undefined || dedicatedCpus + sharedCpus > MAX_CPU_ID) return undefined;
  return hostSchema.safeParse({
    name,
    status,
    ...layoutFromTotals({ dedicatedCpus, sharedCpus, memoryMiB }),
    ...settings,
    traits: hostTraitsOf(root?.traits ?? []),
    ...(providers.length > 0 && { providers }),
  }).data;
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
