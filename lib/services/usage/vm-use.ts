import type { Subject } from '@/lib/model/usage';
import type { VmUse } from '@/lib/model/vm-use';
import { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';

/** By VM id. A VM with no sample since then has no entry. Checks no permission. */
export async function usageOfVms(
  clusterId: string,
  since: Date,
  project?: string,
): Promise<Map<string, VmUse>> {
  if (project === undefined) return usageOfAll(clusterId, 'vm', since);
  // Not a join: until new samples have been analysed, PostgreSQL would pair every VM with every row.
  const vms = await runtime().db.vm.findMany({
    where: { clusterId, projectName: project },
    select: { id: true },
  });
  const own = Prisma.sql`AND key = ANY(${vms.map(({ id }) => id)}::text[])`;
  return usageOfAll(clusterId, 'vm', since, own);
}

type Row = [
  key: string,
  days: number,
  simulated: boolean,
  cpuPercent: number,
  peakCpuPercent: number,
  peakMemoryMiB: number | null,
];

export async function usageOfAll(
  clusterId: string,
  subject: Subject,
  since: Date,
  onlyKeys = Prisma.empty,
): Promise<Map<string, VmUse>> {
  // As one text, because Prisma would convert each of the values of 100,000 rows.
  const [all] = await runtime().db.$queryRaw<{ json: string | null }[]>`
    SELECT json_agg(use)::text AS json FROM (
      SELECT json_build_array(key, count(*), bool_or(simulated),
        sum("cpuPercent" * samples) / sum(samples), max("peakCpuPercent"), max("peakMemoryMiB")) AS use
      FROM "UsageRollup"
      WHERE "clusterId" = ${clusterId} AND subject = ${subject} AND period = 'day' AND at >= ${since}
        ${onlyKeys}
      GROUP BY key) uses`;
  const rows: Row[] = JSON.parse(all?.json ?? '[]');
  const uses = new Map<string, VmUse>();
  for (const [key, days, simulated, cpuPercent, peakCpuPercent, peakMemoryMiB] of rows)
    uses.set(key, { days, simulated, cpuPercent, peakCpuPercent, peakMemoryMiB });
  return uses;
}
