'use server';

import { act } from '@/app/_server/doors';
import { readForm } from '@/app/_server/form';
import type { Tested } from '@/components/connections/ConnectionForm';
import { clusterPaths, withQuery } from '@/components/paths';
import { invalid } from '@/lib/model/errors';
import {
  allowActions,
  connectNewCluster,
  saveConnection,
  testConnection,
} from '@/lib/services/connections/connect';
import { disconnect } from '@/lib/services/connections/disconnect';
import { settleOperation } from '@/lib/services/operations/settle';
import { requestSync, type SyncKind } from '@/lib/services/sync/request';

const TEXTS = [
  'platform',
  'credentials',
  'cloud',
  'url',
  'username',
  'ca',
  'region',
  'interface',
  'image',
  'network',
  'powerWebhook',
  'databaseAddress',
  'databaseUser',
  'apiDatabase',
  'cellDatabases',
  'cluster',
  'hosts',
  'hostKeys',
  'privateKey',
  'sharedStorage',
];

function readConnection(data: FormData) {
  const form = readForm(data);
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, form.optional(name)])),
    // Spaces may be part of it.
    password: form.raw('password') || undefined,
    databasePassword: form.raw('databasePassword') || undefined,
    databaseWithoutTls: form.flag('databaseWithoutTls'),
    removeWebhook: form.flag('removeWebhook'),
    syncMinutes: form.number('syncMinutes'),
    forceStopSeconds: form.number('forceStopSeconds'),
  };
}

const PROBLEMS = {
  address: 'The address does not work.',
  certificate: 'The certificate is not trusted.',
  login: 'The login was refused.',
  rights: 'The login lacks rights.',
  choice: 'The login works.',
  'host-keys': 'The hosts answer.',
};

const FIELDS: Partial<Record<keyof typeof PROBLEMS, string>> = {
  certificate: 'ca',
  choice: 'cluster',
};

export async function testConnectionAction(
  cluster: string | null,
  data: FormData,
): Promise<Tested> {
  const tested: Tested = {};
  tested.failure = await act(async (actor) => {
    const check = await testConnection(actor, cluster, readConnection(data));
    if ('choices' in check) tested.choices = check.choices;
    if (check.ok) tested.summary = check.summary;
    else throw invalid(`${PROBLEMS[check.problem]} ${check.message}`, FIELDS[check.problem]);
  });
  return tested;
}

export async function connectAction(data: FormData) {
  return act(async (actor) => {
    const { name } = await connectNewCluster(
      actor,
      readForm(data).text('name'),
      readConnection(data),
    );
    return clusterPaths(name).connection;
  });
}

export async function saveConnectionAction(cluster: string, data: FormData) {
  return act(async (actor) => {
    const confirmed = readForm(data).confirmed !== false;
    await saveConnection(actor, cluster, readConnection(data), { confirmed });
    // A new address makes a new form, which drops the secrets that were typed.
    return withQuery(clusterPaths(cluster).connection, { saved: Date.now() });
  });
}

export async function syncAction(cluster: string, kind: SyncKind) {
  return act((actor) => requestSync(actor, cluster, kind));
}

export async function settleOperationAction(cluster: string, id: string) {
  return act((actor) => settleOperation(actor, cluster, id));
}

export async function allowActionsAction(cluster: string, allowed: boolean) {
  return act((actor) => allowActions(actor, cluster, allowed));
}

export async function disconnectAction(cluster: string) {
  return act(async (actor) => {
    await disconnect(actor, cluster);
    return clusterPaths(cluster).connection;
  });
}
