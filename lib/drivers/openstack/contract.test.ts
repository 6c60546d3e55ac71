import { afterAll, describe } from 'vitest';
import { driverContract } from '@/test/driver-contract';
import { carryOut, commandFor, named } from '@/test/drivers';
import { useLab } from '@/test/openstack-tapes';
import { createServer } from '@/test/openstack-tapes/actors';

const lab = await useLab('contract');
const driver = lab.connect();
const { flavors, cursor } = await driver.read(null);
const vm = await createServer(lab, driver, 'contract', named(flavors, 'pin.small'), 'cmp-03');

describe('OpenStack, as recorded from the lab', () => {
  afterAll(() => carryOut(driver, commandFor('delete', vm), lab));

  driverContract(() => ({
    driver,
    vm,
    hosts: ['cmp-03', 'cmp-02'],
    badHost: 'cmp-04',
    idleHost: 'cmp-06',
    pauseMs: lab.pauseMs,
    locate: async ({ name }) => named((await driver.read(cursor)).vms, name).placement.host,
  }));
});
