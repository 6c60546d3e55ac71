import { groupBy, itemAt } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import type { Mix } from '../what-if/arrivals';
import type { ScopeFigures } from './scopes';
import {
  HORIZON_DAYS,
  type RunOut,
  runOutOf,
  type Step,
  type Trend,
  trendOf,
  WINDOW_DAYS,
} from './trend';

/** `cloud` is worked out from the cloud's record of servers, and `no-deletions` from one that had no deleted server. */
export const SOURCES = ['recorded', 'cloud', 'no-deletions', 'simulated'] as const;
type Source = (typeof SOURCES)[number];

/** The figures of one day. */
export interface PoolPoint {
  at: Date;
  source: Source;
  scopes: ScopeFigures[];
}

export interface PoolForecast {
  pool: string;
  used: number;
  room: number;
  /** The oldest first. */
  history: { at: Date; used: number; room: number }[];
  /** How many day-to-day changes there are to go by. */
  steps: number;
  /** Null on too little history. */
  outlook: { trend: Trend; runOut: RunOut } | null;
}

export interface ScopeForecast extends Pick<ScopeFigures, 'kind' | 'name' | 'isPartlyKnown'> {
  /** The first to run out first. The scope runs out with that one. */
  pools: PoolForecast[];
  /** `vmsPerDay` is null on too little history. */
  flavor: (NonNullable<ScopeFigures['flavor']> & { vmsPerDay: number | null }) | null;
}

export interface Forecast {
  /** Null before anything has been recorded. */
  at: Date | null;
  /** Where its history comes from. */
  sources: Source[];
  /** The first to run out first. */
  scopes: ScopeForecast[];
}

type Dated = ScopeFigures & Pick<PoolPoint, 'at' | 'source'>;

/** `points` are oldest first, and at most one a day. */
export function forecastOf(points: PoolPoint[]): Forecast {
  const last = points.at(-1);
  if (!last) return { at: null, sources: [], scopes: [] };
  const recent = points.filter(({ at }) => daysFrom(at, last.at) <= WINDOW_DAYS);
  const keyOf = ({ kind, name }: ScopeFigures) => `${kind} ${name}`;
  const histories = groupBy(
    recent.flatMap(({ at, source, scopes }) => scopes.map((scope) => ({ ...scope, at, source }))),
    keyOf,
  );
  const scopes = last.scopes.map((now) => forecastScope(now, histories.get(keyOf(now)) ?? []));
  return {
    at: last.at,
    sources: [...new Set(recent.map(({ source }) => source))],
    scopes: scopes.sort((a, b) => urgencyOf(a.pools[0]) - urgencyOf(b.pools[0])),
  };
}

function daysFrom(earlier: Date, later: Date): number {
  return (later.getTime() - earlier.getTime()) / DAY_MS;
}

function forecastScope(now: ScopeFigures, history: Dated[]): ScopeForecast {
  const { kind, name, isPartlyKnown, flavor } = now;
  const pools = Object.entries(now.pools).map(([pool, { used, room }]): PoolForecast => {
    const steps = stepsOf(history, ({ pools: then, members }) => [then[pool]?.used, members]);
    const trend = trendOf(steps);
    return {
      pool,
      used,
      room,
      history: history.flatMap(({ at, pools: then }) => (then[pool] ? { at, ...then[pool] } : [])),
      steps: steps.length,
      outlook: trend && { trend, runOut: runOutOf(room, trend) },
    };
  });
  const vmsPerDay = trendOf(stepsOf(history, (then) => [then.flavor?.vms, 0]))?.perDay ?? null;
  return {
    kind,
    name,
    isPartlyKnown,
    pools: pools.sort((a, b) => urgencyOf(a) - urgencyOf(b) || fullnessOf(b) - fullnessOf(a)),
    flavor: flavor ? { ...flavor, vmsPerDay } : null,
  };
}

/** A change between two days counts only if both were counted on the same hosts, and in the same way. */
function stepsOf(
  history: Dated[],
  read: (figures: Dated) => [value: number | undefined, members: number],
): Step[] {
  return history.slice(1).flatMap((later, index) => {
    const earlier = itemAt(history, index);
    const [[before, membersBefore], [after, membersAfter]] = [read(earlier), read(later)];
    if (before === undefined || after === undefined) return [];
    if (membersBefore !== membersAfter || earlier.source !== later.source) return [];
    return { days: daysFrom(earlier.at, later.at), change: after - before };
  });
}

export function fullnessOf({ used, room }: PoolForecast): number {
  return room > 0 ? used / (used + room) : 1;
}

function urgencyOf(pool: PoolForecast | undefined): number {
  if (!pool) return Number.MAX_SAFE_INTEGER;
  if (pool.room === 0) return 0;
  const { likely, earliest } = pool.outlook?.runOut ?? {};
  return likely ?? HORIZON_DAYS + (earliest ?? HORIZON_DAYS + 1);
}

/** The days until a scope is likely to be full. Null if it is already, or is not within a year. */
export function daysLeftIn({ pools: [first] }: ScopeForecast): number | null {
  return first && first.room > 0 ? (first.outlook?.runOut.likely ?? null) : null;
}

/** The VMs that each growing flavor is expected to gain. Null on too little history. */
export function growthIn({ scopes }: Forecast, days: number): Mix | null {
  const known = scopes.flatMap(({ name, flavor }) =>
    typeof flavor?.vmsPerDay === 'number'
      ? { flavor: name, amount: Math.round(flavor.vmsPerDay * days) }
      : [],
  );
  return known.length > 0 ? known.filter(({ amount }) => amount > 0) : null;
}

/** One pool of a scope. It is undefined for a flavor whose hosts are all too little known. */
export interface PoolRow {
  scope: ScopeForecast;
  pool: PoolForecast | undefined;
}

/** The first to run out first. */
export function everyPool({ scopes }: Forecast): PoolRow[] {
  return scopes
    .flatMap((scope): PoolRow[] =>
      scope.pools.length > 0
        ? scope.pools.map((pool) => ({ scope, pool }))
        : [{ scope, pool: undefined }],
    )
    .sort((a, b) => urgencyOf(a.pool) - urgencyOf(b.pool));
}

/** Each scope that has room, by the pool that it runs out of. */
export function nextToRunOut({ scopes }: Forecast): PoolRow[] {
  return scopes.flatMap((scope) => (scope.pools[0]?.room ? { scope, pool: scope.pools[0] } : []));
}
