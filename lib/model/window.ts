import { DateTime, IANAZone } from 'luxon';
import { z } from 'zod';
import { itemAt } from './collections';
import { timeOfDaySchema } from './dates';
import { labelSchema } from './fields';

export const WEEKDAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;

export const timeZoneSchema = labelSchema.refine(
  (name) => IANAZone.isValidZone(name),
  'Enter a time zone such as Europe/Paris.',
);

export const windowSchema = z.strictObject({
  from: timeOfDaySchema,
  until: timeOfDaySchema.describe('It may be past midnight. Equal times mean a whole day.'),
  days: z
    .array(z.enum(WEEKDAYS))
    .min(1, 'Choose at least one day.')
    .default([...WEEKDAYS])
    .describe('The days on which it opens.'),
});

/** A time of day that comes again. Without more, it is every day and in UTC. */
export interface TimeWindow {
  from: string;
  until: string;
  days?: readonly (typeof WEEKDAYS)[number][];
  timeZone?: string;
}

interface Opening {
  opens: Date;
  closes: Date;
}

/** The opening that holds `time`, or else the next. */
function openingAt(
  { from, until, days = WEEKDAYS, timeZone = 'UTC' }: TimeWindow,
  time: Date,
): Opening {
  const at = (day: DateTime, clock: string) =>
    DateTime.fromISO(`${day.toISODate()}T${clock}`, { zone: timeZone }).toJSDate();
  // Yesterday's may still be open.
  let day = DateTime.fromJSDate(time, { zone: timeZone }).minus({ days: 1 });
  for (; ; day = day.plus({ days: 1 })) {
    const closes = at(until > from ? day : day.plus({ days: 1 }), until);
    const opens = at(day, from);
    // The clocks' change can leave nothing of a short one.
    if (closes > time && closes > opens && days.includes(itemAt(WEEKDAYS, day.weekday - 1)))
      return { opens, closes };
  }
}

export function isInWindow(window: TimeWindow, time: Date): boolean {
  return openingAt(window, time).opens <= time;
}

/**
 * The first moment from `time` on that is inside the window, with `seconds` of it left. Work that
 * needs more than half an opening may begin in the first half of one.
 */
export function nextInWindow(window: TimeWindow, time: Date, seconds = 0): Date {
  const { opens, closes } = openingAt(window, time);
  if (opens >= time) return opens;
  const neededMs = Math.min(1000 * seconds, (closes.getTime() - opens.getTime()) / 2);
  return time.getTime() + neededMs <= closes.getTime() ? time : openingAt(window, closes).opens;
}

/** Such as "Fri 2027-03-31 22:00". */
export function formatInZone(time: Date, timeZone: string): string {
  return DateTime.fromJSDate(time, { zone: timeZone }).toFormat('ccc yyyy-MM-dd HH:mm', {
    locale: 'en',
  });
}

/** Reads a date and time as the clocks of a zone show them. Text that is none stays, for a schema to refuse. */
export function timeInZone(local: string, timeZone: string): string {
  return DateTime.fromISO(local, { zone: timeZone }).toUTC().toISO() ?? local;
}
