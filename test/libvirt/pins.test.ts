import { afterAll, beforeAll, expect, test } from 'vitest';
import { findingsReport } from '@/lib/capacity/findings';
import { testConnection } from '@/lib/services/connections/connect';
import { stopVm } from '@/lib/services/vms/lifecycle';
import { migrateVm } from '@/lib/services/vms/move';
import { repinHost, repinVm } from '@/lib/services/vms/repin';
import { clearLab, confirmedLabForm, define, inPartition, labForm, on } from '../labs/kvm';
import { ADMIN, useRuntime } from '../services';
import { connectLab } from './site';

useRuntime();

const NAME = `it's "$(reboot)" &amp; more`;
const DESCRIPTION = '<description>Kept &lt;as&gt; it is</description>';
let [site, id, home, away, other] = [];

beforeAll(async () => {
  await clearLab();
  id = await define('kvm-01', NAME, { more: inPartition('high') + DESCRIPTION });
  await on('kvm-01', `virsh -q autostart ${id}`);
  site = await connectLab();
});
afterAll(clearLab);

test('nothing is asked of a host until its key is confirmed', async () => {
  const { hostKeys } = await confirmedLabForm();
  const { problem, choices } = await testConnection(ADMIN, null, labForm());
  expect(problem).toBe('host-keys');
  expect(choices.hostKeys.map(({ name, fingerprint }) => `${name} ${fingerprint}`).join('\n')).toBe(
    hostKeys,
  );
});

test('a start pins a domain that is defined in the high partition', async () => {
  expect(await site.vm(id)).toMatchObject({
    name: `it's "$(reboot)" & more`,
    priority: 'high',
    placement: null,
  });
  await site.start(id);
  expect(await site.checkedPins(id)).toBe('6');
  home = (await site.vm(id)).placement.host;
  away = home === 'kvm-01' ? 'kvm-02' : 'kvm-01';
});

test('a migration does not go to pins that someone has just taken', async () => {
  other = await define(away, 'other', {
    more: "<cputune><vcpupin vcpu='0' cpuset='6'/></cputune>",
  });
  await on(away, `virsh -q start ${other}`);
  const { error } = await site.follow(migrateVm(ADMIN, site.name, id, { from: home, to: away }));
  expect(error).toBe(`other is now pinned to CPU 6 of ${away}.`);
});

test('a migration gives it other pins, and takes its definition and autostart along', async () => {
  await site.sync();
  await site.succeed(migrateVm(ADMIN, site.name, id, { from: home, to: away }));
  expect(await site.checkedPins(id)).toBe('5');
  expect(await on(home, 'virsh -q list --all --uuid')).toBe('');
  const saved = await on(away, `virsh -q 'dominfo ${id}; dumpxml --inactive ${id}'`);
  expect(saved).toMatch(/Autostart:\s+enable/);
  expect(saved).toContain(DESCRIPTION);
  expect(saved).toContain("<vcpupin vcpu='0' cpuset='5'/>");
});

test('a repin stays on the node of its memory, and outlasts a restart of the guest', async () => {
  await expect(repinVm(ADMIN, site.name, id, { cpus: '3' })).rejects.toThrow(
    'restart the VM or migrate it',
  );
  await site.succeed(repinVm(ADMIN, site.name, id, { cpus: '7' }));
  expect(await site.checkedPins(id)).toBe('7');
  await on(away, `virsh -q 'destroy ${id}; start ${id}'`);
  expect(await site.checkedPins(id)).toBe('7');
});

test('a repin mends pins that overlap', async () => {
  await on(away, `virsh -q vcpupin ${other} 0 7 --live`);
  await site.sync();
  const found = async () => findingsReport(await site.state()).findings.map((each) => each.id);
  expect(await found()).toContain('overlapping-pins');
  const [repin, second] = await repinHost(ADMIN, site.name, away);
  expect(second).toBeUndefined();
  await site.succeed(repin);
  await site.sync();
  expect([await site.checkedPins(id), await site.checkedPins(other)].sort()).toEqual(['5', '7']);
  expect(await found()).not.toContain('overlapping-pins');
});

test('it is not started where it was seen off, if it has since been started elsewhere', async () => {
  await site.succeed(stopVm(ADMIN, site.name, id));
  const xml = Buffer.from(await on(away, `virsh -q dumpxml ${id}`)).toString('base64');
  await on(home, `echo ${xml} | base64 -d | virsh -q create /dev/stdin`);
  await expect(site.start(id)).rejects.toThrow(new RegExp(`is (now )?running on ${home}`));
  expect(await on(away, `virsh -q domstate ${id}`)).toBe('shut off');
  await site.sync();
  expect(await site.vm(id)).toMatchObject({ state: 'running', domain: { hosts: [home, away] } });
});
