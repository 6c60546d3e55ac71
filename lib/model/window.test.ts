import { expect, test } from 'vitest';
import { isInWindow, nextInWindow } from './window';

test.each([
  ['22:00', '05:00', '23:30', true],
  ['22:00', '05:00', '04:59', true],
  ['22:00', '05:00', '05:00', false],
  ['09:00', '17:00', '09:00', true],
  ['09:00', '17:00', '18:00', false],
  ['00:00', '00:00', '13:00', true],
])('from %s until %s, at %s: %s', (from, until, time, expected) => {
  expect(isInWindow({ from, until }, new Date(`2026-01-01T${time}:00Z`))).toBe(expected);
});

test.each([
  ['22:00', '05:00', '01T12:00', '01T22:00'],
  ['22:00', '05:00', '01T03:00', '01T03:00'],
  ['09:00', '17:00', '01T17:00', '02T09:00'],
])('from %s until %s, the window is open after %s at %s', (from, until, time, expected) => {
  const on = (dayAndTime) => new Date(`2026-01-${dayAndTime}:00Z`);
  expect(nextInWindow({ from, until }, on(time))).toEqual(on(expected));
});

test('a window in a time zone follows its clocks, and opens only on its days', () => {
  const window = { from: '22:00', until: '05:00', days: ['sat'], timeZone: 'Europe/Paris' };
  const next = (time, seconds) => nextInWindow(window, new Date(time), seconds).toISOString();
  expect(next('2027-03-24T12:00Z')).toBe('2027-03-27T21:00:00.000Z');
  // The clocks go forward in that night.
  expect(isInWindow(window, new Date('2027-03-28T02:59Z'))).toBe(true);
  expect(next('2027-03-28T03:00Z')).toBe('2027-04-03T20:00:00.000Z');
  expect(next('2027-03-28T02:00Z', 3600)).toBe('2027-03-28T02:00:00.000Z');
  expect(next('2027-03-28T02:00Z', 3601)).toBe('2027-04-03T20:00:00.000Z');
  expect(next('2027-03-27T21:05Z', 99_999)).toBe('2027-03-27T21:05:00.000Z');
});
