import type { Driver } from '@/lib/drivers/driver';
import { simulatedDriver } from '@/lib/drivers/simulated/simulated-driver';
import { runtime } from '@/lib/platform/runtime';
import type { LoadedCluster } from '../store/read-cluster';

export async function driverOf({ state }: LoadedCluster): Promise<Driver> {
  return simulatedDriver(runtime().db, state.settings.simulation);
}

/** A real cloud takes a host, and picks the NUMA nodes and CPUs itself. */
export function cloudChoosesCells({ row }: LoadedCluster): boolean {
  return row.driver !== 'simulated';
}
