import { z } from 'zod';
import { enteredSchema } from '@/lib/model/connection';
import { conflict } from '@/lib/model/errors';
import { nameSchema, proseSchema, textSchema } from '@/lib/model/fields';
import { PLATFORMS } from '@/lib/model/platforms';
import type { Actor } from '@/lib/model/user';
import {
  allowActions,
  connectNewCluster,
  saveConnection,
  testConnection,
} from '@/lib/services/connections/connect';
import { disconnect } from '@/lib/services/connections/disconnect';
import { viewConnection } from '@/lib/services/connections/view';
import { getCluster } from '@/lib/services/queries/cluster';
import { requestSync } from '@/lib/services/sync/request';
import { endpoint } from '../endpoint';
import { confirmQuery } from '../input';
import { integer, names, time } from '../replies/common';

const line = (description: string) => textSchema.optional().describe(description);
const file = (description: string) => proseSchema.optional().describe(description);
const lines = (description: string) => z.array(textSchema).optional().describe(description);

const connectionBody = enteredSchema.extend({
  credentials: file('OpenStack: the text of `clouds.yaml` or an openrc.'),
  cloud: line('OpenStack: which cloud of `clouds.yaml`.'),
  url: line("oVirt: the engine's address."),
  username: line('oVirt and libvirt.'),
  password: line("Where the file has none. For libvirt, the key's passphrase."),
  ca: file('A private certificate authority, as PEM.'),
  region: line('OpenStack.'),
  interface: line('OpenStack: `public`, `internal` or `admin`.'),
  image: line('OpenStack: the id of the image that new VMs boot from.'),
  network: line("OpenStack: the id of new VMs' network."),
  powerWebhook: line('OpenStack: the address that switches hosts off and on.'),
  databaseAddress: line("OpenStack: the server of Nova's database, as `host` or `host:port`."),
  databaseUser: line('A read-only account on it.'),
  databasePassword: line('Of that account.'),
  apiDatabase: line('Its name, if not `nova_api`.'),
  cellDatabases: line('Their names, if not `nova`.'),
  cluster: line("oVirt: the engine's own cluster."),
  hosts: lines('libvirt: each as `NAME [ADDRESS[:PORT] [ADDRESS FOR MIGRATIONS]]`.'),
  hostKeys: lines('libvirt: each as `NAME FINGERPRINT`. A test gives those that the hosts offer.'),
  sharedStorage: lines('libvirt: folders, or `pool:NAME`.'),
  privateKey: file('libvirt: the ssh key.'),
  forceStopSeconds: z.int().min(0).max(3600).nullish(),
});

/** A form has a line for each item. */
function asEntered({ hosts, hostKeys, sharedStorage, ...rest }: z.output<typeof connectionBody>) {
  return {
    ...rest,
    hosts: hosts?.join('\n'),
    hostKeys: hostKeys?.join('\n'),
    sharedStorage: sharedStorage?.join('\n'),
  };
}

const EXAMPLE = {
  platform: 'ovirt',
  url: 'https://engine.example.org',
  username: 'admin@internal',
  password: 'PASSWORD',
} as const;

const choices = z.array(z.object({ id: z.string(), name: z.string() })).optional();

const checkReply = z.object({
  ok: z.boolean(),
  message: z.string(),
  choices: z.object({
    images: choices,
    networks: choices,
    clusters: choices,
    hostKeys: z
      .array(z.object({ name: z.string(), fingerprint: z.string(), hasChanged: z.boolean() }))
      .optional()
      .describe('Compare each with its host before you send it in `hostKeys`.'),
  }),
});

const connectionReply = z
  .object({
    cluster: z.string(),
    platform: z.enum(PLATFORMS),
    url: z.string(),
    login: z.string(),
    actionsAllowed: z.boolean(),
    syncMinutes: integer,
    syncing: z.boolean().describe('A sync is waiting or running.'),
    syncedAt: time.nullable().describe('When the last good read began.'),
    error: z.string().nullable().describe('Why the last sync failed.'),
    awaitsTrust: z
      .boolean()
      .describe('The last reply was refused because it would have emptied the cluster.'),
    notes: names.describe('What the last read left out or assumed.'),
  })
  .meta({ id: 'Connection' });

async function showConnection(actor: Actor, cluster: string) {
  const connection = await viewConnection(actor, cluster);
  if (!connection) throw conflict(`${cluster} is not connected to a cloud.`);
  const { facts, status, syncMinutes, notes } = connection;
  const { actionsAllowed } = await getCluster(actor, cluster);
  return {
    ...facts,
    ...status,
    ...{ cluster, actionsAllowed, syncMinutes, notes },
    syncing: status.progress !== null,
    syncedAt: status.syncedAt === null ? null : new Date(status.syncedAt),
  };
}

export const connectionEndpoints = [
  endpoint({
    id: 'testConnection',
    route: 'POST /connections/test',
    summary: 'Try a connection, and store nothing',
    body: connectionBody,
    example: EXAMPLE,
    reply: checkReply,
    async run({ actor, body }) {
      const check = await testConnection(actor, null, asEntered(body));
      const message = check.ok ? check.summary : check.message;
      return { ok: check.ok, message, choices: 'choices' in check ? check.choices : {} };
    },
  }),
  endpoint({
    id: 'connectCloud',
    route: 'POST /connections',
    summary: 'Create a read-only cluster for a cloud',
    description: 'Read the connection until `syncing` is false.',
    body: connectionBody.extend({ name: nameSchema.describe('Of the new cluster.') }),
    example: { name: 'prod', ...EXAMPLE },
    reply: connectionReply,
    status: 201,
    async run({ actor, body: { name, ...entered } }) {
      await connectNewCluster(actor, name, asEntered(entered));
      return showConnection(actor, name);
    },
  }),
  endpoint({
    id: 'getConnection',
    route: 'GET /clusters/{cluster}/connection',
    summary: 'Read how a cluster reaches its cloud, and how its syncs go',
    reply: connectionReply,
    run: ({ actor, at }) => showConnection(actor, at.cluster),
  }),
  endpoint({
    id: 'replaceConnection',
    route: 'PUT /clusters/{cluster}/connection',
    summary: 'Replace a connection, or give a simulated cluster one',
    description: 'Secrets that are left out are kept. Another address makes it read-only again.',
    query: confirmQuery,
    body: connectionBody,
    example: EXAMPLE,
    reply: connectionReply,
    async run({ actor, at, query, body }) {
      await getCluster(actor, at.cluster);
      await saveConnection(actor, at.cluster, asEntered(body), { confirmed: query.confirm });
      return showConnection(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'disconnectCloud',
    route: 'DELETE /clusters/{cluster}/connection',
    summary: 'Delete the credentials, and keep the last picture as a simulated cluster',
    run: ({ actor, at }) => disconnect(actor, at.cluster),
  }),
  endpoint({
    id: 'allowActions',
    route: 'PUT /clusters/{cluster}/connection/actions',
    summary: 'Let Headroom change the cloud, or make the connection read-only',
    body: z.strictObject({ allowed: z.boolean() }),
    example: { allowed: true },
    reply: connectionReply,
    async run({ actor, at, body }) {
      await allowActions(actor, at.cluster, body.allowed);
      return showConnection(actor, at.cluster);
    },
  }),
  endpoint({
    id: 'syncCluster',
    route: 'POST /clusters/{cluster}/sync',
    needs: 'operate',
    summary: 'Read the cloud now',
    description: 'Read the connection until `syncing` is false.',
    body: z.strictObject({
      kind: z
        .enum(['changes', 'full', 'trusting'])
        .default('changes')
        .describe(
          '`trusting` believes a reply that would empty the cluster, and takes an administrator.',
        ),
    }),
    example: { kind: 'full' },
    reply: connectionReply,
    status: 202,
    async run({ actor, at, body }) {
      await requestSync(actor, at.cluster, body.kind);
      return showConnection(actor, at.cluster);
    },
  }),
];
