import { DAY_MS } from '@/lib/model/dates';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { forgetCloud } from '../connections/cloud-of';
import { cachedState, forgetCluster } from '../store/cluster-cache';
import { readCluster } from '../store/read-cluster';

/**
 * Each process does this for itself, every minute. It lets go of clusters that another process
 * has deleted, and keeps the rest from falling so far behind that their tombstones are pruned.
 */
export async function sweepCaches(now = Date.now()): Promise<void> {
  const last = sharedValue('cache-sweep', () => ({ at: now, ids: new Set<string>() }));
  // The process was frozen or cut off. This must come before anything that it could wait for.
  if (now - last.at > DAY_MS) for (const id of last.ids) forgetCluster(id);

  const clusters = await runtime().db.cluster.findMany({ select: { id: true } });
  const ids = new Set(clusters.map(({ id }) => id));
  for (const id of last.ids) {
    if (ids.has(id)) continue;
    forgetCluster(id);
    forgetCloud(id);
  }
  last.ids = ids;
  for (const id of ids) if (cachedState(id)) await readCluster({ id });
  last.at = now;
}
