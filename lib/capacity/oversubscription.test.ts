import { expect, test } from 'vitest';
import { ratioOfSplit, splitForRatio } from './oversubscription';

test.each([
  [12, 2, 8, 2],
  [4, 10, 8, 6],
  [7, 3, 2, 1.3],
])(
  '%i dedicated and %i shared at ratio %i give %f, and back',
  (dedicated, shared, ratio, global) => {
    expect(ratioOfSplit(dedicated, shared, ratio).global).toBe(global);
    expect(splitForRatio(dedicated + shared, global, ratio)).toMatchObject({ dedicated, shared });
  },
);

test('a ratio between two splits is never exceeded', () => {
  expect(splitForRatio(14, 2.4, 8)).toMatchObject({
    global: 2,
    dedicatedSet: '0-11',
    sharedSet: '12-13',
  });
  expect(splitForRatio(14, 1, 1)).toMatchObject({ global: 1, shared: 0 });
});

test.each([
  [() => splitForRatio(14, 9, 8), 'can be from 1 to 8'],
  [() => ratioOfSplit(0, 0, 8), 'at least one CPU'],
  [() => ratioOfSplit(1.5, 2, 8), 'whole number'],
  [() => ratioOfSplit(12, 2, Number.NaN), 'allocation ratio'],
])('impossible input is refused: %#', (calculate, message) => {
  expect(calculate).toThrow(message);
});
