import { z } from 'zod';
import {
  type CloudAction,
  type CloudHistory,
  isRequestId,
  type Stay,
} from '@/lib/model/cloud-history';
import { cached, slicesOf } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import { conflict } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { count } from '@/lib/model/words';
import { cleanName, printable } from '../clean-text';
import type { Records } from '../cloud';
import { nullOn } from '../http/failures';
import { route } from '../http/replies';
import {
  type Action,
  findServer,
  listActions,
  listEvents,
  listMigrations,
  listServers,
  type Migration,
} from './api/servers';
import type { Session } from './api/session';
import { readCopy } from './read/flavors';

/** Nova finds a request only under its server, so those that changed last are asked in turn. */
const SEARCHED = { servers: 300, days: 7, atOnce: 30 };
const ACTIONS_SHOWN = 20;

/** The type of the migration that each kind of action makes. */
const MIGRATION_TYPES = new Map([
  ['live-migration', 'live-migration'],
  ['migrate', 'migration'],
  ['resize', 'resize'],
  ['evacuate', 'evacuation'],
]);

export function novaRecords(session: Session): Records {
  return {
    async findVm(id) {
      return isRequestId(id)
        ? findByRequest(session, id)
        : ((await findServer(session, id))?.id ?? null);
    },
    historyOf: (id) => readHistory(session, id),
    listStays: (since) => listStays(session, since),
  };
}

/** More would take the memory that a sync needs. */
const MOST_STAYS = 200_000;

async function listStays(session: Session, since: Date): Promise<Stay[]> {
  const servers = await listServers(session, { 'changes-since': since.toISOString() }, (listed) => {
    if (listed > MOST_STAYS) throw conflict(`Over ${count(MOST_STAYS, 'server')} have changed.`);
  });
  const flavors = new Map<string, Flavor | undefined>();
  return servers.flatMap((server) => {
    const { host, created, updated, status } = server;
    const flavor = cached(
      flavors,
      JSON.stringify(server.flavor),
      () => readCopy(server, false)?.flavor,
    );
    if (!host || !flavor || !created) return [];
    const deletedAt = status === 'DELETED' ? (server['OS-SRV-USG:terminated_at'] ?? updated) : null;
    return { host, flavor, createdAt: created, deletedAt };
  });
}

async function findByRequest(session: Session, requestId: string): Promise<string | null> {
  for (const some of slicesOf(await listLatest(session), SEARCHED.atOnce)) {
    const owners = await session.http.map(some, async (id) => {
      const path = route`/servers/${id}/os-instance-actions/${requestId}`;
      return (await nullOn([404], session.get('compute', path, z.object({})))) && id;
    });
    const owner = owners.find(Boolean);
    if (owner) return owner;
  }
  return null;
}

/** The ids of the servers that changed last, deleted ones among them. */
async function listLatest(session: Session): Promise<string[]> {
  const schema = z.object({ servers: z.array(z.object({ id: z.string() })) });
  await session.offered();
  const since = new Date(session.clock.now() - SEARCHED.days * DAY_MS).toISOString();
  const query = {
    all_tenants: 1,
    'changes-since': since,
    sort_key: 'updated_at',
    sort_dir: 'desc',
    limit: SEARCHED.servers,
  };
  const ids: string[] = [];
  while (ids.length < SEARCHED.servers) {
    const { servers } = await session.get('compute', '/servers', schema, {
      ...query,
      marker: ids.at(-1),
    });
    if (servers.length === 0) break;
    ids.push(...servers.map(({ id }) => id));
  }
  return ids.slice(0, SEARCHED.servers);
}

async function readHistory(session: Session, id: string): Promise<CloudHistory | null> {
  const server = await findServer(session, id);
  if (!server) return null;
  const [actions, migrations] = await Promise.all([
    listActions(session, id, 0),
    listMigrations(session, { instance_uuid: id }),
  ]);
  const users = new Map<string, Promise<CloudHistory['owner']>>();
  const userOf = (userId: string) => cached(users, userId, () => readUser(session, userId));

  async function describe(action: Action): Promise<CloudAction> {
    const migration = migrationOf(action, actions, migrations);
    return {
      at: new Date(action.start_time).toISOString(),
      action: printable(action.action),
      requestId: printable(action.request_id),
      by: action.user_id && (await userOf(action.user_id)).name,
      error: await errorOf(session, id, action, migration),
      ...(migration && {
        move: {
          from: migration.source_compute,
          to: migration.dest_compute,
          status: migration.status,
        },
      }),
    };
  }
  return {
    owner: await userOf(server.user_id),
    actions: await session.http.map(actions.slice(0, ACTIONS_SHOWN), describe),
    more: Math.max(0, actions.length - ACTIONS_SHOWN),
  };
}

/** The first of its type that began with the action or after it, and before the next such action. */
function migrationOf(
  action: Action,
  actions: Action[],
  migrations: Migration[],
): Migration | undefined {
  const type = MIGRATION_TYPES.get(action.action);
  const next = actions
    .slice(0, actions.indexOf(action))
    .findLast((other) => other.action === action.action);
  return migrations.findLast(
    ({ migration_type, created_at }) =>
      migration_type === type &&
      created_at >= action.start_time - 1000 &&
      created_at <= (next?.start_time ?? Infinity),
  );
}

/** After a failure in the copy, only the migration's own record says so. */
async function errorOf(
  session: Session,
  id: string,
  action: Action,
  migration: Migration | undefined,
): Promise<string | null> {
  if (!action.message && !['error', 'failed'].includes(migration?.status ?? '')) return null;
  const details = (await listEvents(session, id, action)).findLast(
    (event) => event.details,
  )?.details;
  return printable(details ?? 'Nova gives no reason.').trim();
}

async function readUser(session: Session, id: string): Promise<CloudHistory['owner']> {
  const schema = z.object({
    user: z.object({ name: z.string(), email: z.string().nullish().catch(null) }),
  });
  const found = await nullOn([403, 404], session.get('identity', route`/users/${id}`, schema));
  const { name = id, email } = found?.user ?? {};
  return { name: cleanName(name, id), email: email ? printable(email) : null };
}
