import { z } from 'zod';
import type { PoolPoint } from '@/lib/capacity/forecast/forecast';
import type { ScopeFigures } from '@/lib/capacity/forecast/scopes';
import { LEAST_STEPS, WINDOW_DAYS } from '@/lib/capacity/forecast/trend';
import { type Score, scoreSchema } from '@/lib/capacity/score';
import type { Stay } from '@/lib/model/cloud-history';
import { sum } from '@/lib/model/collections';
import { dateOf, HOUR_MS, MINUTE_MS } from '@/lib/model/dates';
import type { Actor } from '@/lib/model/user';
import { idleWattsOf } from '@/lib/planner/review/review';
import { runtime } from '@/lib/platform/runtime';
import { cloudOf, wordsOf } from '../connections/cloud-of';
import { storedFacts } from '../connections/stored-access';
import { isConnected } from '../operations/driver-of';
import { type LoadedCluster, readCluster, viewClusterId } from '../store/read-cluster';
import { parseStored } from '../store/stored-json';
import { inThread } from '../threads/in-thread';
import { readPoolPoints, savePoolPoints } from './forecast';
import { daysAgo } from './retention';

export interface ScorePoint {
  at: Date;
  score: Score;
  simulated: boolean;
}

export interface FiguresJob {
  withScore: boolean;
  /** With them, the days before `now` are worked out too. */
  stays: Stay[] | null;
  now: number;
}

export interface Figures {
  score: Score | null;
  scopes: ScopeFigures[];
  past: PoolPoint[];
}

const sampleSchema = z.object({ score: scoreSchema });

/** The oldest first. */
export async function viewCapacityHistory(actor: Actor, cluster: string): Promise<ScorePoint[]> {
  const clusterId = await viewClusterId(actor, cluster);
  const rows = await runtime().db.capacitySample.findMany({
    where: { clusterId },
    orderBy: { at: 'asc' },
  });
  return rows.map(({ at, simulated, figures }) => ({
    at,
    simulated,
    ...parseStored(sampleSchema, figures, `capacity sample of cluster ${clusterId}`),
  }));
}

/** Records the score once an hour, and the pools also soon after the cluster has changed. */
export async function recordCapacity(clusterId: string, now: Date): Promise<void> {
  const { db } = runtime();
  const cluster = await readCluster({ id: clusterId });
  // A cloud that has not been read yet is not a full one.
  if (cluster.state.hosts.length === 0) return;
  const hour = new Date(now.getTime() - (now.getTime() % HOUR_MS));
  const due = await whatIsDue(cluster, hour, now);
  if (!due.pools) return;

  const snapshot = cluster.state.toSnapshot();
  const work = (job: Omit<FiguresJob, 'now'>) =>
    inThread<Figures>('figures-worker', [snapshot], { ...job, now: now.getTime() });
  const { score, scopes } = await work({ withScore: due.score, stays: null });
  // The cloud's history is a long read, so it is asked for only once the count shows a gap.
  const stays =
    due.past && (await lacksPast(clusterId, scopes)) && (await readStays(clusterId, now));
  if (stays) await savePast(cluster, (await work({ withScore: false, stays })).past);

  await savePoolPoints(cluster.row, [{ at: now, source: 'recorded', scopes }]);
  if (!score) return;
  const { count } = await db.capacitySample.createMany({
    data: { clusterId, at: hour, figures: { score } },
    skipDuplicates: true,
  });
  if (count > 0) await countStandbyHour(cluster, now);
}

/** Counting is long work, so a larger cluster is counted again less often. */
const VMS_PER_MINUTE = 2000;

async function whatIsDue(
  cluster: LoadedCluster,
  hour: Date,
  now: Date,
): Promise<{ score: boolean; pools: boolean; past: boolean }> {
  const { db } = runtime();
  const { id: clusterId, catalogRevision, changedAt } = cluster.row;
  const isNewHour = (await db.capacitySample.count({ where: { clusterId, at: hour } })) === 0;
  const days = await db.poolSample.findMany({
    where: { clusterId, source: { in: ['recorded', 'simulated'] } },
    select: { at: true, catalogRevision: true },
    orderBy: { day: 'desc' },
    take: LEAST_STEPS + 1,
  });
  const [last] = days;
  const isBeingSetUp = days.length <= 1 && last?.catalogRevision !== catalogRevision;
  const restMs = Math.floor(cluster.state.vms.size / VMS_PER_MINUTE) * MINUTE_MS;
  const isOutdated = !last || (changedAt > last.at && +now - +last.at >= restMs);
  return {
    score: isNewHour,
    pools: isNewHour || isBeingSetUp || isOutdated,
    past: (isNewHour || isBeingSetUp) && days.length <= LEAST_STEPS && isConnected(cluster),
  };
}

/** Also once a flavor or an aggregate has other hosts, as when their layouts become known. */
async function lacksPast(clusterId: string, scopes: ScopeFigures[]): Promise<boolean> {
  const seeded = await readPoolPoints(clusterId, { source: { in: ['cloud', 'no-deletions'] } }, 1);
  const keyOf = ({ kind, name, members }: ScopeFigures) => `${kind} ${members} ${name}`;
  const known = new Set(seeded[0]?.scopes.map(keyOf));
  return scopes.some((scope) => !known.has(keyOf(scope)));
}

/** Undefined where the cloud keeps no record, or does not answer. The next hour tries again. */
async function readStays(clusterId: string, now: Date): Promise<Stay[] | undefined> {
  try {
    return await (await cloudOf(clusterId)).records?.listStays(daysAgo(WINDOW_DAYS, now));
  } catch (error) {
    runtime().log.warn({ clusterId }, `The history of servers was not read: ${wordsOf(error)}`);
    return undefined;
  }
}

/** What Headroom has seen for itself stays. */
async function savePast({ row }: LoadedCluster, past: PoolPoint[]): Promise<void> {
  const first = await runtime().db.poolSample.findFirst({
    where: { clusterId: row.id, source: 'recorded' },
    orderBy: { day: 'asc' },
    select: { day: true },
  });
  await savePoolPoints(
    row,
    past.filter(({ at }) => !first || dateOf(at) < first.day),
  );
}

/** In a real cloud only a power webhook switches a host off. Without one it goes on drawing. */
async function countStandbyHour({ row, state }: LoadedCluster, now: Date): Promise<void> {
  const { db } = runtime();
  const idle = state.hosts.filter(({ spec }) => spec.status === 'standby');
  if (idle.length === 0) return;
  const connection = await db.connection.findUnique({ where: { clusterId: row.id } });
  const isOff = !connection || Boolean(storedFacts(connection).webhookOrigin);
  const watts = isOff ? sum(idle, ({ name }) => idleWattsOf(state, name)) : 0;
  await db.poolSample.updateMany({
    where: { clusterId: row.id, day: dateOf(now) },
    data: { standbyHostHours: { increment: idle.length }, savedWattHours: { increment: watts } },
  });
}
