import { accessFrom, factsOf } from '@/lib/drivers/access';
import type { ConnectionCheck } from '@/lib/drivers/cloud';
import { TEST_LIMITS } from '@/lib/drivers/http/http-client';
import { openCloud } from '@/lib/drivers/open-cloud';
import { type Cluster, clusterSchema } from '@/lib/model/cluster';
import { type CloudAccess, enteredSchema } from '@/lib/model/connection';
import { attempt, conflict, HeadroomError, invalid, parseInput } from '@/lib/model/errors';
import { PLATFORM_FACTS, type Platform } from '@/lib/model/platforms';
import type { Actor } from '@/lib/model/user';
import { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { inNewCluster } from '../inventory/clusters';
import { refuseWhileBusy } from '../operations/begin';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { queueSync } from '../sync/request';
import { accessColumns, openAccess, storedFacts } from './stored-access';
import { requireConnected } from './view';

export type { ConnectionCheck };

interface Wanted {
  access: CloudAccess;
  syncMinutes: number;
}

/** Says what is wrong with a connection's form, and stores nothing. `cluster` is null for a new one. */
export async function testConnection(
  actor: Actor,
  cluster: string | null,
  input: unknown,
): Promise<ConnectionCheck> {
  authorise(actor, 'configure');
  return check((await readForm(cluster, input)).access);
}

/** Creates a read-only cluster for a cloud, and asks for its first sync. */
export async function connectNewCluster(
  actor: Actor,
  name: string,
  input: unknown,
): Promise<Cluster> {
  authorise(actor, 'configure');
  const blank = parseInput(clusterSchema, { name });
  const wanted = await requireWorking(await readForm(null, input));
  const cluster = asConnected(blank, wanted.access.platform);
  await inNewCluster(actor, cluster, (change) => connect(change, wanted));
  return cluster;
}

/** Changes a cluster's connection, or gives a simulated cluster one. */
export async function saveConnection(
  actor: Actor,
  cluster: string,
  input: unknown,
  { confirmed = false } = {},
): Promise<void> {
  authorise(actor, 'configure');
  const wanted = await requireWorking(await readForm(cluster, input));
  await changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    if (change.row.driver !== 'simulated') return replaceAccess(change, wanted);
    await refuseWhileBusy(change);
    if (!confirmed && change.state.hosts.length > 0) {
      throw new HeadroomError(
        'unconfirmed',
        `The cloud's hosts, VMs, flavors and projects will replace those of ${cluster}. Layouts are kept for hosts of the same name.`,
      );
    }
    await change.saveCluster(asConnected(change.state.catalog.cluster, wanted.access.platform));
    await connect(change, wanted);
  });
}

async function readForm(cluster: string | null, input: unknown): Promise<Wanted> {
  const entered = parseInput(enteredSchema, input);
  const row =
    cluster === null
      ? null
      : await runtime().db.connection.findFirst({ where: { cluster: { name: cluster } } });
  // Credentials that can no longer be read are as good as none: they must be entered again.
  const opened = row && attempt(() => openAccess(row));
  const stored = opened && !opened.error ? opened.value : undefined;
  return { access: accessFrom(entered, stored), syncMinutes: entered.syncMinutes };
}

async function check(access: CloudAccess): Promise<ConnectionCheck> {
  const cloud = openCloud(access, TEST_LIMITS);
  try {
    return await cloud.check();
  } finally {
    await cloud.close();
  }
}

async function requireWorking(wanted: Wanted): Promise<Wanted> {
  const result = await check(wanted.access);
  if (result.ok) return wanted;
  throw invalid(`${result.message} Nothing was saved.`);
}

function asConnected(cluster: Cluster, platform: Platform): Cluster {
  const { hasScheduler, reportsPolicy } = PLATFORM_FACTS[platform];
  const policyAssumed = hasScheduler && !reportsPolicy && cluster.policy === null;
  return {
    ...cluster,
    settings: { ...cluster.settings, platform, policyAssumed, priorityEnforced: !hasScheduler },
  };
}

async function connect(change: ClusterChange, { access, syncMinutes }: Wanted): Promise<void> {
  const { tx, row } = change;
  await tx.cluster.update({
    where: { id: row.id },
    data: { driver: access.platform, actionsAllowed: false },
  });
  await tx.connection.create({
    data: { clusterId: row.id, syncMinutes, notes: [], ...accessColumns(row.id, access) },
  });
  await queueSync(tx, row.id, 'full');
  await change.audit('connection.create', `Connected ${row.name} to ${describe(access)}`);
}

async function replaceAccess(change: ClusterChange, wanted: Wanted): Promise<void> {
  const { tx, row } = change;
  const { access, syncMinutes } = wanted;
  if (access.platform !== row.driver)
    throw conflict(`${row.name} is connected to another kind of cloud. Disconnect it first.`);

  const where = { clusterId: row.id };
  const before = storedFacts(await tx.connection.findUniqueOrThrow({ where }));
  const after = factsOf(access);
  // Leave to act was given for one cloud, and must not pass to what may be another.
  if (
    before.url !== after.url ||
    before.region !== after.region ||
    before.cluster !== after.cluster ||
    before.hosts !== after.hosts
  )
    await tx.cluster.update({ where: { id: row.id }, data: { actionsAllowed: false } });

  // A sync that is reading with the old access loses its lease, and so writes nothing.
  const noSync = { syncId: null, leaseUntil: null, progress: Prisma.DbNull, cursor: null };
  await tx.connection.update({
    where,
    data: { syncMinutes, ...noSync, ...accessColumns(row.id, access) },
  });
  await queueSync(tx, row.id, 'full');
  await change.audit('connection.update', `Changed the connection to ${describe(access)}`);
}

function describe(access: CloudAccess): string {
  const { platform, url, login } = factsOf(access);
  return `${PLATFORM_FACTS[platform].name} at ${url} as ${login}`;
}

/** Switching actions off fails what is still queued. What was sent is followed to its end. */
export function allowActions(actor: Actor, cluster: string, allowed: boolean): Promise<void> {
  return changeCluster(actor, 'configure', { name: cluster }, async (change) => {
    const { tx, row } = change;
    requireConnected(row);
    await tx.cluster.update({ where: { id: row.id }, data: { actionsAllowed: allowed } });
    await change.audit(
      'connection.actions',
      allowed ? `Allowed actions on ${row.name}` : `Made ${row.name} read-only`,
    );
  });
}
