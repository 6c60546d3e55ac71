import { expect, test } from 'vitest';
import { currentLink, everyLink, navigationFor } from './navigation';

const menuOf = (runsNova) => navigationFor('admin', { name: 'prod', runsNova });

test.each([
  ['/clusters', 'Clusters'],
  ['/clusters/prod', 'Fleet'],
  ['/clusters/prod/hosts/cmp-01', 'Hosts'],
  ['/clusters/prod/decisions/7', 'VMs'],
  ['/account', undefined],
])('%s is under %s', (pathname, label) => {
  expect(currentLink(menuOf(true), pathname)?.label).toBe(label);
});

test('only a connected OpenStack cloud is offered the pages that need Nova', () => {
  const labelsOf = (runsNova) => everyLink(menuOf(runsNova)).map(({ label }) => label);
  const elsewhere = labelsOf(false);
  expect(labelsOf(true).filter((label) => !elsewhere.includes(label))).toEqual([
    'Failed requests',
    'Enforcement',
  ]);
});
