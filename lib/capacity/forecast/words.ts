import { count, formatNumber, listNames } from '@/lib/model/words';
import { daysLeftIn, type Forecast, type PoolForecast, type ScopeForecast } from './forecast';
import { formatAmount, labelOfPool } from './pools';
import { LEAST_STEPS } from './trend';

export function labelOfScope({ kind, name }: Pick<ScopeForecast, 'kind' | 'name'>): string {
  if (kind === 'cluster') return 'The cluster';
  return `${kind === 'flavor' ? 'Flavor' : 'Aggregate'} ${name}`;
}

/** Such as "in about 40 days (28 to 61)". */
export function describeRunOut(scope: ScopeForecast, pool: PoolForecast | undefined): string {
  if (!pool || pool.room === 0) return scope.isPartlyKnown ? 'cannot tell' : 'no room now';
  const { steps, outlook } = pool;
  if (!outlook) return `not known yet (${steps} of ${LEAST_STEPS} days of history)`;
  const { earliest, likely, latest } = outlook.runOut;
  if (earliest === null) return 'not within a year';
  if (likely === null)
    return `not likely within a year (${count(earliest, 'day')} at the earliest)`;
  const end = latest === null ? 'over a year' : formatNumber(latest);
  const days = `in about ${count(likely, 'day')} (${formatNumber(earliest)} to ${end})`;
  return scope.isPartlyKnown ? `${days}, or later` : days;
}

export function describeRoom(scope: ScopeForecast, pool: PoolForecast | undefined): string {
  if (!pool || (pool.room === 0 && scope.isPartlyKnown)) return 'unknown';
  const room = `${scope.isPartlyKnown ? 'at least ' : ''}${formatAmount(pool.pool, pool.room)}`;
  const onlyFor = scope.flavor?.onlyFor ?? [];
  return onlyFor.length > 0 ? `${room} for ${listNames(onlyFor, 2)}` : room;
}

export function describeGrowth({ pool, outlook }: PoolForecast): string {
  if (!outlook) return 'no data';
  const perWeek = Math.round(70 * outlook.trend.perDay) / 10 || 0;
  return `${perWeek > 0 ? '+' : ''}${formatAmount(pool, perWeek)}`;
}

/** Such as "Flavor c2.16 runs out of dedicated CPUs in about 40 days (28 to 61)". */
export function describeEnd(scope: ScopeForecast, pool: PoolForecast): string {
  return `${labelOfScope(scope)} runs out of ${labelOfPool(pool.pool)} ${describeRunOut(scope, pool)}`;
}

export function describeForecast({ scopes }: Forecast): string {
  const none = scopes.filter(({ flavor }) => flavor?.slots === 0);
  const closed = none.filter(({ flavor }) => !flavor?.hasRoomSetAside);
  const kept = none.filter(({ flavor }) => flavor?.hasRoomSetAside).map(({ name }) => name);
  const namesOf = (isPartlyKnown: boolean) =>
    closed.filter((scope) => scope.isPartlyKnown === isPartlyKnown).map(({ name }) => name);
  const [full, unknown] = [namesOf(false), namesOf(true)];
  const sentences = [
    full.length > 0 && `There is no room for ${listNames(full, 4)}.`,
    kept.length > 0 &&
      `Only hosts that are kept for certain projects are known to have room for ${listNames(kept, 2)}.`,
    unknown.length > 0 && `Too little is known to count the room for ${listNames(unknown, 4)}.`,
    describeNext(scopes),
  ];
  return sentences.filter(Boolean).join(' ');
}

function describeNext(scopes: ScopeForecast[]): string {
  const next = scopes.find((scope) => daysLeftIn(scope) !== null);
  if (next?.pools[0]) return `${describeEnd(next, next.pools[0])}.`;
  if (scopes.some(({ pools }) => pools.some(({ outlook }) => outlook)))
    return 'Nothing that has room is likely to run out within a year.';
  return `A forecast needs ${LEAST_STEPS} days of the room that Headroom has recorded. Usage samples do not show room, so imported ones add no days.`;
}

/** What a reader must know before relying on it. */
export function limitsOf({ sources }: Forecast): string[] {
  const isSeeded = sources.includes('cloud') || sources.includes('no-deletions');
  return [
    'It continues the trend of the last 60 days, and cannot foresee seasons or faster growth.',
    isSeeded &&
      'Its first days come from the times at which Nova created and deleted servers. Those cannot show resizes, migrations, shelving, changes of hosts, or requests that were refused.',
    sources.includes('no-deletions') &&
      'Nova listed no deleted server. If it purges them, growth is overstated.',
    sources.includes('simulated') && 'Its history is simulated.',
  ].filter((sentence) => typeof sentence === 'string');
}
