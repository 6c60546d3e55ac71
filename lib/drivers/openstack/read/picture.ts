import { z } from 'zod';
import type { CloudPicture } from '@/lib/drivers/cloud';
import { OPERATION_KEY } from '@/lib/drivers/marks';
import type { Reading } from '@/lib/drivers/reading';
import { applyNovaRows } from '@/lib/formats/nova-database/apply';
import type { Aggregate } from '@/lib/model/cluster';
import { byName, canonicalJson, stated } from '@/lib/model/collections';
import { isHeadroomError } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import type { Vm } from '@/lib/model/vm';
import { zoneLookup } from '@/lib/model/zone';
import {
  releasesOffering,
  SHOWS_IMAGE_PROPERTIES,
  SHOWS_REQUESTED_ZONE,
} from '../api/microversions';
import { findServer, listServers, type Server } from '../api/servers';
import type { Session } from '../api/session';
import { readDatabase } from '../database';
import { listAccess, listFlavors, readFlavor } from './flavors';
import { groupFrom, listGroups } from './groups';
import { readAggregates, readHosts } from './hosts';
import { listImages, readImageProperties } from './images';
import { confirmOrphans, idOfOrphan, listSuspects, standInFor } from './orphans';
import { listProjects, withQuotas } from './projects';
import type { Providers } from './providers';
import { defaultZoneOf, disabledHostsAmong, listServices, silentHostsAmong } from './services';
import { isBusy, readVms } from './vms';

/** Allows for Nova's hosts having different clocks, and for rows that were committed late. */
const OVERLAP_MS = 60_000;

/** Deleted servers get archived, and Nova then no longer lists them as changes. */
const MAX_CURSOR_AGE_MS = 3_600_000;

export async function readPicture(
  reading: Reading<Session>,
  providers: Providers,
  cursorText: string | null,
): Promise<CloudPicture> {
  const { session } = reading;
  reading.progress('Signing in');
  const { hosts, hostProviders, services } = await readHosts(reading, providers);
  const hostNames = hosts.map((host) => host.name);
  const aggregates = await readAggregates(session, hosts);
  const defaultZone = defaultZoneOf(services, aggregates, hostNames);
  const at = session.clock.now();
  const before = usableCursor(parseCursor(cursorText), hostNames, at);

  const listed = await (before ? listChanged(reading, before) : listEvery(reading));
  // Nova leaves out the servers of a cell that has failed meanwhile, and this throws for one.
  await listServices(session);
  // After the servers, so that each of them finds its group and project.
  const groups = await listGroups(session);
  const groupNames = Object.fromEntries(
    groups.flatMap(({ name, members }) => members.map((id) => [id, name])),
  );
  const outdated = before ? [...before.busy, ...regrouped(before.groups, groupNames)] : [];
  const seen = await withServers(session, listed, outdated);
  const servers = [...seen.values()].flatMap((server) => server ?? []);
  const suspects = before?.orphans ?? (await listSuspects(reading, hostProviders, servers));
  const closed = new Set(
    hosts.filter(({ status }) => status !== 'enabled').map(({ name }) => name),
  );
  const orphans = await confirmOrphans(reading, hostProviders, suspects, closed);

  const usedBefore = Object.entries(before?.projects ?? {});
  const inUse = new Set([
    ...usedBefore.map(([id]) => id),
    ...servers.map((each) => each.tenant_id),
    ...orphans.map(({ projectId }) => projectId),
  ]);
  const projects = await listProjects(session, inUse);
  const projectNames = Object.fromEntries(projects.map(({ id, name }) => [id, name]));
  if (usedBefore.some(([id, name]) => name !== projectNames[id])) {
    return readPicture(reading, providers, null);
  }

  const flavors = await readFlavors(reading, projectNames);
  const createdBy = await creatorsOf(session, servers);
  const gone = listed.filter(({ status, host }) => status === 'DELETED' && !host);
  const around = {
    hosts: byName(hosts),
    projects: projectNames,
    groups: groupNames,
    flavors,
    zoneOf: zoneLookup(aggregates, defaultZone),
    createdBy,
  };
  const reported = { hosts, vms: await readVms(reading, servers, around) };
  const recorded = await withDatabase(reading, reported, before !== null);
  const pools = recorded ? poolNamesOf(recorded.hosts) : null;
  // The servers that have not changed hold their devices under the old names, or were never looked up.
  if (before && pools && canonicalJson(pools) !== canonicalJson(before.pools))
    return readPicture(reading, providers, null);
  const { vms } = recorded ?? reported;
  for (const orphan of orphans) {
    reading.note('Placement has allocations without a server, which hold room on', orphan.host);
    vms.push(standInFor(orphan, projectNames[orphan.projectId] ?? orphan.projectId));
  }
  const kept = new Set(vms.map((vm) => vm.id));
  const cursor: Cursor = {
    at,
    hosts: hostNames,
    projects: Object.fromEntries(Object.entries(projectNames).filter(([id]) => inUse.has(id))),
    groups: groupNames,
    pools,
    busy: servers.filter(isBusy).map((server) => server.id),
    orphans: orphans.map(({ consumer, host }) => ({ consumer, host })),
  };
  return {
    hosts: recorded?.hosts ?? hosts,
    aggregates,
    flavors,
    projects: await withQuotas(reading, projects),
    groups: groups.map(groupFrom),
    vms,
    usage: [],
    hasAllVms: !before,
    deletedVmIds: before
      ? [...seen.keys(), ...suspects.map(idOfOrphan)].filter((id) => !kept.has(id))
      : [],
    deletedFailures: (await readVms(reading, gone, around)).filter(({ fault }) => fault),
    silentHosts: silentHostsAmong(services),
    disabledHosts: disabledHostsAmong(services),
    settings: {
      ...stated({ defaultZone }),
      ...(await readImageSettings(reading, before === null)),
    },
    createdBy,
    cursor: JSON.stringify(cursor),
    novaReleases: await readReleases(reading, aggregates, recorded !== null),
    policy: null,
    notes: reading.notes(),
  };
}

/** Null without a database, and if it fails: the cluster then keeps what the last good read gave. */
async function withDatabase(
  reading: Reading<Session>,
  reported: { hosts: Host[]; vms: Vm[] },
  hasOnlyChanges: boolean,
) {
  const { database, ca } = reading.session.access;
  if (!database) return null;
  reading.progress("Reading Nova's database");
  try {
    const rows = await readDatabase(
      database,
      ca,
      hasOnlyChanges ? reported.vms.map(({ id }) => id) : undefined,
    );
    return applyNovaRows(reported, rows, (statement, host) => reading.note(statement, host));
  } catch (error) {
    if (!isHeadroomError(error)) throw error;
    reading.note(`${error.message} Layouts and devices are as they were last read`);
    return null;
  }
}

function poolNamesOf(hosts: Host[]): string[] {
  return [
    ...new Set(hosts.flatMap(({ pciPools = [] }) => pciPools.map(({ name }) => name))),
  ].sort();
}

/** Glance can have very many images, so only a whole read lists them. */
async function readImageSettings(
  reading: Reading<Session>,
  listsAll: boolean,
): Promise<CloudPicture['settings']> {
  const { session } = reading;
  const { image } = session.access;
  const images = listsAll ? await listImages(session) : undefined;
  const newVmImage = image ? await readImageProperties(session, image) : {};
  if (!newVmImage)
    reading.note(
      'Glance does not show the image for new VMs, so what it asks of a host is unknown',
    );
  return stated({ images, newVmImage });
}

function usableCursor(cursor: Cursor | null, hosts: string[], now: number): Cursor | null {
  if (!cursor || canonicalJson(cursor.hosts) !== canonicalJson(hosts)) return null;
  const ageMs = now - cursor.at;
  return ageMs > -OVERLAP_MS && ageMs < MAX_CURSOR_AGE_MS ? cursor : null;
}

async function listEvery(reading: Reading<Session>): Promise<Server[]> {
  const { session } = reading;
  const live = await listServers(session, {}, (done) => reading.progress('Reading servers', done));
  // Until it is reclaimed, a soft-deleted server holds its room.
  const lingering = await listServers(session, { deleted: 'true', status: 'SOFT_DELETED' });
  return [...live, ...lingering];
}

function listChanged(reading: Reading<Session>, { at }: Cursor): Promise<Server[]> {
  const query = { 'changes-since': new Date(at - OVERLAP_MS).toISOString() };
  return listServers(reading.session, query, (done) => reading.progress('Reading servers', done));
}

/** The listed servers and the named ones, by id. Null stands for one that is gone. */
async function withServers(session: Session, listed: Server[], ids: string[]) {
  const seen = new Map(listed.map((each) => [each.id, each.status === 'DELETED' ? null : each]));
  const missing = [...new Set(ids)].filter((id) => !seen.has(id));
  await session.http.map(missing, async (id) => seen.set(id, await findServer(session, id)));
  return seen;
}

async function readFlavors(
  reading: Reading<Session>,
  projectNames: Record<string, string>,
): Promise<Flavor[]> {
  const { session } = reading;
  const flavors = await reading.map('Reading flavors', await listFlavors(session), async (nova) => {
    const read = readFlavor(nova.name, nova);
    if (read.error) {
      reading.note(`Flavor ${nova.name} is left out. ${read.error.message.replace(/\.$/, '')}`);
      return [];
    }
    const flavor = { ...read.value, cloudId: nova.id };
    if (nova.isPublic) return [flavor];
    const projects = (await listAccess(session, nova)).flatMap((id) => projectNames[id] ?? []);
    return [{ ...flavor, projects: projects.sort() }];
  });
  return flavors.flat();
}

/** A tenant can copy the mark to another server, but not create one as our user. */
async function creatorsOf(session: Session, servers: Server[]): Promise<Record<string, string>> {
  const { user } = await session.identity();
  return Object.fromEntries(
    servers.flatMap(({ id, user_id, metadata }) => {
      const operationId = metadata[OPERATION_KEY];
      return operationId && user_id === user.id ? [[id, operationId]] : [];
    }),
  );
}

async function readReleases(
  reading: Reading<Session>,
  aggregates: Aggregate[],
  hasDatabase: boolean,
): Promise<number[]> {
  const offered = await reading.session.offered();
  if (hasDatabase) return releasesOffering(offered);
  if (offered < SHOWS_IMAGE_PROPERTIES) {
    reading.note(
      'This Nova does not show the image properties of its servers, such as NUMA nodes or a TPM. Its database does',
    );
  }
  const hasZones = aggregates.some(({ metadata }) => metadata.availability_zone);
  if (hasZones && offered < SHOWS_REQUESTED_ZONE) {
    reading.note(
      'This Nova does not show which servers are bound to their zone, so each stays in the zone where it is until you let it leave',
    );
  }
  return releasesOffering(offered);
}

/**
 * A VM names its host, project and group, and those can change while Nova's record of the server
 * does not. The cursor keeps enough of the last read to tell which VMs that has outdated.
 */
const cursorSchema = z.object({
  /** When the read began, on Nova's clock. */
  at: z.number(),
  hosts: z.array(z.string()),
  /** The name of each project that had servers, by its id. */
  projects: z.record(z.string(), z.string()),
  /** The name of its group, by server id. */
  groups: z.record(z.string(), z.string()),
  /** The names of the PCI pools. Null if Nova's database was not read. */
  pools: z.array(z.string()).nullable(),
  /** Servers that were in the middle of something. */
  busy: z.array(z.string()),
  /** Placement does not tell when one of them is removed. */
  orphans: z.array(z.object({ consumer: z.string(), host: z.string() })),
});
type Cursor = z.output<typeof cursorSchema>;

/** Null for one that this build cannot read, which costs no more than a whole read. */
function parseCursor(text: string | null): Cursor | null {
  try {
    return cursorSchema.parse(JSON.parse(text ?? ''));
  } catch {
    return null;
  }
}

/** The servers whose group is not what it was. */
function regrouped(before: Cursor['groups'], now: Cursor['groups']): string[] {
  return Object.keys({ ...before, ...now }).filter((id) => before[id] !== now[id]);
}
