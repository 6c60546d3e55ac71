import { type Cluster, clusterSchema, policySchema } from '@/lib/model/cluster';
import { compareNames, nameOf } from '@/lib/model/collections';
import { type Consent, requireConsent } from '@/lib/model/consent';
import { conflict, HeadroomError, parseInput, stale } from '@/lib/model/errors';
import { emptySnapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import { count, listNames } from '@/lib/model/words';
import type { Transaction } from '@/lib/platform/database/client';
import { runtime } from '@/lib/platform/runtime';
import { checkEnteredPolicy, checkPolicy } from '@/lib/scheduler/policy';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { forgetCloud } from '../connections/cloud-of';
import { refuseWhileBusy } from '../operations/begin';
import { cloudPlatformOf, isConnected } from '../operations/driver-of';
import { forgetCluster } from '../store/cluster-cache';
import { ClusterChange, changeCluster, prepareChange } from '../store/cluster-change';
import type { LoadedCluster } from '../store/read-cluster';
import { CATALOG, CATALOG_KINDS, PUBLISHED } from '../store/rows';
import { checkHostsExist } from './aggregates';
import { effectOfEdit, guardEdit } from './guard';

export interface ClusterSummary {
  name: string;
  description: string;
  driver: string;
  hosts: number;
  vms: number;
  /** Why its last sync failed. */
  syncError: string | null;
}

export async function listClusters(actor: Actor): Promise<ClusterSummary[]> {
  authorise(actor, 'see-clusters');
  const rows = await runtime().db.cluster.findMany({
    where: PUBLISHED,
    select: {
      name: true,
      description: true,
      driver: true,
      connection: { select: { error: true } },
      _count: { select: { hosts: true, vms: true } },
    },
  });
  return rows
    .map(({ _count, connection, ...cluster }) => ({
      ...cluster,
      ..._count,
      syncError: connection?.error ?? null,
    }))
    .sort((a, b) => compareNames(a.name, b.name));
}

/** Cheap enough for every page, unlike `listClusters`. */
export async function listClusterKinds(
  actor: Actor,
): Promise<{ name: string; runsNova: boolean }[]> {
  authorise(actor, 'see-clusters');
  const rows = await runtime().db.cluster.findMany({
    where: PUBLISHED,
    select: { name: true, driver: true },
  });
  return rows
    .map((row) => ({ name: row.name, runsNova: cloudPlatformOf({ row })?.runsNova ?? false }))
    .sort((a, b) => compareNames(a.name, b.name));
}

export async function listClusterNames(actor: Actor): Promise<string[]> {
  return (await listClusterKinds(actor)).map(nameOf);
}

export async function createCluster(actor: Actor, input: unknown): Promise<Cluster> {
  authorise(actor, 'configure');
  const cluster = parseInput(clusterSchema, input);
  await inNewCluster(actor, cluster, (change) =>
    change.audit('cluster.create', `Created cluster ${cluster.name}`),
  );
  return cluster;
}

/** Creates a cluster and fills it in one transaction. Nobody else can see it until then. */
export async function inNewCluster<T>(
  actor: Actor,
  cluster: Cluster,
  fill: (change: ClusterChange) => Promise<T>,
): Promise<T> {
  authorise(actor, 'configure');
  if (cluster.policy) checkPolicy(cluster.policy);
  return runtime().db.$transaction(async (tx) => {
    const { name, settings } = cluster;
    const [row] = await tx.cluster.createManyAndReturn({
      data: { name, settings },
      skipDuplicates: true,
    });
    if (!row) throw nameTaken(name);
    const change = new ClusterChange(tx, actor, row, new ClusterState(emptySnapshot(cluster)));
    await change.saveCluster(cluster);
    return fill(change);
  });
}

/** `revision` is the cluster's `settingsRevision` when the form was opened. */
export function updateCluster(
  actor: Actor,
  name: string,
  input: unknown,
  revision: number,
  consent?: Consent,
): Promise<Cluster> {
  function check({ row, state }: LoadedCluster): Cluster {
    if (row.settingsRevision !== revision) throw stale(`Cluster ${name}`);
    const cluster = {
      ...parseInput(clusterSchema, input),
      policy: state.catalog.cluster.policy,
    };
    if (isConnected({ row }) && cluster.settings.platform !== row.driver)
      throw conflict(
        'The platform of a connected cluster is that of its cloud.',
        'settings.platform',
      );
    const listed = state.settings.simulation.failingHosts;
    const added = cluster.settings.simulation.failingHosts.filter((host) => !listed.includes(host));
    checkHostsExist(state, added, 'settings.simulation.failingHosts');
    guardEdit({ row, state }, { cluster }, consent);
    return cluster;
  }
  return prepareChange(actor, 'configure', { name }, check, async (change, cluster) => {
    if (cluster.name !== name) await refuseTakenName(change.tx, cluster.name);
    await change.saveCluster(cluster);
    await change.audit('cluster.update', `Changed the settings of cluster ${name}`);
    return cluster;
  });
}

/** A policy never moves a VM, so one that VMs would violate may be saved once that is confirmed. */
export function savePolicy(
  actor: Actor,
  name: string,
  input: unknown,
  form: { revision: number; confirmed: Consent },
): Promise<void> {
  function check(loaded: LoadedCluster): Cluster {
    if (loaded.row.settingsRevision !== form.revision) throw stale(`Cluster ${name}`);
    const policy = parseInput(policySchema, input);
    checkEnteredPolicy(policy);
    const cluster = { ...loaded.state.catalog.cluster, policy };
    requireConsent(effectOfEdit(loaded, { cluster }, { mayBreakVms: true }), form.confirmed);
    return cluster;
  }
  return prepareChange(actor, 'configure', { name }, check, async (change, cluster) => {
    await change.saveCluster(cluster);
    await change.audit('cluster.policy', `Changed the policy of cluster ${name}`);
  });
}

export async function deleteCluster(
  actor: Actor,
  name: string,
  { confirmed = false } = {},
): Promise<void> {
  const id = await changeCluster(actor, 'configure', { name }, async (change) => {
    await refuseWhileBusy(change);
    if (!confirmed) await refuseUnlessEmpty(change);
    await change.tx.vm.deleteMany({ where: { clusterId: change.row.id } });
    await change.tx.cluster.delete({ where: { id: change.row.id } });
    await change.audit('cluster.delete', `Deleted cluster ${name}`);
    return change.row.id;
  });
  forgetCluster(id);
  forgetCloud(id);
}

async function refuseUnlessEmpty({ tx, row, state }: ClusterChange): Promise<void> {
  const where = { clusterId: row.id };
  const held = {
    ...Object.fromEntries(
      CATALOG_KINDS.map((kind) => [CATALOG[kind].noun, state.catalog[kind].length]),
    ),
    VM: state.vms.size,
    plan: await tx.plan.count({ where: { ...where, listed: true } }),
    operation: await tx.operation.count({ where }),
    'allocation request': await tx.allocationRequest.count({ where }),
    'cloud connection': await tx.connection.count({ where }),
  };
  const losses = Object.entries(held)
    .filter(([, amount]) => amount > 0)
    .map(([noun, amount]) => count(amount, noun));
  if (losses.length === 0) return;
  throw new HeadroomError(
    'unconfirmed',
    `Deleting cluster ${row.name} would remove its ${listNames(losses, losses.length)}.`,
  );
}

export async function refuseTakenName(tx: Transaction, name: string): Promise<void> {
  if (await tx.cluster.count({ where: { name } })) throw nameTaken(name);
}

export function nameTaken(name: string): HeadroomError {
  return conflict(`There is already a cluster named ${name}.`, 'name');
}
