import { beforeAll, describe } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, start } from '@/test/builders';
import { driverContract } from '@/test/driver-contract';
import { store, useRuntime } from '@/test/services';
import { simulatedDriver } from './simulated-driver';

describe('the simulator', () => {
  const state = cluster([host('a')]);
  const vm = start(state, flavor(2, 8));
  const simulation = { copyMiBPerSecond: 4096, failingHosts: ['c'], usage: false };
  let name = '';

  useRuntime();
  beforeAll(async () => {
    name = await store(state);
  });

  /** Stored as ended, so that no job takes it up. The simulator's records only need its id. */
  function register({ operationId: id, kind }) {
    const ended = { state: 'cancelled', finishedAt: new Date(), requestedBy: 'test' };
    const data = {
      id,
      kind,
      vmId: vm.id,
      vmName: vm.name,
      memoryMiB: vm.flavor.memoryMiB,
      ...ended,
      cluster: { connect: { name } },
    };
    return runtime().db.operation.create({ data });
  }

  driverContract(() => ({
    driver: simulatedDriver(runtime().db, simulation),
    vm,
    hosts: ['a', 'b'],
    badHost: 'c',
    idleHost: 'c',
    register,
  }));
});
