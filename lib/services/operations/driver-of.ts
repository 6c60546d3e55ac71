import type { Driver } from '@/lib/drivers/driver';
import { simulatedDriver } from '@/lib/drivers/simulated/simulated-driver';
import { runtime } from '@/lib/platform/runtime';
import type { LoadedCluster } from '../store/read-cluster';

export async function driverOf({ state }: LoadedCluster): Promise<Driver> {
  return simulatedDriver(runtime().db, state.settings.simulation);
}

/** Why Headroom may not change the cluster's cloud, or null if it may. */
export function whyNoActions({ row }: LoadedCluster): string | null {
  if (row.driver === 'simulated' || row.actionsAllowed) return null;
  return `The connection to ${row.name} is read-only. Allow actions on its Connection page.`;
}

/** A real cloud takes a host, and picks the NUMA nodes and CPUs itself. */
export function cloudChoosesCells({ row }: LoadedCluster): boolean {
  return row.driver !== 'simulated';
}
