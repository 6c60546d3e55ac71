import { z } from 'zod';
import { compareNames } from '@/lib/model/collections';
import type { OpenstackAccess } from '@/lib/model/connection';
import { count } from '@/lib/model/words';
import { cleanName } from '../clean-text';
import type { Choice, Cloud, ConnectionCheck } from '../cloud';
import { failedCheck, hasStatus, messageOf } from '../http/failures';
import { DEFAULT_LIMITS, HttpClient } from '../http/http-client';
import { Reading } from '../reading';
import { listAll } from './api/paging';
import { type Service, Session } from './api/session';
import { novaCatalog } from './catalog';
import { serverCommands } from './commands/commands';
import { hostCommands } from './commands/hosts';
import { readDatabase } from './database';
import { readPicture } from './read/picture';
import { Providers } from './read/providers';
import { listServices } from './read/services';
import { novaRecords } from './records';

/** Connects on first use. Keep it between calls: it holds the token and the hosts' inventories. */
export function openstackCloud(access: OpenstackAccess, limits = DEFAULT_LIMITS): Cloud {
  const http = new HttpClient(access.ca, limits);
  const session = new Session(http, access);
  const providers = new Providers(session);
  return {
    ...serverCommands(session),
    ...hostCommands(session),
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
