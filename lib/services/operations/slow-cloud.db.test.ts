import { expect, test, vi } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { at, connected, deferred, server } from '@/test/scripted-cloud';
import { ADMIN, operation, useRuntime } from '@/test/services';
import { stopVm } from '../vms/lifecycle';
import { advanceOperation } from './advance';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

test('a call that hangs holds up no other operation', async () => {
  const vms = [server('stuck', at('a', [0, 1])), server('quick', at('a', [2, 3]))];
  const { name, cloud } = await connected({ actions: true, parts: { vms } });
  const answer = deferred();
  cloud.send.mockImplementation(({ vm }) => (vm.id === 'stuck' ? answer.promise : 'receipt'));
  cloud.observe.mockResolvedValue({ state: 'succeeded' });
  const ids = [await stopVm(ADMIN, name, 'stuck'), await stopVm(ADMIN, name, 'quick')];
  runtime().jobs.work('advance-operation', ({ operationId, attempt }) =>
    advanceOperation(operationId, attempt),
  );
  const ends = (id) =>
    vi.waitFor(async () => expect((await operation(id)).state).toBe('succeeded'), 60_000);

  await ends(ids[1]);
  expect(await operation(ids[0])).toMatchObject({ state: 'sending', attempt: 0 });
  answer.resolve('receipt');
  await ends(ids[0]);
  expect(cloud.send).toHaveBeenCalledTimes(2);
});
