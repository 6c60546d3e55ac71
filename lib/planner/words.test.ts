import { describe, expect, it } from 'vitest';
import { cluster, flavor, host, start } from '@/test/builders';
import { checkedPlan } from '@/test/planner/planning';
import type { Goal, Plan, StepReason } from './plan';
import { describeBlocker, describeReason, describeTrades, describeVerdict } from './words';

const ROOM: Goal = { kind: 'make-room', vmIds: ['new'] };
const DRAIN: Goal = { kind: 'drain', hosts: ['a', 'b'] };
const SLOTS: Goal = { kind: 'defragment', flavor: 'c2.16', maxMigrations: 12 };
const BALANCE: Goal = { kind: 'balance', maxMigrations: 5 };

describe('words', () => {
  it.each<[Goal, Plan['verdict'], number, number | null, string]>([
    [ROOM, 'optimal', 0, 0, 'No VM needs to move.'],
    [ROOM, 'optimal', 3, 3, 'No plan can do it in fewer moves.'],
    [ROOM, 'feasible', 5, 3, 'A shorter plan may exist, but none has fewer than 3 moves.'],
    [ROOM, 'feasible', 5, null, 'A plan with fewer moves may exist.'],
    [ROOM, 'impossible', 0, null, 'It is proven that no plan can make room for this VM.'],
    [
      DRAIN,
      'none-found',
      0,
      4,
      'Time ran out before a plan to empty all of these hosts was found, though one may exist.',
    ],
    [SLOTS, 'optimal', 9, 9, 'No plan gives more slots within 12 moves.'],
    [SLOTS, 'feasible', 9, 10, 'No plan within 12 moves gives more than 10 slots.'],
    [SLOTS, 'feasible', 9, 11, 'No plan within 12 moves gives more than 11 slots.'],
    [BALANCE, 'optimal', 0, 0, 'The spread between hosts goes from 8 to 0 points.'],
  ])('%o, %s with %d against %s', (goal, verdict, value, bound, sentence) => {
    const plan = { verdict, value, bound, valueBefore: 8, steps: [{}], blockers: [] } as Plan;
    expect(describeVerdict(goal, plan)).toBe(sentence);
  });

  it.each<[StepReason, string]>([
    [{ kind: 'requested' }, 'Starts as requested.'],
    [{ kind: 'makes-room', forVmId: '7' }, 'Makes room for vm-7.'],
    [{ kind: 'empties-host', host: 'a' }, 'Helps to empty a.'],
    [{ kind: 'opens-slot', host: 'a', flavor: 'c2.16' }, 'Opens room for c2.16 on a.'],
    [{ kind: 'repairs', rule: 'affinity' }, 'Ends a breach of the rule "Affinity groups".'],
  ])('%o', (reason, sentence) => {
    expect(describeReason(reason, (id) => `vm-${id}`)).toBe(sentence);
  });

  it('says what would let a blocker move', () => {
    expect(describeBlocker({ vmId: '7', host: 'a', why: 'stopped' })).toMatch(/cold migration/);
  });

  it('says which preference a step gives up', async () => {
    const groups = [{ name: 'web', policy: 'soft-anti-affinity' }];
    const state = cluster([host('a'), host('b')], { groups });
    start(state, flavor(1, 2), { on: 'a', group: 'web' });
    start(state, flavor(1, 1), { on: 'a' });
    start(state, flavor(1), { on: 'b', group: 'web' });
    const { steps } = await checkedPlan(state, { kind: 'drain', hosts: ['a'] });
    expect(steps.map(describeTrades)).toEqual(['Goes against soft anti-affinity.', null]);
  });
});
