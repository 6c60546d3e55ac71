import { sum } from '@/lib/model/collections';

/*
 * Use is taken as a random walk with drift: each day changes it by a steady amount and by chance.
 * Unlike a line through the points, that does not take a smooth history for a sure one.
 */

export const LEAST_STEPS = 14;
export const WINDOW_DAYS = 60;
export const HORIZON_DAYS = 365;
/** About what it takes to order and install hosts. */
export const USUAL_DAYS_AHEAD = 180;
/** The normal quantile that leaves a tenth on each side. */
const Z_80 = 1.2816;

export interface Step {
  days: number;
  change: number;
}

export interface Trend {
  /** The growth of a day. */
  perDay: number;
  /** The standard deviation of a day's change, times the quantile. */
  scatter: number;
  observedDays: number;
}

/** Null on too little history. */
export function trendOf(steps: Step[]): Trend | null {
  if (steps.length < LEAST_STEPS) return null;
  const observedDays = sum(steps, ({ days }) => days);
  const perDay = sum(steps, ({ change }) => change) / observedDays;
  const freedom = steps.length - 1;
  const variance = sum(steps, ({ days, change }) => (change - perDay * days) ** 2 / days) / freedom;
  // Student's t, to the first order.
  const quantile = Z_80 + (Z_80 ** 3 + Z_80) / (4 * freedom);
  return { perDay, scatter: quantile * Math.sqrt(variance), observedDays };
}

/** The room that is expected `days` on, and the range that holds it four times in five. */
export function project(room: number, trend: Trend, days: number) {
  const expected = room - trend.perDay * days;
  // The second term is the doubt about the drift itself.
  const margin = trend.scatter * Math.sqrt(days + days ** 2 / trend.observedDays);
  return { low: expected - margin, expected, high: expected + margin };
}

/** Days after the last point. Null is not within the horizon. */
export type RunOut = Record<'earliest' | 'likely' | 'latest', number | null>;

export function runOutOf(room: number, trend: Trend): RunOut {
  function firstDay(line: 'low' | 'expected' | 'high'): number | null {
    for (let days = 0; days <= HORIZON_DAYS; days++)
      if (project(room, trend, days)[line] <= 0) return days;
    return null;
  }
  return { earliest: firstDay('low'), likely: firstDay('expected'), latest: firstDay('high') };
}
