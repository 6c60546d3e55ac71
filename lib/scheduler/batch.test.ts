import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cluster, flavor, host, policy, vm } from '@/test/builders';
import { placeBatch } from './batch';

function gibPerHost(hostGiB, vms) {
  const state = cluster([host('h1', { gib: hostGiB }), host('h2', { gib: hostGiB })], {
    policy: policy([], { weighers: { ram: 1 } }),
  });
  const placements = placeBatch(state, vms);
  expect(state.vms.size).toBe(0);
  for (const each of vms) state.put({ ...each, claim: placements.get(each.id) ?? null });
  return state.hosts.map(({ used }) => used.memoryMiB / 1024);
}

const sized = (sizes) => sizes.map((gib, index) => vm('ABCDE'[index], flavor(1, gib)));

test('1, 1, 1 and 3 GiB end 3 and 3, in any order', () => {
  const anyOrder = fc.shuffledSubarray(sized([1, 1, 1, 3]), { minLength: 4 });
  fc.assert(
    fc.property(anyOrder, (vms) => {
      expect(gibPerHost(4, vms)).toEqual([3, 3]);
    }),
    { seed: 1, numRuns: 200 },
  );
});

test('finds the packing that largest-first misses', () => {
  expect(gibPerHost(6, sized([3, 3, 2, 2, 2]))).toEqual([6, 6]);
});

test('places what it can when not all fit', () => {
  expect(gibPerHost(4, sized([3, 3, 3, 1]))).toEqual([4, 3]);
});
