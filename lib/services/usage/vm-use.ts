import type { Subject } from '@/lib/model/usage';
import type { VmUse } from '@/lib/model/vm-use';
import { runtime } from '@/lib/platform/runtime';

/** By VM id. A VM with no sample since then has no entry. Checks no permission. */
export function usageOfVms(clusterId: string, since: Date): Promise<Map<string, VmUse>> {
  return usageOfAll(clusterId, 'vm', since);
}

export async function usageOfAll(
  clusterId: string,
  subject: Subject,
  since: Date,
): Promise<Map<string, VmUse>> {
  const rows = await runtime().db.$queryRaw<(VmUse & { key: string })[]>`
    SELECT key, count(*)::int AS days, bool_or(simulated) AS simulated,
      sum("cpuPercent" * samples) / sum(samples) AS "cpuPercent",
      max("peakCpuPercent") AS "peakCpuPercent", max("peakMemoryMiB") AS "peakMemoryMiB"
    FROM "UsageRollup"
    WHERE "clusterId" = ${clusterId} AND subject = ${subject} AND period = 'day' AND at >= ${since}
    GROUP BY key`;
  return new Map(rows.map(({ key, ...use }) => [key, use]));
}
