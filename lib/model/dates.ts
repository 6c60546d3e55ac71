import { z } from 'zod';

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** ISO 8601 has a year 0, which PostgreSQL lacks. */
const isSince1970 = (text: string) => text >= '1970';
const TOO_EARLY = 'This is before 1970.';

/** A day in UTC, as 2027-03-31. Such texts sort as their days do. */
export const dateSchema = z.iso
  .date('Enter a date such as 2027-03-31.')
  .refine(isSince1970, TOO_EARLY);

export const timeSchema = z.iso.datetime().refine(isSince1970, TOO_EARLY);

export function dateOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

export function daysBetween(from: string, until: string): number {
  return Math.round((Date.parse(until) - Date.parse(from)) / DAY_MS);
}

export function addDays(date: string, days: number): string {
  return dateOf(new Date(Date.parse(date) + days * DAY_MS));
}

/** Such as "2027-03-31 22:00 UTC". Rounded up, so that what it promises has happened by then. */
export function formatDeadline(time: Date): string {
  const minute = new Date(Math.ceil(time.getTime() / 60_000) * 60_000);
  return `${minute.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export const timeOfDaySchema = z.iso.time({ precision: -1, error: 'Enter a time such as 22:00.' });
