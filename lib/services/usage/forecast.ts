import { z } from 'zod';
import {
  type Forecast,
  forecastOf,
  type PoolPoint,
  SOURCES,
} from '@/lib/capacity/forecast/forecast';
import { scopeFiguresSchema } from '@/lib/capacity/forecast/scopes';
import { WINDOW_DAYS } from '@/lib/capacity/forecast/trend';
import { dateOf } from '@/lib/model/dates';
import type { Actor } from '@/lib/model/user';
import { upsertRows } from '@/lib/platform/database/bulk';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { type LoadedCluster, viewCluster } from '../store/read-cluster';
import { keptWith } from '../store/remember';
import type { ClusterRow } from '../store/rows';
import { parseStored } from '../store/stored-json';

const pointSchema = z.object({
  at: z.date(),
  source: z.enum(SOURCES),
  scopes: z.array(scopeFiguresSchema),
});

/** The newest `days`, the oldest of them first. */
export async function readPoolPoints(
  clusterId: string,
  where: Prisma.PoolSampleWhereInput,
  days: number,
): Promise<PoolPoint[]> {
  const rows = await runtime().db.poolSample.findMany({
    where: { ...where, clusterId },
    orderBy: { day: 'desc' },
    take: days,
  });
  return rows.reverse().map((row) => parseStored(pointSchema, row, `pools of ${row.day}`));
}

export function savePoolPoints(
  { id: clusterId, catalogRevision }: ClusterRow,
  points: PoolPoint[],
): Promise<void> {
  const rows = points.map((point) => ({
    ...point,
    clusterId,
    day: dateOf(point.at),
    catalogRevision,
  }));
  return upsertRows(runtime().db, 'PoolSample', ['clusterId', 'day'], rows);
}

export async function viewForecast(actor: Actor, cluster: string): Promise<Forecast> {
  return forecastFor(await viewCluster(actor, cluster));
}

/** Shared by all who ask until the next figures are recorded. Checks no permission. */
export async function forecastFor({ row, state }: LoadedCluster): Promise<Forecast> {
  const { _max, _count } = await runtime().db.poolSample.aggregate({
    where: { clusterId: row.id },
    _max: { at: true },
    _count: true,
  });
  const stamp = `${_count} ${_max.at?.getTime()}`;
  const kept = keptWith('forecast', state.lineage, () => new Map<string, Forecast>());
  const forecast = kept.get(stamp) ?? forecastOf(await readPoolPoints(row.id, {}, WINDOW_DAYS + 1));
  kept.clear();
  kept.set(stamp, forecast);
  return forecast;
}
