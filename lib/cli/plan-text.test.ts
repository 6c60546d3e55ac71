import { expect, it } from 'vitest';
import type { Goal } from '@/lib/planner/plan';
import { reportOf } from '@/lib/planner/review/plan-text';
import { cluster, pinned, pinnedHost, start, vm } from '@/test/builders';
import { checkedPlan } from '@/test/planner/planning';
import { progressLine } from './plan';

const GOAL: Goal = { kind: 'make-room', vmIds: ['warehouse'] };

it('prints a plan as an aligned table', async () => {
  const cpu = { vendor: 'AMD', model: 'EPYC-Milan' };
  const state = cluster([pinnedHost('a', { cpu }), pinnedHost('b', { cpu })], {
    vms: [vm('warehouse', pinned(8, 16))],
  });
  start(state, pinned(2), { id: 'web', on: 'a' });
  start(state, pinned(2), { on: 'b', movable: false });
  expect(reportOf(state, GOAL, await checkedPlan(state, GOAL)).split('\n')).toEqual([
    '1 migration, with 1 GiB of memory. No plan can do it in fewer moves.',
    '',
    'Step  VM         Action   From      To        Memory  After  Why',
    '   1  web        migrate  a node 0  b node 0   1 GiB         Makes room for warehouse.',
    '   2  warehouse  start              a node 0  16 GiB  1      Starts as requested.',
  ]);
});

it.each([
  [true, ['\r\u001b[KPlanning. Migrations: 5 (bound: 3)', '\r\u001b[K']],
  [false, []],
])('shows progress only on a terminal (%s)', (isTTY, expected) => {
  const written = [];
  const line = progressLine(GOAL, { isTTY, write: (text) => written.push(text) });
  line.show({ value: 5, bound: 3 });
  line.clear();
  expect(written).toEqual(expected);
});
