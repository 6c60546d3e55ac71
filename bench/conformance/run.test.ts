import { expect, test } from 'vitest';
import { runFilters } from './filters';
import { runVectors } from './run';

const results = runVectors('test/vectors/nova');

test.each([
  ['cpu-sets.json', 237],
  ['numa-fit.json', 630],
  ['filters.json', 717],
  ['weighers.json', 200],
])('agrees with Nova on all of %s', (name, size) => {
  expect(results.get(name)).toHaveLength(size);
  expect(results.get(name).filter((outcome) => outcome.difference)).toEqual([]);
});

test('a wrong answer is reported, and the release in the file is followed', () => {
  const cases = [
    {
      id: 'suffixed',
      filter: 'AggregateMultiTenancyIsolation',
      host: { aggregates: [{ filter_tenant_id_2: 'other' }] },
      request: { project: 'mine' },
      passes: true,
    },
  ];
  expect(runFilters({ nova: '26.2.2', operators: [], cases })[0].difference).toBeNull();
  expect(runFilters({ nova: '30.0.0', operators: [], cases })[0].difference).toContain(
    'ours: false',
  );
});
