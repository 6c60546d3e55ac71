import { expect, test } from 'vitest';
import { allocationSchema } from '@/lib/model/allocation';
import { describeAmendment } from './words';

test('an amendment is told by what differs, a lifted limit included', () => {
  const present = { quota: { vms: 5, vcpus: 32, publicIps: 4 }, classes: ['gpu', 'compute'] };
  const requested = { quota: { vms: 5, vcpus: 64 }, classes: ['compute', 'memory'] };
  expect(
    describeAmendment(allocationSchema.parse(present), allocationSchema.parse(requested)),
  ).toBe('vCPUs: 32 → 64, Public IPv4: 4 → no limit; gains memory; gives up gpu');
});
