import { expect, test } from 'vitest';
import { policy } from '@/test/builders';
import { readNovaConf } from './read';
import { applySchedulerConfs, schedulerSettingsOf } from './scheduler';

const files = (text) => [{ kind: 'nova-conf', file: 'nova.conf', conf: readNovaConf(text) }];
const REQUEST_FILTERS = ['tenant-aggregates', 'tenant-aggregate-required', 'isolated-aggregates'];

test.each([
  [['limit_tenants_to_placement_aggregate'], ['tenant-aggregates']],
  [['placement_aggregate_required_for_tenants'], []],
  [
    ['limit_tenants_to_placement_aggregate', 'placement_aggregate_required_for_tenants'],
    ['tenant-aggregates', 'tenant-aggregate-required'],
  ],
  [['enable_isolated_aggregate_filtering'], ['isolated-aggregates']],
])('%j switches on %j, and the other request filters off', (options, filters) => {
  const text = ['[scheduler]', ...options.map((name) => `${name} = true`)].join('\n');
  const read = applySchedulerConfs(policy(REQUEST_FILTERS), files(text), []);
  expect(read.filters.filter((id) => REQUEST_FILTERS.includes(id))).toEqual(filters);
});

test('the filters that have no rule here are kept by name', () => {
  const text = '[filter_scheduler]\nenabled_filters = ComputeFilter,SiteFilter,IoOpsFilter';
  expect(schedulerSettingsOf(files(text)).unmodelledFilters).toEqual(['SiteFilter']);
});
