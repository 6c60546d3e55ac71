import type { CatalogWriter } from '@/lib/drivers/cloud';
import type { Driver } from '@/lib/drivers/driver';
import { simulatedDriver } from '@/lib/drivers/simulated/simulated-driver';
import { ownValue } from '@/lib/model/collections';
import { conflict } from '@/lib/model/errors';
import { PLATFORM_FACTS, type PlatformFacts } from '@/lib/model/platforms';
import { runtime } from '@/lib/platform/runtime';
import { cloudOf } from '../connections/cloud-of';
import type { LoadedCluster } from '../store/read-cluster';

/* The only ways to change a cloud, and so the place where a read-only connection is enforced. */

/** On a read-only connection it can still follow, and call off, what was sent before. */
export async function driverOf(cluster: LoadedCluster): Promise<Driver> {
  const { state } = cluster;
  const isDown = (host: string) => state.findHost(host)?.spec.status === 'down';
  if (!isConnected(cluster))
    return simulatedDriver(runtime().db, state.settings.simulation, isDown);
  const cloud = await cloudOf(cluster.row.id);
  return {
    whyWait: cloud.whyWait,
    observe: (command) => cloud.observe(command),
    abort: (command) => cloud.abort(command),
    async send(command) {
      requireActions(cluster);
      return cloud.send(command);
    },
    async setHostStatus(...asked) {
      requireActions(cluster);
      return cloud.setHostStatus(...asked);
    },
    answersSince: (host, since) => cloud.answersSince(host, since),
    async fence(host) {
      requireActions(cluster);
      if (!cloud.fence) throw conflict('Headroom cannot switch off a host of this cloud.');
      return cloud.fence(host);
    },
  };
}

/** Null for a cloud that has no flavors or aggregates to write. */
export async function catalogOf(cluster: LoadedCluster): Promise<CatalogWriter | null> {
  const { catalog } = await cloudOf(cluster.row.id);
  if (catalog) requireActions(cluster);
  return catalog;
}

/** Why Headroom may not change the cluster's cloud, or null if it may. */
export function whyNoActions(cluster: Pick<LoadedCluster, 'row'>): string | null {
  if (!isConnected(cluster) || cluster.row.actionsAllowed) return null;
  return `The connection to ${cluster.row.name} is read-only. Allow actions on its Connection page.`;
}

export function requireActions(cluster: LoadedCluster): void {
  const reason = whyNoActions(cluster);
  if (reason) throw conflict(reason);
}

export function isConnected({ row }: Pick<LoadedCluster, 'row'>): boolean {
  return row.driver !== 'simulated';
}

/** The platform of a cluster's real cloud. Null for a simulated one. */
export function cloudPlatformOf({ row }: { row: { driver: string } }): PlatformFacts | null {
  return ownValue<PlatformFacts>(PLATFORM_FACTS, row.driver) ?? null;
}

/** Whether a real cloud has flavors and projects that Headroom's edits are written to. */
export function hasCloudCatalog(cluster: Pick<LoadedCluster, 'row'>): boolean {
  return cloudPlatformOf(cluster)?.hasCatalog ?? false;
}

export function cloudChoosesCells(cluster: LoadedCluster): boolean {
  return cloudPlatformOf(cluster)?.choosesCells ?? false;
}

/**
 * Whether a plan may rely only on the NUMA nodes that the cloud would pick. A simulated cluster
 * stands for a real one, so its platform decides unless the request says otherwise.
 */
export function leavesCellsToCloud(
  cluster: LoadedCluster,
  asked: { cloudChoosesCells?: boolean } = {},
): boolean {
  if (cloudChoosesCells(cluster)) return true;
  return asked.cloudChoosesCells ?? cluster.state.platform.choosesCells;
}
