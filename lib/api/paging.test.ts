import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pickPage } from './paging';

const names = fc.uniqueArray(fc.string({ unit: 'grapheme', maxLength: 3 }), { maxLength: 60 });

test('a walk meets each lasting item once and in order, whatever comes and goes meanwhile', () => {
  const churn = fc.array(names, { minLength: 1, maxLength: 5 });
  const directions = fc.constantFrom('ascending', 'descending');
  const limits = fc.integer({ min: 1, max: 7 });
  fc.assert(
    fc.property(names, churn, limits, directions, (lasting, passing, limit, direction) => {
      const met = [];
      let cursor: string | null | undefined;
      for (let round = 0; cursor !== null; round++) {
        const all = new Set([...passing[round % passing.length], ...lasting]);
        const page = pickPage({ limit, cursor }, all, (name) => name, direction);
        if (page.nextCursor !== null) expect(page.items).toHaveLength(limit);
        met.push(...page.items);
        cursor = page.nextCursor;
      }
      const inOrder = [...new Set([...met, ...lasting])].sort();
      expect(met).toEqual(direction === 'ascending' ? inOrder : inOrder.reverse());
    }),
  );
});
