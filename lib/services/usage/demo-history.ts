import { pastOf } from '@/lib/capacity/forecast/past';
import { scopesOf } from '@/lib/capacity/forecast/scopes';
import { WINDOW_DAYS } from '@/lib/capacity/forecast/trend';
import { capacityReport } from '@/lib/capacity/report';
import type { Score } from '@/lib/capacity/score';
import { simulateUsage, simulateVmUsage } from '@/lib/drivers/simulated/usage';
import type { Stay } from '@/lib/model/cloud-history';
import { compareNames, range } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import { hasPower } from '@/lib/model/host';
import { seededRandom } from '@/lib/model/random';
import type { Measurement, Period, Subject } from '@/lib/model/usage';
import { upsertRows } from '@/lib/platform/database/bulk';
import { runtime } from '@/lib/platform/runtime';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { readCluster } from '../store/read-cluster';
import { savePoolPoints } from './forecast';
import { sumUpHosts } from './roll-up';

const DAYS = 45;
const HOURS = 46;
const SAMPLE_MS = 5 * 60_000;

/** The shares of the present VMs that came within the window, and of like ones that came and went. */
const NEW_SHARE = 0.3;
const GONE_SHARE = 0.2;

/** Invents a past that leads up to the cluster as it is, and labels it as simulated. */
export async function seedUsageHistory(clusterId: string): Promise<void> {
  const { db } = runtime();
  const { row, state } = await readCluster({ id: clusterId });
  const now = new Date();
  const hosts = state.hosts
    .filter((host) => hasPower(host.spec.status))
    .map((host) => ({ ...simulateUsage(host, now), key: host.name }));
  const vms = [...state.vms.values()]
    .filter((vm) => vm.state === 'running')
    .map((vm) => simulateVmUsage(vm, now));

  await inventPast(clusterId, 'vm', 'day', vms);
  await inventPast(clusterId, 'host', 'day', hosts);
  await inventPast(clusterId, 'host', 'hour', hosts);
  const rows = pastScores(capacityReport(state).score).map((score, daysBack) => {
    const at = new Date(now.getTime() - daysBack * DAY_MS - (now.getTime() % HOUR_MS));
    return { clusterId, at, figures: { score }, simulated: true };
  });
  await upsertRows(db, 'CapacitySample', ['clusterId', 'at'], rows);

  const scopes = scopesOf(state);
  const today = { at: now, scopes: scopes.map(({ figures }) => figures) };
  const days = [...pastOf(state, scopes, inventStays(state, now), now), today];
  await savePoolPoints(
    row,
    days.map((day) => ({ ...day, source: 'simulated' })),
  );
}

/** The database multiplies the rows out, which is many times faster than sending them. */
async function inventPast(
  clusterId: string,
  subject: Subject,
  period: Period,
  present: Measurement[],
): Promise<void> {
  const { db } = runtime();
  const [length, count, cycle] = period === 'day' ? [DAY_MS, DAYS, 7] : [HOUR_MS, HOURS, 24];
  const current = Date.now() - (Date.now() % length);
  const past = range(1, count + 1).map((back) => ({
    at: new Date(current - back * length),
    level: 1 - (back * length) / (200 * DAY_MS) + 0.1 * Math.sin((2 * Math.PI * back) / cycle),
  }));
  await db.$executeRaw`
    INSERT INTO "UsageRollup" ("clusterId", subject, period, key, at, "lastAt", samples,
      "cpuPercent", "peakCpuPercent", "peakMemoryMiB", simulated)
    SELECT ${clusterId}::text, ${subject}::text, ${period}::text, key, at, at, ${length / SAMPLE_MS}::int,
      least(100, "cpuPercent" * level), least(100, "cpuPercent" * level * 1.25),
      round("memoryUsedMiB" * least(1, 0.5 + level / 2)), true
    FROM jsonb_to_recordset(${JSON.stringify(present)}::jsonb)
        AS present (key text, "cpuPercent" float8, "memoryUsedMiB" float8),
      jsonb_to_recordset(${JSON.stringify(past)}::jsonb) AS past (at timestamptz, level float8)
    ON CONFLICT DO NOTHING`;
  const starts = past.map(({ at }) => at);
  if (subject === 'host') await sumUpHosts(db, clusterId, period, starts);
}

function inventStays({ vms }: ClusterState, now: Date): Stay[] {
  const random = seededRandom(DAYS);
  const lately = () => now.getTime() - random.next() * WINDOW_DAYS * DAY_MS;
  return [...vms.values()]
    .sort((a, b) => compareNames(a.name, b.name))
    .flatMap(({ placement, flavor }) => {
      if (!placement) return [];
      const stay = { host: placement.host, flavor };
      const [one, another] = [lately(), lately()];
      const gone = {
        ...stay,
        createdAt: Math.min(one, another),
        deletedAt: Math.max(one, another),
      };
      return [
        ...(random.next() < NEW_SHARE ? [{ ...stay, createdAt: lately(), deletedAt: null }] : []),
        ...(random.next() < GONE_SHARE ? [gone] : []),
      ];
    });
}

/** Today first, then each day before it. */
function pastScores(today: Score): Score[] {
  const random = seededRandom(DAYS);
  const noise = () => random.next() - 0.5;
  const past = range(1, DAYS + 1).map((back) => {
    const use = today.use * (1 - back / 200 + noise() / 50);
    const fragmentation = today.fragmentation * (1 - back / 80 + noise() / 10);
    const gain = use - today.use + today.fragmentation - fragmentation;
    return { ...today, use, fragmentation, total: today.total + gain / 3 };
  });
  return [today, ...past];
}
