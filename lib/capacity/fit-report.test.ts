import { expect, test } from 'vitest';
import { cluster, flavor, host, vm } from '@/test/builders';
import { fitReport } from './fit-report';
import { describeFit } from './fit-words';

test("a flavor of Nova's with no root disk fits only from a volume", () => {
  const diskless = flavor(2, 2, {}, { name: 'bare', diskGiB: 0, cloudId: 'f1' });
  const state = cluster([host('a')], { flavors: [diskless] });
  const answer = (rest) => describeFit(fitReport(state, { ...vm('new', diskless), ...rest }));
  expect(answer()).toContain('only from a volume');
  expect(answer({ bootsFromVolume: true })).toBe('bare fits on a.');
});
