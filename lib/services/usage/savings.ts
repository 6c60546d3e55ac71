import { sum } from '@/lib/model/collections';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { viewCluster } from '../store/read-cluster';
import { daysAgo } from './retention';

/** Plans are kept no longer. */
export const SAVINGS_DAYS = 90;

/** What consolidating has brought, as it was counted and not as it was planned. */
export interface Savings {
  /** The plans that were run, and their migrations that succeeded. */
  plans: number;
  migrations: number;
  standbyHosts: number;
  standbyHostHours: number;
  /** By the idle draw of the hosts that were switched off. */
  kilowattHours: number;
}

export async function viewSavings(actor: Actor, cluster: string): Promise<Savings> {
  const { db } = runtime();
  const { row, state } = await viewCluster(actor, cluster);
  const since = daysAgo(SAVINGS_DAYS);
  const plans = await db.plan.findMany({
    where: {
      clusterId: row.id,
      run: { not: 'new' },
      changedAt: { gte: since },
      request: { path: ['goal', 'kind'], equals: 'consolidate' },
    },
    select: { _count: { select: { operations: { where: { state: 'succeeded' } } } } },
  });
  const { _sum: counted } = await db.poolSample.aggregate({
    where: { clusterId: row.id, at: { gte: since } },
    _sum: { standbyHostHours: true, savedWattHours: true },
  });
  return {
    plans: plans.length,
    migrations: sum(plans, ({ _count }) => _count.operations),
    standbyHosts: state.hosts.filter(({ spec }) => spec.status === 'standby').length,
    standbyHostHours: counted.standbyHostHours ?? 0,
    kilowattHours: (counted.savedWattHours ?? 0) / 1000,
  };
}
