import { expect, test } from 'vitest';
import { cluster, fill, flavor, host } from '@/test/builders';

function hostsFilledBy(group) {
  const state = cluster([host('a'), host('b')], { groups: [{ name: 'g', ...group }] });
  return fill(state, flavor(1), { group: 'g' }).map(({ placement }) => placement.host);
}

test('anti-affinity allows one member a host, or as many as the group says', () => {
  expect(hostsFilledBy({ policy: 'anti-affinity' }).sort()).toEqual(['a', 'b']);
  expect(hostsFilledBy({ policy: 'anti-affinity', maxPerHost: 2 }).sort()).toEqual([...'aabb']);
});

test('affinity fills one host, and leaves the other empty', () => {
  const hosts = hostsFilledBy({ policy: 'affinity' });
  expect(hosts.length).toBeGreaterThan(1);
  expect(new Set(hosts).size).toBe(1);
});
