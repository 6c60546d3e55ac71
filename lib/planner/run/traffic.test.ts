import { expect, test } from 'vitest';
import { stepStatuses } from './steps';
import { estimateSeconds, nextStep } from './traffic';

const move = (from, to, waitsFor = []) => ({ from: { host: from }, to: { host: to }, waitsFor });
const STEPS = [move('a', 'b'), move('a', 'c'), move('d', 'e'), move('f', 'a', [0, 1])];

test('a failure stops the steps behind it, however far', () => {
  const chain = [move('a', 'b'), move('c', 'a', [0]), move('d', 'c', [1]), move('e', 'f')];
  expect(stepStatuses(chain, ['failed'])).toEqual(['failed', 'stopped', 'stopped', 'ready']);
});

test.each([
  ['a busy host is passed over', [['a', 'b']], { perHost: 1, perCluster: 4 }, 2],
  ['a host may have two at once', [['a', 'b']], { perHost: 2, perCluster: 4 }, 1],
  [
    "anyone's work counts against the cluster",
    [['a', 'b'], ['x']],
    { perHost: 2, perCluster: 2 },
    undefined,
  ],
])('%s', (_name, inFlight, limits, expected) => {
  expect(nextStep(STEPS, stepStatuses(STEPS, ['running']), inFlight, limits)).toBe(expected);
});

test.each([
  [{ perHost: 1, perCluster: 1 }, 40],
  [{ perHost: 1, perCluster: 4 }, 30],
  [{ perHost: 2, perCluster: 4 }, 20],
])('the estimate follows the limits %j', (limits, seconds) => {
  expect(estimateSeconds(STEPS, limits, () => 10)).toBe(seconds);
});
