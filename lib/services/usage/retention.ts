import { DAY_MS } from '@/lib/model/dates';
import type { Period, Subject } from '@/lib/model/usage';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

export type Scope = Subject | 'cluster';

/** How long each series is kept. With these, storage depends only on the size of the cluster. */
export const KEPT_DAYS = {
  vm: { day: 60 },
  host: { hour: 2, day: 90 },
  cluster: { hour: 2, day: 90 },
} satisfies Record<Scope, Partial<Record<Period, number>>>;

const CAPACITY_HOURLY_DAYS = 2;
const CAPACITY_DAILY_DAYS = 400;

export function daysAgo(days: number, now = new Date()): Date {
  return new Date(now.getTime() - days * DAY_MS);
}

/** Each period of a scope, with the start of the oldest one that is kept. */
export function keptPeriods(scope: Scope, now: Date): { period: Period; since: Date }[] {
  return Object.entries(KEPT_DAYS[scope]).map(([period, days]) => ({
    period: period as Period,
    since: daysAgo(days, now),
  }));
}

export async function prune(clusterId: string, now: Date): Promise<void> {
  const { db } = runtime();
  for (const subject of ['vm', 'host', 'cluster'] as const) {
    for (const { period, since } of keptPeriods(subject, now)) {
      await db.usageRollup.deleteMany({ where: { clusterId, subject, period, at: { lt: since } } });
    }
  }
  await db.poolSample.deleteMany({
    where: { clusterId, at: { lt: daysAgo(CAPACITY_DAILY_DAYS, now) } },
  });
  await db.$executeRaw`
    DELETE FROM "CapacitySample"
    WHERE "clusterId" = ${clusterId} AND at < ${daysAgo(CAPACITY_HOURLY_DAYS, now)}
      AND (at < ${daysAgo(CAPACITY_DAILY_DAYS, now)} OR at NOT IN (
        SELECT max(at) FROM "CapacitySample" WHERE "clusterId" = ${clusterId}
        GROUP BY date_trunc('day', at, 'UTC')))`;
}

const SHORTEST_MINUTES = 5;
const LONGEST_MINUTES = 60;
const SAMPLES_A_MINUTE = 2000;
/** The job comes round every minute, but not to the second. */
const SLACK_MINUTES = 0.5;

/** A larger cluster is sampled less often, which bounds the writes. */
export function intervalMinutes({ hosts, vms }: ClusterState): number {
  const minutes = Math.ceil((hosts.length + vms.size) / SAMPLES_A_MINUTE);
  return Math.min(LONGEST_MINUTES, Math.max(SHORTEST_MINUTES, minutes));
}

export function isDue(state: ClusterState, last: Date | null | undefined, now: Date): boolean {
  if (!last) return true;
  return (now.getTime() - last.getTime()) / 60_000 >= intervalMinutes(state) - SLACK_MINUTES;
}

/** The time that a sample stands for: a little over the interval, so that a series has no gaps. */
export function sampleSpanMs(state: ClusterState): number {
  return 60_000 * (intervalMinutes(state) + 2 * SLACK_MINUTES);
}
