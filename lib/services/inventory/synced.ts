import type { CatalogWriter } from '@/lib/drivers/cloud';
import { CONFIGURATION_FIELD } from '@/lib/model/connection-view';
import { type Consent, type Consequence, requireConsent } from '@/lib/model/consent';
import { conflict, HeadroomError, isHeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { wordsOf } from '../connections/cloud-of';
import { catalogOf, hasCloudCatalog, isConnected, whyNoActions } from '../operations/driver-of';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { type LoadedCluster, readCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';
import type { CloudEdit } from './cloud-commands';

export const CHANGES_THE_CLOUD = 'This changes the cloud itself, as these commands would.';

/** Refuses a change to what a cloud owns, and gives the configuration that would make it there. */
export function refuseSyncedEdit(cluster: LoadedCluster, edit: CloudEdit | null): void {
  const isOurs = !cluster.state.platform.hasScheduler && !edit?.isOnHosts;
  if (edit && isConnected(cluster) && !isOurs)
    throw refusal(cluster, `The cloud decides ${edit.what}.`, edit);
}

function refusal({ state }: LoadedCluster, reason: string, { lines }: CloudEdit): HeadroomError {
  const shown = state.platform.runsNova ? lines : [];
  const advice = shown.length > 0 ? 'Apply this there' : 'Make the change there';
  const message = `${reason} Nothing was saved. ${advice}, and the next sync brings it here.`;
  return new HeadroomError('conflict', message, CONFIGURATION_FIELD, shown);
}

/** What an edit would write to a cloud. It throws where the connection may not write. */
export function cloudWrites(cluster: LoadedCluster, edit: CloudEdit | null): Consequence[] {
  if (!edit || !hasCloudCatalog(cluster)) return [];
  const reason = whyNoActions(cluster);
  if (reason) throw refusal(cluster, reason, edit);
  return [{ summary: CHANGES_THE_CLOUD, details: edit.lines }];
}

interface Prepared {
  /** The part that the cloud must be told of. Null if there is none. */
  edit: CloudEdit | null;
  /** What else the change would do. */
  consequences: Consequence[];
  write(catalog: CatalogWriter): Promise<void>;
  store(change: ClusterChange): Promise<void>;
}

/** Checks a change under the lock, and once its commands are confirmed has the cloud make it outside the lock, and then stores it. */
export async function changeThroughCloud(
  actor: Actor,
  name: string,
  consent: Consent | undefined,
  prepare: (change: ClusterChange) => Promise<Prepared>,
): Promise<void> {
  const pending = await changeCluster(actor, 'configure', { name }, async (change) => {
    const prepared = await prepare(change);
    const { edit, consequences } = prepared;
    const writes = cloudWrites(change, edit);
    requireConsent([...consequences, ...writes], consent);
    if (writes.length === 0) return prepared.store(change);
    return { ...prepared, id: change.row.id };
  });
  if (!pending) return;

  const { id, write, store } = pending;
  try {
    await writeToCloud(await readCluster({ id }), write);
    await changeCluster(actor, 'configure', { id }, store);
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
