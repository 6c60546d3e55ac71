import { expect, test } from 'vitest';
import { searchClock } from './search-clock';

function machine() {
  let wall = 500;
  let work = 70;
  const now = searchClock(
    () => wall,
    () => work,
  );
  return (wallMs, workMs) => {
    wall += wallMs;
    work += workMs;
    return now();
  };
}

test('on an idle machine a search keeps to the wall clock', () => {
  const pass = machine();
  expect([pass(5, 5), pass(995, 995), pass(4000, 4000)]).toEqual([5, 1000, 5000]);
});

test('waiting for a core costs a search nothing in its first two seconds of work', () => {
  const pass = machine();
  expect([pass(4000, 1000), pass(4000, 1000), pass(4000, 1000)]).toEqual([1000, 2000, 6000]);
});

test('a search that gets no core at all still ends', () => {
  const pass = machine();
  expect([pass(10_000, 0), pass(5000, 0)]).toEqual([0, 5000]);
});
