import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { allowActions, connectNewCluster } from '@/lib/services/connections/connect';
import { syncCluster } from '@/lib/services/sync/sync-cluster';
import { ADMIN } from '../services';
import { startOvirtEngine } from '.';

/** Starts a stand-in engine, and connects a new cluster that may act on it. */
export async function connectedEngine(options) {
  const server = await startOvirtEngine({ migrationMs: 0, commandMs: 0, ...options });
  const { platform, url, username, password } = server.access;
  const name = `engine-${randomUUID()}`;
  await connectNewCluster(ADMIN, name, { platform, url, username, password });
  await allowActions(ADMIN, name, true);
  const { db } = runtime();
  const { id } = await db.cluster.findUniqueOrThrow({ where: { name } });
  onTestFinished(async () => {
    await db.connection.deleteMany({ where: { clusterId: id } });
    await server.close();
  });
  await syncCluster(id);
  return { ...server, name, id };
}
