import { z } from 'zod';
import { nullOn } from '@/lib/drivers/http/failures';
import { type Query, route } from '@/lib/drivers/http/replies';
import { listAll } from './paging';
import type { Session } from './session';

/** Nova's times are in UTC, though most do not say so. Given in epoch milliseconds. */
export const timeSchema = z
  .string()
  .transform((text) => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`));

const addressSchema = z.object({ 'OS-EXT-IPS:type': z.string().optional() });

const flavorSchema = z.object({
  original_name: z.string(),
  vcpus: z.number(),
  ram: z.number(),
  disk: z.number(),
  ephemeral: z.number().catch(0),
  swap: z.number().catch(0),
  extra_specs: z.record(z.string(), z.string()),
});
export type EmbeddedFlavor = z.output<typeof flavorSchema>;

const serverSchema = z
  .object({
    id: z.string(),
    name: z.string().nullable(),
    status: z.string(),
    tenant_id: z.string(),
    user_id: z.string(),
    created: timeSchema.optional(),
    updated: timeSchema,
    metadata: z.record(z.string(), z.string()).catch({}),
    /** Null for a server that boots from a volume. Its properties are shown from 2.98. */
    image: z
      .object({ id: z.string(), properties: z.record(z.string(), z.unknown()).optional() })
      .nullable()
      .catch(null),
    /** From 2.100. */
    scheduler_hints: z.record(z.string(), z.unknown()).nullish(),
    'os-extended-volumes:volumes_attached': z.array(z.unknown()).catch([]),
    /** Empty if Nova has lost it. */
    flavor: z.union([flavorSchema, z.strictObject({}).transform(() => null)]),
    addresses: z.record(z.string(), z.array(addressSchema)).catch({}),
    locked: z.boolean().default(false),
    fault: z.object({ message: z.string(), created: timeSchema.catch(NaN) }).optional(),
    pinned_availability_zone: z.string().nullish(),
    'OS-SRV-USG:terminated_at': timeSchema.nullish(),
    'OS-EXT-SRV-ATTR:host': z.string().nullable(),
    'OS-EXT-STS:vm_state': z.string(),
    'OS-EXT-STS:task_state': z.string().nullable(),
    'OS-EXT-STS:power_state': z.number().nullable(),
  })
  .transform(
    ({
      'OS-EXT-SRV-ATTR:host': host,
      'OS-EXT-STS:vm_state': vmState,
      'OS-EXT-STS:task_state': task,
      'OS-EXT-STS:power_state': powerState,
      'os-extended-volumes:volumes_attached': volumes,
      ...rest
    }) => {
      // Nova ends the task of offloading a moment before it takes the server off its host.
      const isLeaving = vmState === 'shelved_offloaded' && host !== null;
      const lastStep = isLeaving ? 'shelving_offloading' : null;
      return {
        ...rest,
        host,
        vmState,
        task: task ?? lastStep,
        powerState,
        hasVolumes: volumes.length > 0,
      };
    },
  );
export type Server = z.output<typeof serverSchema>;

/** Of all projects. With `changes-since`, deleted servers are listed too. */
export function listServers(session: Session, query: Query, onPage?: (count: number) => void) {
  return listAll(session, {
    path: '/servers/detail',
    key: 'servers',
    item: serverSchema,
    query: { all_tenants: 1, ...query },
    onPage,
  });
}

export async function findServer(session: Session, id: string): Promise<Server | null> {
  const schema = z.object({ server: serverSchema });
  const reply = await nullOn([404], session.get('compute', route`/servers/${id}`, schema));
  // Nova shows a deleted server for a moment before it forgets it.
  if (reply) return reply.server.status === 'DELETED' ? null : reply.server;
  // A login that has lost its admin role gets 404 too. Here it gets 403.
  await session.get('compute', '/servers', z.object({}), { all_tenants: 1, limit: 1 });
  return null;
}

const migrationSchema = z.object({
  id: z.number(),
  uuid: z.string().nullish(),
  instance_uuid: z.string(),
  status: z.string(),
  migration_type: z.string().nullable(),
  source_compute: z.string().nullable(),
  dest_compute: z.string().nullable(),
  created_at: timeSchema,
  updated_at: timeSchema.nullish(),
});
export type Migration = z.output<typeof migrationSchema>;

const ENDED = ['completed', 'confirmed', 'reverted', 'cancelled', 'error', 'failed', 'done'];

/** A cold migration that is `finished` still awaits its confirmation. */
export function isUnderWay({ status }: Migration): boolean {
  return !ENDED.includes(status);
}

/** Newest first. */
export async function listMigrations(session: Session, query: Query): Promise<Migration[]> {
  const listing = { path: '/os-migrations', key: 'migrations', item: migrationSchema, query };
  const migrations = await listAll(session, listing);
  return migrations.sort((a, b) => b.created_at - a.created_at || b.id - a.id);
}

const actionSchema = z.object({
  action: z.string(),
  request_id: z.string(),
  user_id: z.string().nullable(),
  start_time: timeSchema,
  /** "Error" for one that failed. */
  message: z.string().nullish(),
});
export type Action = z.output<typeof actionSchema>;

/** What has been asked of a server since a time on Nova's clock, newest first. */
export async function listActions(session: Session, id: string, since: number): Promise<Action[]> {
  const actions = listAll(session, {
    path: route`/servers/${id}/os-instance-actions`,
    key: 'instanceActions',
    item: actionSchema,
    query: { 'changes-since': new Date(since).toISOString() },
  });
  return ((await nullOn([404], actions)) ?? []).sort((a, b) => b.start_time - a.start_time);
}

const eventsSchema = z.object({
  instanceAction: z.object({
    events: z
      .array(
        z.object({
          event: z.string().default(''),
          host: z.string().nullish(),
          result: z.string().nullable(),
          details: z.string().nullish(),
        }),
      )
      .default([]),
  }),
});

/** An event that has not ended has no result. */
export async function listEvents(session: Session, id: string, { request_id }: Action) {
  const path = route`/servers/${id}/os-instance-actions/${request_id}`;
  return (await session.get('compute', path, eventsSchema)).instanceAction.events;
}
