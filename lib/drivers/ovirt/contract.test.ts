import { afterAll, describe } from 'vitest';
import { driverContract } from '@/test/driver-contract';
import { named } from '@/test/drivers';
import { startOvirtEngine } from '@/test/ovirt-engine';
import { openCloud } from '../open-cloud';

const server = await startOvirtEngine({ failingHosts: ['ovh-3'], migrationMs: 1500 });
const driver = openCloud(server.access);
const find = async (name) => named((await driver.read(null)).vms, name);
const vm = await find('db-1');

afterAll(() => Promise.all([driver.close(), server.close()]));

describe('oVirt, against the stand-in', () => {
  driverContract(() => ({
    driver,
    vm,
    hosts: ['ovh-1', 'ovh-2'],
    badHost: 'ovh-3',
    idleHost: 'ovh-3',
    locate: async ({ name }) => (await find(name)).placement.host,
  }));
});
