import { expect, test } from 'vitest';
import { demoCloud } from '@/lib/drivers/simulated/demo-cloud';
import { range } from '@/lib/model/collections';
import { cluster, fill, flavor, pinned, pinnedHost, sharedHost } from '@/test/builders';
import { churnSchema } from './churn';
import { compare, describeComparison } from './compare';
import { copyOf } from './copy';
import { withHostsLike } from './hosts';

const compared = (original, copy, churn = {}) => compare(original, copy, churnSchema.parse(churn));

test('an unchanged copy fares exactly as its original, in whatever order its VMs are listed', () => {
  const demo = demoCloud();
  const copy = copyOf({ ...demo, vms: demo.vms.toReversed() }, 'demo');
  const first = compared(demo, copy);
  expect(first.original.refusedAt.length).toBeGreaterThan(0);
  expect(first.copy).toEqual(first.original);
  expect(compared(copy, demo)).toEqual(first);
  expect(compared(demo, copy, { seed: 2 }).copy.refusedAt).not.toEqual(first.copy.refusedAt);
});

test('more hosts refuse fewer of the same starts', () => {
  const original = cluster([pinnedHost('a')], { flavors: [pinned(4)] }).toSnapshot();
  const result = compared(original, withHostsLike(original, 'a', 2), { starts: 10, leaving: 0 });
  expect(describeComparison(result)).toBe('The copy refuses 4 of 10 starts, and the original 8.');
  expect(result.copy.before.flavors[0].slots).toBe(6);
  expect(result.copy.after.flavors[0].slots).toBe(0);
});

test('about the share of VMs that is asked for leaves', () => {
  const hosts = range(0, 40).map((index) => sharedHost(`h${index}`));
  const state = cluster(hosts, { flavors: [flavor(1), pinned(1)] });
  const present = fill(state, flavor(1)).length;
  const churn = { starts: 100, leaving: 40, mix: [{ flavor: 'p1.1', amount: 1 }] };
  const { after } = compared(state.toSnapshot(), state.toSnapshot(), churn).copy;
  expect(after.vms / present).toBeCloseTo(0.6, 1);
});

test('spot VMs give way, as they do to a real start', () => {
  const state = cluster([pinnedHost('a')], { flavors: [pinned(8)] });
  fill(state, pinned(4, 1, {}, { class: 'spot' }));
  const { copy } = compared(state.toSnapshot(), state.toSnapshot(), { starts: 2, leaving: 0 });
  expect(copy).toMatchObject({ evicted: 2, refusedAt: [2] });
});

test.each([0, 100])('an empty cluster gives plain numbers when %i%% leave', (leaving) => {
  const empty = cluster([]).toSnapshot();
  const result = compared(empty, empty, { leaving });
  expect(describeComparison(result)).toBe('Both refuse 0 of 0 starts.');
  expect(result.copy.after.score.fragmentation).toBe(0);
});
