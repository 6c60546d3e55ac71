import { expect, test } from 'vitest';
import { currentLink, navigationFor } from './navigation';

test.each([
  ['/clusters', 'Clusters'],
  ['/clusters/prod', 'Fleet'],
  ['/clusters/prod/hosts/cmp-01', 'Hosts'],
  ['/clusters/prod/decisions/7', 'VMs'],
  ['/account', undefined],
])('%s is under %s', (pathname, label) => {
  expect(currentLink(navigationFor('admin', 'prod'), pathname)?.label).toBe(label);
});
