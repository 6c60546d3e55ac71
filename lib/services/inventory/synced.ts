import type { CatalogWriter } from '@/lib/drivers/cloud';
import { CONFIGURATION_FIELD } from '@/lib/model/connection-view';
import { conflict, HeadroomError, isHeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { wordsOf } from '../connections/cloud-of';
import { catalogOf, isConnected, whyNoActions } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import type { CloudEdit } from './cloud-commands';

/** Refuses a change to what a cloud owns, and gives the configuration that would make it there. */
export function refuseSyncedEdit(cluster: LoadedCluster, edit: CloudEdit | null): void {
  if (edit && isConnected(cluster)) throw refusal(cluster, `The cloud decides ${edit.what}.`, edit);
}

function refusal({ row }: LoadedCluster, reason: string, { lines }: CloudEdit): HeadroomError {
  const shown = row.driver === 'openstack' ? lines : [];
  const advice = shown.length > 0 ? 'Apply this there' : 'Make the change there';
  const message = `${reason} Nothing was saved. ${advice}, and the next sync brings it here.`;
  return new HeadroomError('conflict', message, CONFIGURATION_FIELD, shown);
}

interface Prepared {
  /** The part that the cloud must be told of. Null if there is none. */
  edit: CloudEdit | null;
  write(catalog: CatalogWriter): Promise<void>;
  store(change: ClusterChange): Promise<void>;
}

/** Checks a change under the lock, has the cloud make it outside the lock, and then stores it. */
export async function changeThroughCloud(
  actor: Actor,
  name: string,
  prepare: (change: ClusterChange) => Promise<Prepared>,
): Promise<void> {
  const pending = await changeCluster(actor, { name }, async (change) => {
    const prepared = await prepare(change);
    if (!prepared.edit || change.row.driver !== 'openstack') return prepared.store(change);
    const reason = whyNoActions(change);
    if (reason) throw refusal(change, reason, prepared.edit);
    return { ...prepared, id: change.row.id };
  });
  if (!pending) return;

  const { id, write, store } = pending;
  try {
    await writeToCloud(await readCluster({ id }), write);
    await changeCluster(actor, { id }, store);
  } finally {
    // Even a write that failed may have been made in part.
    await runtime().db.$transaction((tx) => queueSync(tx, id, 'changes'));
  }
}

async function writeToCloud(cluster: LoadedCluster, write: Prepared['write']): Promise<void> {
  const catalog = await catalogOf(cluster);
  if (!catalog) throw conflict('This cloud has no flavors or aggregates to change.');
  try {
    await write(catalog);
  } catch (error) {
    if (isHeadroomError(error)) throw error;
    throw conflict(`${wordsOf(error)} The next sync shows whether the change was made.`);
  }
}
