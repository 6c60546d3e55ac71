import { expect, test } from 'vitest';
import { cluster, flavor, host, start } from '@/test/builders';
import { checkedPlan } from '@/test/planner/planning';
import { describeBlocker, describeVerdict } from './words';

const DRAIN = { kind: 'drain', hosts: ['a'] };

/** Two VMs of 16 GiB keep together on a, beside one of 4 GiB. */
function withGroup(platform, sizes) {
  const others = Object.entries(sizes).map(([name, gib]) => host(name, { gib }));
  const state = cluster([host('a'), ...others], {
    settings: { platform },
    groups: [{ name: 'pair', policy: 'affinity' }],
  });
  for (const id of ['app', 'db']) start(state, flavor(1, 16), { id, on: 'a', group: 'pair' });
  start(state, flavor(1, 4), { id: 'other', on: 'a' });
  return state;
}

test('on oVirt a group goes to the one host that takes all of it', async () => {
  const plan = await checkedPlan(withGroup('ovirt', { b: 20, c: 34 }), DRAIN);
  expect(plan).toMatchObject({ verdict: 'optimal', value: 3, bound: 3, emptyHosts: ['a'] });
  expect(plan.steps.map(({ vmId, to, withGroup }) => [vmId, to.host, withGroup])).toEqual([
    ['app', 'c', true],
    ['db', 'c', true],
    ['other', 'b', undefined],
  ]);
});

test('a group that fits nowhere whole is not split, and nothing is called proven', async () => {
  const plan = await checkedPlan(withGroup('ovirt', { b: 24, c: 24 }), DRAIN);
  expect(plan.steps.map(({ vmId }) => vmId)).toEqual(['other']);
  expect(plan.verdict).toBe('none-found');
  expect(describeVerdict(DRAIN, plan)).toContain('moves an affinity group as a whole');
  expect(describeBlocker(plan.blockers[0])).toContain('Its affinity group');
});

test('a member that must not move keeps its group where it is', async () => {
  const plan = await checkedPlan(withGroup('ovirt', { b: 64 }), DRAIN, { leaveAlone: ['db'] });
  expect(plan.leftVmIds.sort()).toEqual(['app', 'db']);
});

test('Nova moves no such group', async () => {
  const plan = await checkedPlan(withGroup('openstack', { b: 64 }), DRAIN);
  expect(plan.verdict).toBe('impossible');
});
