import type { Cluster, Project, UsageSample } from '@/lib/model/cluster';
import { nameOf } from '@/lib/model/collections';
import { notFound } from '@/lib/model/errors';
import { type Host, isOut } from '@/lib/model/host';
import type { Permission } from '@/lib/model/permissions';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { upsertRows } from '@/lib/platform/database/bulk';
import type { Transaction } from '@/lib/platform/database/client';
import { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { authorise } from '../access';
import { checkAlertsSoon } from '../alerts/wake';
import { followInOpenRequests } from '../allocations/open-requests';
import { type Act, spendApproval } from '../approvals/acts';
import { askAfterRefusal, Unapproved } from '../approvals/ask';
import { audit } from '../audit';
import { followRename } from '../notifications/links';
import { cachedState, catchUp } from './cluster-cache';

import { followFromSamples, followVms } from './follow-load';
import {
  type ClusterKey,
  findClusterRow,
  isUnchangedSince,
  type LoadedCluster,
  readCluster,
} from './read-cluster';
import { CATALOG, type CatalogItem, type CatalogKind, type ClusterRow, toVmColumns } from './rows';

/**
 * Runs `work` for an actor who has the permission, in a transaction that holds the cluster's lock.
 * Every write that affects placement goes through here. Keep it short: no solving, no network.
 */
export async function changeCluster<T>(
  actor: Actor,
  permission: Permission,
  key: ClusterKey,
  work: (change: ClusterChange) => Promise<T>,
): Promise<T> {
  authorise(actor, permission);
  const { db } = runtime();
  const row = await findClusterRow(db, key);
  const { id } = row;
  // The first load of a large cluster is slow, so it happens before the lock is taken.
  if (!cachedState(id)) await readCluster({ id });
  try {
    return await db.$transaction(async (tx) => {
      const change = await lockCluster(tx, actor, id);
      const result = await work(change);
      await spendApproval(change, actor, change.acts);
      return result;
    });
  } catch (error) {
    throw error instanceof Unapproved ? await askAfterRefusal(actor, row, error) : error;
  }
}

/** As `changeCluster`, with the long work done before the lock, and under it only after a race. */
export async function prepareChange<Prepared, T>(
  actor: Actor,
  permission: Permission,
  key: ClusterKey,
  prepare: (cluster: LoadedCluster) => Prepared,
  work: (change: ClusterChange, prepared: Prepared) => Promise<T>,
): Promise<T> {
  authorise(actor, permission);
  const seen = await readCluster(key);
  const early = prepare(seen);
  return changeCluster(actor, permission, key, async (change) => {
    const isCurrent =
      change.row.id === seen.row.id &&
      (await isUnchangedSince(change.tx, change.row, seen.row.revision));
    return work(change, isCurrent ? early : prepare(change));
  });
}

async function lockCluster(tx: Transaction, actor: Actor, id: string): Promise<ClusterChange> {
  const [row] = await tx.cluster.updateManyAndReturn({
    where: { id },
    data: { revision: { increment: 1 }, changedAt: new Date() },
  });
  if (!row) throw notFound('That cluster');
  // Nothing has been written yet, so this is the last committed revision.
  const state = await catchUp(tx, { ...row, revision: row.revision - 1 });
  return new ClusterChange(tx, actor, row, state);
}

/** Writes that stamp their rows with the new revision. */
export class ClusterChange {
  /** What it has the cloud do. If that lacks an approval, all of the change is undone. */
  readonly acts: Act[] = [];

  constructor(
    readonly tx: Transaction,
    readonly actor: Actor,
    readonly row: ClusterRow,
    /** The cluster before this change. The writes below do not alter it. */
    readonly state: ClusterState,
  ) {}

  private get stamp(): { clusterId: string; revision: number } {
    return { clusterId: this.row.id, revision: this.row.revision };
  }

  audit(action: string, summary: string): Promise<void> {
    return audit(this.tx, this.actor, { action, summary, clusterName: this.row.name });
  }

  async saveCluster({ name, description, settings, policy }: Cluster): Promise<void> {
    const { revision } = this.row;
    await this.updateRow({
      name,
      description,
      settings,
      policy: policy ?? Prisma.DbNull,
      settingsRevision: revision,
      catalogRevision: revision,
    });
    if (name !== this.row.name) await followRename(this.tx, this.row.name, name);
  }

  async saveItems<Kind extends CatalogKind>(kind: Kind, items: CatalogItem<Kind>[]): Promise<void> {
    if (items.length === 0) return;
    const rows = items.map((spec) => ({ ...this.stamp, name: spec.name, spec }));
    await upsertRows(this.tx, CATALOG[kind].table, ['clusterId', 'name'], rows);
    await this.updateRow({ catalogRevision: this.row.revision });
    if (kind === 'projects') await followInOpenRequests(this, items as Project[]);
    if (kind !== 'hosts') return;
    await this.noteOutages(items as Host[]);
    await this.noteEnabled(items as Host[]);
  }

  async deleteItems(kind: CatalogKind, names: string[]): Promise<void> {
    if (names.length === 0) return;
    await this.deleteRows(CATALOG[kind].table, 'name', names);
    const { revision } = this.row;
    // A host takes its usage samples with it.
    await this.updateRow({ catalogRevision: revision, usageRevision: revision });
    if (kind === 'hosts') await this.bury(kind, names);
  }

  async saveVms(vms: Vm[]): Promise<void> {
    const rows = vms.map((vm) => ({ ...this.stamp, ...toVmColumns(vm) }));
    await upsertRows(this.tx, 'Vm', ['clusterId', 'id'], rows);
    const written = vms.map((after) => ({ before: this.state.vms.get(after.id), after }));
    await followVms(this, written);
    const moved = written.filter(
      ({ before, after }) =>
        before?.placement && after.placement && before.placement.host !== after.placement.host,
    );
    if (moved.length === 0) return;
    await this.tx.vm.updateMany({
      where: { clusterId: this.row.id, id: { in: moved.map(({ after }) => after.id) } },
      data: { movedAt: this.row.changedAt },
    });
  }

  async deleteVms(ids: string[]): Promise<void> {
    if (ids.length === 0) return;
    await this.deleteRows('Vm', 'id', ids);
    await this.bury('vms', ids);
    await followVms(
      this,
      ids.map((id) => ({ before: this.state.vms.get(id) })),
    );
  }

  async addUsage(samples: UsageSample[]): Promise<void> {
    if (samples.length === 0) return;
    const rows = samples.map(({ host, since: _since, ...sample }) => ({
      clusterId: this.row.id,
      hostName: host,
      ...sample,
    }));
    await upsertRows(this.tx, 'UsageSample', ['clusterId', 'hostName', 'at'], rows);
    await followFromSamples(this, samples);
    await this.updateRow({ usageRevision: this.row.revision });
  }

  private async noteOutages(hosts: Host[]): Promise<void> {
    const { tx, state, row } = this;
    const before = ({ name }: Host) => state.findHost(name)?.spec.status ?? 'enabled';
    const changed = hosts.filter(
      (host) => host.status !== before(host) && (isOut(host.status) || isOut(before(host))),
    );
    if (changed.length === 0 || row.stagedUntil) return;
    const woken = changed.filter((host) => before(host) === 'standby' && host.status === 'down');
    const named = (some: Host[]) => ({ clusterId: row.id, name: { in: some.map(nameOf) } });
    await tx.host.updateMany({ where: named(changed), data: { wokenAt: null } });
    await tx.host.updateMany({ where: named(woken), data: { wokenAt: row.changedAt } });
    await checkAlertsSoon(tx, row.id);
  }

  /** The hosts that a cluster begins with have not been switched on for anything. */
  private async noteEnabled(hosts: Host[]): Promise<void> {
    const { state, row } = this;
    if (state.hosts.length === 0 || row.stagedUntil) return;
    const enabled = hosts.filter(
      ({ name, status }) => status === 'enabled' && state.findHost(name)?.spec.status !== 'enabled',
    );
    if (enabled.length === 0) return;
    await this.tx.host.updateMany({
      where: { clusterId: row.id, name: { in: enabled.map(({ name }) => name) } },
      data: { enabledAt: row.changedAt },
    });
  }

  private async updateRow(data: Prisma.ClusterUpdateInput): Promise<void> {
    await this.tx.cluster.update({ where: { id: this.row.id }, data, select: { id: true } });
  }

  private async deleteRows(
    table: Prisma.ModelName,
    column: 'id' | 'name',
    keys: string[],
  ): Promise<void> {
    await this.tx.$executeRawUnsafe(
      `DELETE FROM "${table}" WHERE "clusterId" = $1 AND ${column} = ANY($2::text[])`,
      this.row.id,
      keys,
    );
  }

  private async bury(kind: 'vms' | 'hosts', keys: string[]): Promise<void> {
    const rows = keys.map((key) => ({ ...this.stamp, kind, key }));
    await upsertRows(this.tx, 'Tombstone', ['clusterId', 'kind', 'key'], rows);
  }
}
