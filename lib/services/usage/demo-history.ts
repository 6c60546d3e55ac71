import { type CapacityFigures, figuresOf } from '@/lib/capacity/forecast-figures';
import { simulateUsage, simulateVmUsage } from '@/lib/drivers/simulated/usage';
import { range } from '@/lib/model/collections';
import { DAY_MS, HOUR_MS } from '@/lib/model/dates';
import { hasPower } from '@/lib/model/host';
import { seededRandom } from '@/lib/model/random';
import type { Measurement, Period, Subject } from '@/lib/model/usage';
import { upsertRows } from '@/lib/platform/database/bulk';
import { runtime } from '@/lib/platform/runtime';
import { readCluster } from '../store/read-cluster';
import { sumUpHosts } from './roll-up';

const DAYS = 45;
const HOURS = 46;
const SAMPLE_MS = 5 * 60_000;

/** The share of its present room that a class has lost each day. Any other class holds steady. */
const DAILY_LOSS = new Map([
  ['compute', 1 / 35],
  ['memory', 1 / 80],
  ['standard', 1 / 150],
]);

/** Invents a past that leads up to the cluster as it is, and labels it as simulated. */
export async function seedUsageHistory(clusterId: string): Promise<void> {
  const { db } = runtime();
  const { state } = await readCluster({ id: clusterId });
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
  const rows = pastFigures(figuresOf(state)).map((figures, daysBack) => {
    const at = new Date(now.getTime() - daysBack * DAY_MS - (now.getTime() % HOUR_MS));
    return { clusterId, at, figures, simulated: true };
  });
  await upsertRows(db, 'CapacitySample', ['clusterId', 'at'], rows);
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

/** Today first, then each day before it. */
function pastFigures(today: CapacityFigures): CapacityFigures[] {
  const random = seededRandom(DAYS);
  const noise = () => random.next() - 0.5;
  const lost = new Map(today.classes.map(({ name }) => [name, 0]));
  const past = range(1, DAYS + 1).map((back) => {
    const classes = today.classes.map(({ name, allocatedVcpus, roomVcpus }) => {
      const loss = DAILY_LOSS.get(name) ?? 0;
      const vcpus = (lost.get(name) ?? 0) + roomVcpus * loss * (1 + 4 * noise());
      lost.set(name, vcpus);
      return {
        name,
        allocatedVcpus: Math.max(0, Math.round(allocatedVcpus - vcpus)),
        roomVcpus: Math.max(0, Math.round(roomVcpus + vcpus)),
      };
    });
    const use = today.score.use * (1 - back / 200 + noise() / 50);
    const fragmentation = today.score.fragmentation * (1 - back / 80 + noise() / 10);
    const gain = use - today.score.use + today.score.fragmentation - fragmentation;
    const score = { ...today.score, use, fragmentation, total: today.score.total + gain / 3 };
    return { ...today, score, classes };
  });
  return [today, ...past];
}
