import { expect, test } from 'vitest';
import { readMigrations } from './migrate';

test('no migration adds a value to a type, which a restore could not use in its transaction', () => {
  const adding = readMigrations(process.cwd()).filter(({ sql }) => /ADD\s+VALUE/i.test(sql));
  expect(adding.map(({ name }) => name)).toEqual([]);
});
