import { expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { cluster, flavor, host, pinned, pinnedHost, policy, start } from '@/test/builders';
import { recommend } from './standing';

const BRIEF = {
  waitingVmIds: [],
  heldVmIds: [],
  coolingVmIds: [],
  coolingHosts: [],
  fillingFlavors: [],
  avoidHosts: [],
  cloudChoosesCells: false,
  previousSteps: {},
};
const recommended = (state, brief) =>
  recommend(state.toSnapshot(), { ...BRIEF, ...brief }, Date.now);

const only = (name, hosts) => ({ name, hosts, metadata: { flavor_class: name } });
const WIDE = pinned(8, 1, {}, { class: 'compute' });
const COMMON = pinned(4, 1);

/** Each standard host has one slot for `COMMON`, and 3 CPUs over. Neither compute host has one for `WIDE`. */
function twoPools({ standardHosts = 12, inTheWay = {}, flavors = [COMMON, WIDE] } = {}) {
  const standard = range(0, standardHosts).map((number) => `s${number}`);
  const state = cluster(
    [...standard, 'c0', 'c1'].map((name) => pinnedHost(name)),
    { flavors, aggregates: [only('standard', standard), only('compute', ['c0', 'c1'])] },
  );
  for (const on of standard) start(state, pinned(1), { on });
  for (const on of ['c0', 'c1'])
    start(state, pinned(2, 1, {}, { class: 'compute' }), { on, ...inTheWay });
  return state;
}

test('a flavor with no slot is served before one that loses more, and has plenty', async () => {
  expect(await recommended(twoPools())).toMatchObject({
    reason: 'p8.1 has no slot left.',
    goal: { title: 'Defragment for p8.1', result: { valueBefore: 0, value: 1 } },
  });
});

test('if that one cannot be helped, no move is made for the other', async () => {
  expect(await recommended(twoPools({ inTheWay: { movable: false } }))).toMatchObject({
    reason: 'p8.1 has no slot left.',
    goal: { title: 'Defragment for p8.1', result: { steps: [] } },
  });
});

test('unless the other is forecast to run out', async () => {
  const state = twoPools({ standardHosts: 4, inTheWay: { movable: false } });
  expect(await recommended(state, { fillingFlavors: ['p4.1'] })).toMatchObject({
    reason: 'p4.1 has 4 slots left, and is forecast to have none within 14 days.',
    goal: { title: 'Defragment for p4.1', result: { value: 7 } },
  });
});

test('a retired flavor has not run out', async () => {
  expect(await recommended(twoPools({ flavors: [COMMON, { ...WIDE, retired: true }] }))).toEqual({
    starts: null,
    goal: null,
    reason: 'Nothing is worth moving: scattered room leaves no flavor short of slots, now or soon.',
  });
});

test('a flavor runs low when its slots are few beside its VMs', async () => {
  const pair = pinned(2);
  const state = cluster(
    ['a', 'b'].map((name) => pinnedHost(name, { cpus: 48 })),
    { flavors: [pair] },
  );
  for (const on of ['a', 'b']) {
    for (const each of [pinned(1), ...range(0, 22).map(() => pair)]) start(state, each, { on });
  }
  expect(await recommended(state)).toMatchObject({
    reason: 'p2.1 has 2 slots left, beside 44 in use.',
    goal: { result: { value: 3 } },
  });
});

test.each([
  [30, 3],
  [70, 0],
])(
  'consolidating hosts at %i%% load recommends %i moves, and none that the load would stop',
  async (cpuPercent, moves) => {
    // Two stay on in any case, so that either may fail.
    const loaded = ['a', 'b', 'c'];
    const state = cluster(
      [...loaded, 'spare'].map((name) => host(name)),
      {
        policy: policy(['cpu-overload'], { goal: 'consolidate' }),
      },
    );
    for (const on of loaded) for (const _ of range(0, 3)) start(state, flavor(1), { on });
    const at = '2026-01-01T00:00:00.000Z';
    state.setUsage(loaded.map((name) => ({ host: name, at, cpuPercent, memoryUsedMiB: 0 })));
    const { goal } = await recommended(state);
    expect(goal?.result.steps ?? []).toHaveLength(moves);
  },
);
