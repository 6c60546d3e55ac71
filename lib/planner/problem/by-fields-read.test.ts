import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { byFieldsRead } from './by-fields-read';

const priceOf = (vm) => (vm.pinned ? vm.vcpus * 10 : vm.zone);

test('a field that was not looked at does not tell subjects apart', () => {
  const compute = vi.fn(priceOf);
  const remembered = byFieldsRead(compute);
  expect(remembered({ pinned: true, vcpus: 2, zone: 'a' })).toBe(20);
  expect(remembered({ pinned: true, vcpus: 2, zone: 'b' })).toBe(20);
  expect(remembered({ pinned: false, vcpus: 2, zone: 'b' })).toBe('b');
  expect(remembered({ pinned: false, vcpus: 8, zone: 'b' })).toBe('b');
  expect(compute).toHaveBeenCalledTimes(2);
});

test('it answers as the function itself does, whatever was asked before', () => {
  const vms = fc.record({
    pinned: fc.boolean(),
    vcpus: fc.nat(2),
    zone: fc.constantFrom('a', null, undefined),
  });
  fc.assert(
    fc.property(fc.array(vms), (asked) => {
      expect(asked.map(byFieldsRead(priceOf))).toEqual(asked.map(priceOf));
    }),
  );
});
