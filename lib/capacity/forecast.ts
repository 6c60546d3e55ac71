import { itemAt, range, sum } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import type { CapacityPoint, ClassFigures } from './forecast-figures';

/*
 * A class's room is taken as a random walk with drift: each day changes it by a steady amount and
 * by chance. Unlike a line through the points, that does not take a smooth history for a sure one.
 */

export const LEAST_STEPS = 14;
const WINDOW_DAYS = 60;
export const HORIZON_DAYS = 365;
/** The normal quantile that leaves a tenth on each side. */
const Z_80 = 1.2816;

export interface Trend {
  /** vCPUs of room gained a day, so below zero for a class that fills. */
  perDay: number;
  /** The standard deviation of a day's change, times the quantile. */
  scatter: number;
  observedDays: number;
}

/** Days after the last point. Null is not within the horizon. */
type RunOut = Record<'earliest' | 'likely' | 'latest', number | null>;

export interface ClassForecast extends ClassFigures {
  /** One point a day at most, the oldest first. */
  history: (ClassFigures & { at: Date; supply: string })[];
  /** How many day-to-day changes there are to go by. */
  steps: number;
  /** Null on too little history. */
  outlook: { trend: Trend; runOut: RunOut } | null;
}

/** `points` are oldest first. Gives the classes of the last one, the first to run out first. */
export function forecastClasses(points: CapacityPoint[]): ClassForecast[] {
  const last = points.at(-1);
  if (!last) return [];
  const dayOf = ({ at }: CapacityPoint) => Math.floor(at.getTime() / DAY_MS);
  const lastOfEachDay = new Map(points.map((point) => [dayOf(point), point]));
  const daily = [...lastOfEachDay.values()].filter(
    (point) => dayOf(last) - dayOf(point) <= WINDOW_DAYS,
  );
  return last.classes
    .map((figures) => forecastClass(figures, daily))
    .sort((a, b) => urgency(a) - urgency(b));
}

/** The room that is expected `days` on, and the range that holds it four times in five. */
export function project(room: number, trend: Trend, days: number) {
  const expected = room + trend.perDay * days;
  // The second term is the doubt about the drift itself.
  const margin = trend.scatter * Math.sqrt(days + days ** 2 / trend.observedDays);
  return { low: expected - margin, expected, high: expected + margin };
}

function forecastClass(now: ClassFigures, daily: CapacityPoint[]): ClassForecast {
  const history = daily.flatMap(({ at, supply, classes }) =>
    classes.filter(({ name }) => name === now.name).map((figures) => ({ ...figures, at, supply })),
  );
  const steps = history.slice(1).flatMap((after, index) => {
    const before = itemAt(history, index);
    if (before.supply !== after.supply) return [];
    const days = (after.at.getTime() - before.at.getTime()) / DAY_MS;
    return { days, change: after.roomVcpus - before.roomVcpus };
  });
  const known = { ...now, history, steps: steps.length };
  if (steps.length < LEAST_STEPS) return { ...known, outlook: null };

  const trend = trendOf(steps);
  const firstDay = (line: 'low' | 'expected' | 'high') =>
    range(0, HORIZON_DAYS + 1).find((days) => project(now.roomVcpus, trend, days)[line] <= 0) ??
    null;
  const runOut = {
    earliest: firstDay('low'),
    likely: firstDay('expected'),
    latest: firstDay('high'),
  };
  return { ...known, outlook: { trend, runOut } };
}

function trendOf(steps: { days: number; change: number }[]): Trend {
  const observedDays = sum(steps, ({ days }) => days);
  const perDay = sum(steps, ({ change }) => change) / observedDays;
  const freedom = steps.length - 1;
  const variance = sum(steps, ({ days, change }) => (change - perDay * days) ** 2 / days) / freedom;
  // Student's t, to the first order.
  const quantile = Z_80 + (Z_80 ** 3 + Z_80) / (4 * freedom);
  return { perDay, scatter: quantile * Math.sqrt(variance), observedDays };
}

function urgency({ roomVcpus, outlook }: ClassForecast): number {
  if (roomVcpus === 0) return 0;
  return outlook?.runOut.likely ?? HORIZON_DAYS + (outlook?.runOut.earliest ?? HORIZON_DAYS + 1);
}
