import { setTimeout as sleep } from 'node:timers/promises';
import { type CloudHistory, isRequestId } from '@/lib/model/cloud-history';
import type { SearchHit } from '@/lib/model/search-hit';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import { waitAtMost } from '@/lib/platform/patience';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { cloudOf, wordsOf } from '../connections/cloud-of';
import { CLOUD_IS_SLOW } from '../operations/ask-cloud';
import { isConnected } from '../operations/driver-of';
import { readCluster, viewCluster } from '../store/read-cluster';
import { queueSync } from '../sync/request';

const PATIENCE_MS = 20_000;
const POLL_MS = 250;

/**
 * The VM that a server's id or a request's id stands for, where no stored VM has that id. A ticket
 * can be newer than the last sync, so the clouds are asked too. `unanswered` says which could not be.
 */
export async function lookUp(
  actor: Actor,
  id: string,
): Promise<{ hits: SearchHit[]; unanswered: string[] }> {
  authorise(actor, 'see-clusters');
  const { db } = runtime();
  const cluster = { select: { name: true } };
  const failure = await db.failedRequest.findFirst({
    where: isRequestId(id) ? { requestId: id } : { cloudId: id },
    include: { cluster },
  });
  if (failure) {
    const vm = await storedVm(failure.clusterId, failure.cloudId);
    const place = { cluster: failure.cluster.name, name: failure.vmName };
    return {
      hits: [
        vm
          ? { ...place, kind: 'vm', key: vm.id }
          : { ...place, kind: 'failure', key: failure.cloudId },
      ],
      unanswered: [],
    };
  }

  const unanswered: string[] = [];
  const connections = await db.connection.findMany({ select: { clusterId: true, cluster } });
  const found = await Promise.all(
    connections.map(async ({ clusterId, cluster: { name } }): Promise<SearchHit[]> => {
      const vm = await inTime(askCloud(clusterId, id)).catch((error) => {
        unanswered.push(`${name} could not be asked. ${wordsOf(error)}`);
      });
      return vm ? [{ kind: 'vm', cluster: name, name: vm.name, key: vm.id }] : [];
    }),
  );
  return { hits: found.flat(), unanswered };
}

async function storedVm(clusterId: string, cloudId: string): Promise<Vm | undefined> {
  const { vms } = (await readCluster({ id: clusterId })).state;
  return vms.get(cloudId) ?? [...vms.values()].find((vm) => vm.cloudId === cloudId);
}

async function askCloud(clusterId: string, id: string): Promise<Vm | undefined> {
  const cloudId = await (await cloudOf(clusterId)).records?.findVm(id);
  if (!cloudId) return undefined;
  const known = await storedVm(clusterId, cloudId);
  if (known) return known;

  const { db } = runtime();
  const askedAt = new Date();
  await db.$transaction((tx) => queueSync(tx, clusterId, 'changes'));
  while (Date.now() < askedAt.getTime() + PATIENCE_MS) {
    await sleep(POLL_MS);
    const isRead = await db.connection.count({ where: { clusterId, syncedAt: { gte: askedAt } } });
    if (isRead) return storedVm(clusterId, cloudId);
  }
  throw new Error(
    'It has this server, but the sync that brings it has not ended. Search again in a moment.',
  );
}

/** A page must not wait out the tries of a cloud that does not answer. */
function inTime<T>(work: Promise<T>): Promise<T> {
  return waitAtMost(PATIENCE_MS + 5000, work, () => {
    throw new Error(CLOUD_IS_SLOW);
  });
}

/** A VM's owner and history, read from its cloud now. Null where the cloud keeps none. */
export async function viewCloudHistory(
  actor: Actor,
  cluster: string,
  vmId: string,
): Promise<CloudHistory | { error: string } | null> {
  const loaded = await viewCluster(actor, cluster);
  const { cloudId } = loaded.state.vm(vmId);
  if (!cloudId || !isConnected(loaded)) return null;
  try {
    const { records } = await cloudOf(loaded.row.id);
    if (!records) return null;
    return (
      (await inTime(records.historyOf(cloudId))) ?? {
        error: 'The cloud no longer has this server.',
      }
    );
  } catch (error) {
    return { error: wordsOf(error) };
  }
}
