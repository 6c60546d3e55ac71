import { cleanName } from '@/lib/drivers/clean-text';
import type { Reading } from '@/lib/drivers/reading';
import { ephemeralGiBOf } from '@/lib/formats/nova/flavor';
import { priorityAskedFor, zoneAskedFor } from '@/lib/formats/nova/server';
import { cached, canonicalJson } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import { requirementsOf } from '@/lib/model/requirements';
import type { Claim, Vm } from '@/lib/model/vm';
import { isUnderWay, listMigrations, type Server } from '../api/servers';
import type { Session } from '../api/session';
import { readAmounts, readStandIn } from './allocations';
import { readFault } from './faults';
import { readCopy } from './flavors';
import { propertiesOf, readImageProperties } from './images';
import { factsOfPorts, readPorts } from './ports';
import { reportOn } from './report';

/** What a VM refers to. */
export interface Surroundings {
  hosts: ReadonlyMap<string, Host>;
  /** Names by id. */
  projects: Record<string, string>;
  /** The name of its group, by server id. */
  groups: Record<string, string>;
  flavors: Flavor[];
  zoneOf(host: string): string;
  /** The servers that Headroom created, by id. */
  createdBy: Record<string, string>;
}

const PINNING_IMAGE = { hw_cpu_policy: 'dedicated' };

/** Leaves out the servers of bare metal, with a note. */
export async function readVms(
  reading: Reading<Session>,
  servers: Server[],
  around: Surroundings,
): Promise<Vm[]> {
  const shared = flavorSharer(around.flavors);
  const { session } = reading;
  const ports = await readPorts(session, servers);
  if (!ports) reading.note('Neutron does not answer, so the SR-IOV ports of servers are unknown');
  const vms = await reading.map('Reading pins', servers, async (server): Promise<Vm[]> => {
    const name = cleanName(server.name ?? '', server.id);
    if (server.host && !around.hosts.has(server.host)) {
      reading.note('Servers that are not on a listed host are left out', name);
      return [];
    }
    const bootsFromVolume = await isVolumeBacked(session, server);
    const copy = readCopy(server, bootsFromVolume) ?? {
      flavor: await readStandIn(session, server),
      isWhole: true,
    };
    if (copy.flavor.standIn) {
      reading.note('The sizes of some servers are unknown, so they are not moved', name);
    }
    if (!copy.isWhole) {
      reading.note('Some servers have extra specs that cannot be read, and are not moved', name);
    }
    const host = around.hosts.get(server.host ?? '');
    const flavor = shared(copy.flavor);
    const imageProperties = await readProperties(reading, server, flavor, host);
    const sources = { flavor, ...(imageProperties && { imageProperties }) };
    const { cloudState, ...report } = await reportOn(session, server, sources);
    const fault = await readFault(session, server);
    const addresses = Object.values(server.addresses).flat();
    const vm: Vm = {
      id: server.id,
      name,
      project: around.projects[server.tenant_id] ?? server.tenant_id,
      ...sources,
      priority: priorityAskedFor(server.metadata) ?? null,
      group: around.groups[server.id] ?? null,
      ...zonesOf(server, around),
      hostAffinity: null,
      movable: copy.isWhole,
      highlyAvailable: false,
      publicIp: addresses.some((address) => address['OS-EXT-IPS:type'] === 'floating'),
      ...report,
      ...(cloudState && { cloudState }),
      ...(fault && { fault }),
      ...(bootsFromVolume && { bootsFromVolume }),
      ...(server.scheduler_hints !== undefined && {
        hints: Object.keys(server.scheduler_hints ?? {}).map((hint) => cleanName(hint)),
      }),
      ...(ports &&
        server.host &&
        factsOfPorts(ports.get(server.id) ?? [], requirementsOf(sources).pciNumaPolicy)),
      claim: await readClaim(reading.session, server, around),
    };
    return [vm];
  });
  return vms.flat();
}

/** A server that boots from a volume may still name an image, and then only Placement tells. */
async function isVolumeBacked(
  session: Session,
  { id, image, flavor, hasVolumes }: Server,
): Promise<boolean> {
  if (!image) return true;
  if (!hasVolumes || !flavor?.disk) return false;
  const amounts = await readAmounts(session, id);
  const otherDisks = ephemeralGiBOf(flavor.ephemeral, flavor.swap);
  return Object.keys(amounts).length > 0 && (amounts.DISK_GB ?? 0) <= otherDisks;
}

/** Those that its image had when it was created. Undefined where nothing tells. */
async function readProperties(
  reading: Reading<Session>,
  server: Server,
  flavor: Flavor,
  host: Host | undefined,
): Promise<Metadata | undefined> {
  const { session } = reading;
  const { image, id, name } = server;
  if (image?.properties) return propertiesOf(image.properties);
  // An image may have been edited since, but hardly since a server failed to boot from it.
  if (!host) {
    const mayHaveFailed = server.vmState === 'error' || server.status === 'DELETED';
    return image && mayHaveFailed ? readImageProperties(session, image.id) : undefined;
  }

  // Placement shows the dedicated CPUs that an image's CPU policy has taken.
  const imageHasSay = requirementsOf({ flavor, imageProperties: PINNING_IMAGE }).flavor !== flavor;
  if (!imageHasSay || host.dedicatedSet === '' || !(await readAmounts(session, id)).PCPU)
    return undefined;
  reading.note(
    'Some servers are pinned by their image, and count as dedicated',
    cleanName(name ?? '', id),
  );
  return PINNING_IMAGE;
}

/** Before microversion 2.96 the zone that was asked for is known only of the servers that we created. */
function zonesOf(server: Server, around: Surroundings): Pick<Vm, 'zone' | 'presumedZone'> {
  const { pinned_availability_zone: pinned, metadata, host, id } = server;
  const asked = zoneAskedFor(pinned, metadata);
  if (asked) return { zone: cleanName(asked) };
  const isKnownFree = asked === null || Object.hasOwn(around.createdBy, id);
  return isKnownFree || !host ? { zone: null } : { zone: null, presumedZone: around.zoneOf(host) };
}

/** Equal copies become one object, which is the catalog's own if they still match it. */
function flavorSharer(catalog: Flavor[]): (copy: Flavor) => Flavor {
  const keyOf = ({ cloudId: _id, projects: _projects, ...rest }: Flavor) => canonicalJson(rest);
  const known = new Map(catalog.map((flavor) => [keyOf(flavor), flavor]));
  return (copy) => cached(known, keyOf(copy), () => copy);
}

export function isBusy({ task, vmState }: Server): boolean {
  return task !== null || vmState === 'resized';
}

/** The states of a resize in which the server has its new flavor. */
const RESIZED = ['finished', 'confirming', 'reverting'];

/** The other host of a migration: its destination, or until it is confirmed, its source. */
async function readClaim(
  session: Session,
  server: Server,
  { hosts }: Surroundings,
): Promise<Claim | null> {
  if (!isBusy(server) || !server.host) return null;
  const [latest] = await listMigrations(session, { instance_uuid: server.id });
  if (!latest || !isUnderWay(latest)) return null;
  const host = latest.dest_compute === server.host ? latest.source_compute : latest.dest_compute;
  if (!host || !hosts.has(host)) return null;
  if (latest.migration_type !== 'resize') return host === server.host ? null : { host, cells: [] };
  // Placement has the new size under the server's id, and the old under the migration's
  // (nova/conductor/tasks/migrate.py, replace_allocation_with_migration).
  const hasNewSize =
    host === server.host ? RESIZED.includes(latest.status) : host === latest.source_compute;
  const id = hasNewSize ? (latest.uuid ?? server.id) : server.id;
  const flavor = await readStandIn(session, { ...server, id });
  return { host, cells: [], ...(flavor.standIn === 'measured' && { flavor }) };
}
