import { afterAll, describe } from 'vitest';
import { accessFrom } from '@/lib/drivers/access';
import { openCloud } from '@/lib/drivers/open-cloud';
import { enteredSchema } from '@/lib/model/connection';
import { tuningOf } from '@/lib/services/operations/tuning-of';
import { driverContract } from '../driver-contract';
import { named, stateFrom } from '../drivers';
import { clearLab, confirmedLabForm, define, IMAGES, on } from '../labs/kvm';

await clearLab();
for (const host of ['kvm-01', 'kvm-02'])
  await on(host, `cp ${IMAGES}/idle.img ${IMAGES}/test-root.img`);
await on('kvm-01', `virsh -q start ${await define('kvm-01', 'subject', { image: 'test-root' })}`);

const driver = openCloud(accessFrom(enteredSchema.parse(await confirmedLabForm())));
const picture = await driver.read(null);
const state = stateFrom(picture, 'libvirt');

afterAll(() => Promise.all([driver.close(), clearLab()]));

describe('libvirt, on the lab', () => {
  driverContract(() => ({
    driver,
    vm: named(picture.vms, 'subject'),
    hosts: ['kvm-01', 'kvm-02'],
    badHost: 'kvm-03',
    idleHost: 'kvm-03',
    pauseMs: 1000,
    register: (command) => Object.assign(command, { tuning: tuningOf(state, command.vm) }),
    locate: async ({ name }) => named((await driver.read(null)).vms, name).placement.host,
  }));
});
