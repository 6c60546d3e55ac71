import { expect, it } from 'vitest';
import { fill, flavor } from '@/test/builders';
import { carryOut, commandFor } from '@/test/drivers';
import { engineCluster, engineHost, engineVm } from '@/test/ovirt-engine';
import { connect, read } from '@/test/ovirt-engine/connect';

const GIB = 1024 ** 3;
const only = (host, rest = {}) => ({
  hosts: [engineHost('a', host)],
  vms: [],
  groups: [],
  ...rest,
});
const startsOf = async (vmFlavor, options) => fill((await read(options)).state, vmFlavor).length;

it('counts the overhead of each VM that arrives', async () => {
  const options = only({ max_scheduling_memory: String(16 * GIB) });
  expect([await startsOf(flavor(1, 16), options), await startsOf(flavor(1), options)]).toEqual([
    0, 14,
  ]);
});

it('wants the memory to be really free, or in swap', async () => {
  const statistic = Object.entries({ 'memory.free': 2 * GIB, 'swap.free': GIB }).map(
    ([name, datum]) => ({ name, values: { value: [{ datum }] } }),
  );
  const replies = { '/hosts/host-a/statistics': { statistic } };
  expect(await startsOf(flavor(1), only({}, { replies }))).toBe(2);
});

it.each([
  ['false', 0],
  ['true', 1],
])('with threads_as_cores %s, starts %i VM of 12 vCPUs on 8 cores', async (threads, starts) => {
  const clusters = [engineCluster('main', { threads_as_cores: threads })];
  expect(await startsOf(flavor(12, 40), only({}, { clusters }))).toBe(starts);
});

it('moves the hosted engine, with force, and only to a host that can run it', async () => {
  const able = { hosted_engine: { active: 'true' } };
  const { cloud, vm, actions } = await connect({
    hosts: [engineHost('a', able), engineHost('b', able), engineHost('c')],
    vms: [
      engineVm('engine', {
        on: 'a',
        origin: 'managed_hosted_engine',
        placement_policy: { affinity: 'user_migratable' },
      }),
    ],
    groups: [],
  });
  const engine = await vm('engine');
  expect(engine).toMatchObject({
    movable: true,
    hostAffinity: { rule: 'must', hosts: ['a', 'b'] },
  });
  expect((await carryOut(cloud, commandFor('migrate', engine, 'b'))).state).toBe('succeeded');
  expect(actions().at(-1).body.force).toBe(true);
});
