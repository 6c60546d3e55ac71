import fc from 'fast-check';
import { expect, it } from 'vitest';
import { nameSchema } from '@/lib/model/fields';
import { withUniqueNames } from './clean-text';

const names = fc.oneof(
  fc.constantFrom('web', 'web (0)', 'web (1)', ' web', '..', '', '\ud800', '😀'.repeat(200)),
  fc.string({ unit: 'binary', maxLength: 300 }),
);

it('gives any objects storable and distinct names, whatever their order', () => {
  fc.assert(
    fc.property(fc.array(names), (texts) => {
      const items = texts.map((name, index) => ({ id: String(index), name }));
      const renamed = withUniqueNames(items);
      expect(new Set(renamed.map(({ name }) => nameSchema.parse(name))).size).toBe(items.length);
      expect(withUniqueNames(items.toReversed()).reverse()).toEqual(renamed);
    }),
    { seed: 5, numRuns: 300 },
  );
});
