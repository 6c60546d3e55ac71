import { expect, it } from 'vitest';
import { flavor, host, snapshot, vm } from '@/test/builders';
import { range } from './collections';
import { buffersOf, packSnapshot, unpackSnapshot } from './packed-snapshot';

const SMALL = flavor(1);
const CLAIM = { host: 'h1', cells: [{ cell: 0, pins: [3], pageSizeKiB: 2048 }] };
const ORIGINAL = snapshot(
  range(0, 501).map((n) => host(`h${n}`)),
  {
    flavors: [SMALL],
    vms: [
      ...range(0, 4001).map((n) => vm(`vm-${n}`, SMALL)),
      { ...vm('größe "𝛼"', flavor(2)), claim: CLAIM, cloudState: 'paused', addedLater: [1] },
    ],
  },
);

it('keeps every field, and shared flavors, through a message', async () => {
  const packed = await packSnapshot(ORIGINAL);
  const unpacked = unpackSnapshot(structuredClone(packed, { transfer: buffersOf(packed) }));
  expect(unpacked).toEqual(ORIGINAL);
  expect(new Set(unpacked.vms.map((each) => each.flavor)).size).toBe(2);
});

it('lets other work run meanwhile', async () => {
  let hasRun = false;
  setTimeout(() => {
    hasRun = true;
  });
  await packSnapshot(ORIGINAL);
  expect(hasRun).toBe(true);
});
