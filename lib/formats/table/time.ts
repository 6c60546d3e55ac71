import { invalid } from '@/lib/model/errors';
import { quote } from '../problems';
import { textOfCell } from './numbers';

const YEAR_FIRST = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})/;
const CLOCK =
  /^(?:[T ,]+(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([AP]M)?)? ?(?:Z|UTC|GMT|([+-]\d\d):?(\d\d)?)?$/i;

/** A time without a zone is in UTC. Seconds or milliseconds since 1970 are read too. */
export function readTime(cell: unknown): string {
  if (cell instanceof Date && cell.getTime() > 0) {
    // A workbook keeps a time as a fraction of a day, which is seldom exact.
    return new Date(Math.round(cell.getTime() / 1000) * 1000).toISOString();
  }
  const text = textOfCell(cell);
  if (/^\d{10}(\d{3})?$/.test(text)) return new Date(Number(text.padEnd(13, '0'))).toISOString();
  const date = dateOf(text);
  const clock = date && CLOCK.exec(date.rest);
  const time = clock ? timeOf(date.day, clock) : Number.NaN;
  if (Number.isNaN(time)) throw invalid(`${quote(text)} is not a time such as 2026-03-31 14:05.`);
  return new Date(time).toISOString();
}

function dateOf(text: string): { day: string; rest: string } | undefined {
  const join = (...parts: string[]) => parts.map((part) => part.padStart(2, '0')).join('-');
  const [iso, ...parts] = YEAR_FIRST.exec(text) ?? [];
  if (iso) return { day: join(...parts), rest: text.slice(iso.length) };

  const [match, first = '', mark, second = '', year = ''] = YEAR_LAST.exec(text) ?? [];
  if (!match) return undefined;
  const isDayFirst = mark === '.' || Number(first) > 12;
  if (!isDayFirst && Number(second) <= 12 && Number(first) !== Number(second)) {
    throw invalid(`${quote(match)} could have the day or the month first. Write the year first.`);
  }
  const day = isDayFirst ? join(year, second, first) : join(year, first, second);
  return { day, rest: text.slice(match.length) };
}

function timeOf(day: string, clock: RegExpExecArray): number {
  const [
    ,
    hour = '0',
    minute = '00',
    second = '00',
    fraction = '0',
    half,
    zoneHours,
    zoneMinutes = '00',
  ] = clock;
  const midnight = new Date(day);
  // The engine would roll 30 February over into March.
  if (Number.isNaN(midnight.getTime()) || !midnight.toISOString().startsWith(day))
    return Number.NaN;
  const hours = half ? (Number(hour) % 12) + (half.toUpperCase() === 'PM' ? 12 : 0) : Number(hour);
  const zone = zoneHours ? `${zoneHours}:${zoneMinutes}` : 'Z';
  return Date.parse(
    `${day}T${String(hours).padStart(2, '0')}:${minute}:${second}.${fraction}${zone}`,
  );
}
