import { runtime } from '@/lib/platform/runtime';
import { daysAgo } from './retention';

const DEMAND_DAYS = 14;
const HALF_LIFE_DAYS = 3;

/**
 * What each VM is expected to use, in percent of its vCPUs: the mean of its samples, with recent
 * days weighing more. A VM with no sample has no entry. Checks no permission.
 */
export async function predictDemand(clusterId: string): Promise<Map<string, number>> {
  const rows = await runtime().db.$queryRaw<{ key: string; cpuPercent: number }[]>`
    SELECT key, sum("cpuPercent" * weight) / sum(weight) AS "cpuPercent"
    FROM (
      SELECT key, "cpuPercent",
        samples * power(0.5, date_part('epoch', now() - at) / 86400 / ${HALF_LIFE_DAYS}) AS weight
      FROM "UsageRollup"
      WHERE "clusterId" = ${clusterId} AND subject = 'vm' AND period = 'day'
        AND at >= ${daysAgo(DEMAND_DAYS)}
    ) days
    GROUP BY key`;
  return new Map(rows.map(({ key, cpuPercent }) => [key, cpuPercent]));
}
