import { unescape as unescapeUrl } from 'node:querystring';
import { z } from 'zod';
import { compareNames } from '@/lib/model/collections';
import type { OpenstackAccess } from '@/lib/model/connection';
import { conflict, isHeadroomError } from '@/lib/model/errors';
import type { HostStatus, RequestedStatus } from '@/lib/model/host';
import { count } from '@/lib/model/words';
import { cleanName } from '../clean-text';
import type { Choice, Cloud, ConnectionCheck } from '../cloud';
import { failedCheck, hasStatus, messageOf } from '../http/failures';
import { DEFAULT_LIMITS, HttpClient } from '../http/http-client';
import { failureOf, isSuccess, route } from '../http/replies';
import { DISABLED_REASONS } from '../marks';
import { STUCK_AFTER_MS } from '../patience';
import { Reading } from '../reading';
import { listAll } from './api/paging';
import { isUnderWay, listMigrations, listServers } from './api/servers';
import { type Service, Session } from './api/session';
import { novaCatalog } from './catalog';
import { serverCommands } from './commands/commands';
import { readDatabase } from './database';
import { readPicture } from './read/picture';
import { Providers } from './read/providers';
import { isRunning } from './read/report';
import { type ComputeService, listServices, ownStatus, statusOf } from './read/services';
import { isBusy } from './read/vms';
import { novaRecords } from './records';

/** Connects on first use. Keep it between calls: it holds the token and the hosts' inventories. */
export function openstackCloud(access: OpenstackAccess, limits = DEFAULT_LIMITS): Cloud {
  const http = new HttpClient(access.ca, limits);
  const session = new Session(http, access);
  const providers = new Providers(session);
  return {
    ...serverCommands(session),
    setHostStatus: (host, status) => setHostStatus(session, host, status),
    check: () => checkOpenstack(session),
    read: (cursor, onProgress) => readPicture(new Reading(session, onProgress), providers, cursor),
    records: novaRecords(session),
    catalog: novaCatalog(session),
    close: () => http.close(),
  };
}

/** A little of each kind of call that needs more rights than a member has. */
const PROBES: { service: Service; path: string; query?: Record<string, number> }[] = [
  { service: 'compute', path: '/os-hypervisors', query: { limit: 1 } },
  { service: 'compute', path: '/servers/detail', query: { all_tenants: 1, limit: 1 } },
  { service: 'compute', path: '/os-aggregates' },
  { service: 'placement', path: '/resource_providers' },
  { service: 'identity', path: '/projects' },
];

async function checkOpenstack(session: Session): Promise<ConnectionCheck> {
  try {
    const { user } = await session.identity();
    const hosts = count((await listServices(session)).length, 'host');
    for (const { service, path, query } of PROBES) {
      await session.get(service, path, z.object({}), query);
    }
    const { database, ca } = session.access;
    const nodes = database && (await readDatabase(database, ca, [])).host.length;
    const inDatabase =
      nodes === undefined ? '' : `. Its database has ${count(nodes, 'compute node')}`;
    const [images, networks] = await Promise.all([
      listChoices(session, 'image', '/v2/images', 'images'),
      listChoices(session, 'network', '/v2.0/networks', 'networks'),
    ]);
    return {
      ok: true,
      summary: `Nova 2.${await session.offered()}, ${hosts}, signed in as ${cleanName(user.name)}${inDatabase}`,
      choices: { images, networks },
    };
  } catch (error) {
    if (!hasStatus(error, 403)) return failedCheck(error);
    const message = `The login needs the admin role to see hosts and all projects. ${messageOf(error)}`;
    return { ok: false, problem: 'rights', message };
  }
}

/** Undefined if the service cannot be asked: only creating a server needs it. */
async function listChoices(
  session: Session,
  service: Service,
  path: string,
  key: string,
): Promise<Choice[] | undefined> {
  const item = z.object({ id: z.string(), name: z.string().nullable() });
  const query = { limit: 1000 };
  const items = await listAll(session, { service, path, key, item, query }).catch(() => undefined);
  return items
    ?.map(({ id, name }) => ({ id, name: cleanName(name ?? '', id) }))
    .sort((a, b) => compareNames(a.name, b.name));
}

/** The steps are in an order in which a repeated call finishes what a broken one began. */
async function setHostStatus(
  session: Session,
  host: string,
  wanted: RequestedStatus,
): Promise<HostStatus> {
  const service = (await listServices(session, host)).find((each) => each.host === host);
  if (!service) throw conflict(`Nova has no compute service on ${host}.`);
  const current = service.status === 'enabled' ? 'enabled' : ownStatus(service);
  if (current === null) return statusOf(service);

  if (current === 'standby' && wanted !== 'standby') await switchPower(session, host, 'on');
  if (current !== wanted) await label(session, service, wanted);
  if (wanted === 'standby') {
    try {
      // Only now that it is disabled can no server arrive after the look.
      await checkIdle(session, host);
      await switchPower(session, host, 'off');
    } catch (error) {
      // After any other error the host may be going off, and must take no server.
      if (isHeadroomError(error) && current !== wanted) await label(session, service, current);
      throw error;
    }
  }
  return wanted === 'enabled' && service.state !== 'up' ? 'down' : wanted;
}

async function label(session: Session, { id }: ComputeService, status: RequestedStatus) {
  const body =
    status === 'enabled'
      ? { status }
      : { status: 'disabled', disabled_reason: DISABLED_REASONS[status] };
  await session.write({ method: 'PUT', path: route`/os-services/${id}`, body });
}

async function checkIdle(session: Session, host: string): Promise<void> {
  const since = new Date(session.clock.now() - STUCK_AFTER_MS).toISOString();
  const migrations = await listMigrations(session, { host, 'changes-since': since });
  const servers = await listServers(session, { host });
  if (migrations.some(isUnderWay) || servers.some((each) => isRunning(each) || isBusy(each))) {
    throw conflict(`${host} still has servers that run or move, so it stays on.`);
  }
}

async function switchPower({ http, access }: Session, host: string, power: 'on' | 'off') {
  if (!access.powerWebhook) return;
  const service = 'The power webhook';
  const url = new URL(access.powerWebhook);
  const login = Buffer.from(unescapeUrl(`${url.username}:${url.password}`)).toString('base64');
  const headers = url.username ? { authorization: `Basic ${login}` } : undefined;
  const reply = await http.send({ service, method: 'POST', url, headers, body: { host, power } });
  if (!isSuccess(reply)) throw failureOf(service, reply, undefined);
}
