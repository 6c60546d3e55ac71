import { expect, test, vi } from 'vitest';
import { describeCapacity } from '@/lib/capacity/report-words';
import { MINUTE_MS } from '@/lib/model/dates';
import { ORPHANED } from '@/lib/model/stand-in';
import { runtime } from '@/lib/platform/runtime';
import { at, connected, server, totals } from '@/test/scripted-cloud';
import { ADMIN, later, useRuntime } from '@/test/services';
import { checkAlerts } from '../alerts/check';
import { createUser } from '../people/users';
import { viewProject } from '../project-views';
import { viewCapacity } from '../queries/capacity';
import { viewFindings } from '../queries/findings';
import { viewCluster } from '../store/read-cluster';
import { stopVm } from '../vms/lifecycle';
import { changeCopy, copyCluster } from '../what-if/copies';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const VMS = [
  server('v', at('a', [0, 1])),
  server('paused', at('b', [0, 1]), { cloudState: 'paused' }),
  server('failed', null, { state: 'stopped', cloudState: 'in error' }),
];

async function watchedCloud(vms = VMS) {
  const cloud = await connected({ actions: true, parts: { vms } });
  const person = { name: 'A', email: `${cloud.name}@test.example`, role: 'admin' };
  const userId = await createUser(ADMIN, { ...person, password: 'a long enough password' });
  return {
    ...cloud,
    async report(status, rest = {}) {
      const hosts = [totals('a', { status }), totals('b')];
      cloud.cloud.read.mockResolvedValueOnce(cloud.picture({ hosts, ...rest }));
      await cloud.sync();
      await checkAlerts(cloud.id);
    },
    async news() {
      const found = await runtime().db.notification.findMany({
        where: { userId },
        orderBy: { at: 'asc' },
      });
      return found.map(({ title }) => title).filter((title) => title.includes('is down'));
    },
    async states() {
      const project = await viewProject(ADMIN, cloud.name, 'default');
      return Object.fromEntries(project.vms.map(({ id, state }) => [id, state]));
    },
  };
}

test('a host that goes down is the first thing said, and its VM is neither running nor stoppable', async () => {
  const { name, report, states } = await watchedCloud();
  expect(await states()).toEqual({ v: 'running', paused: 'paused', failed: 'in error' });
  await report('down');
  expect(await states()).toEqual({ v: 'host down', paused: 'paused', failed: 'in error' });
  expect(describeCapacity(await viewCapacity(ADMIN, name))).toMatch(
    /^a is down, with 1 VM on it\. /,
  );
  expect((await viewFindings(ADMIN, name)).findings[0]).toMatchObject({
    id: 'vms-on-down-host',
    severity: 'serious',
  });
  await expect(stopVm(ADMIN, name, 'v')).rejects.toThrow('v is on a, which is down.');
});

test('administrators are told once each time that a host goes down', async () => {
  const { name, report, news } = await watchedCloud();
  const title = `${name}: a is down, with 1 VM on it`;
  await report('down');
  await report('down');
  await report('powered-off');
  expect(await news()).toEqual([title]);
  await report('enabled');
  await report('down');
  expect(await news()).toEqual([title, `Ended on ${title}`, title]);
});

test('a host that was evacuated has no VM down, though an allocation is left on it', async () => {
  const { name, report, news } = await watchedCloud();
  const orphan = server('orphan', at('a', [0, 1]), { state: 'stopped', cloudState: ORPHANED });
  await report('down', { vms: [server('v', at('b', [0, 1])), orphan] });
  expect(await news()).toEqual([`${name}: a is down`]);
  expect((await viewCapacity(ADMIN, name)).downHosts).toEqual([]);
});

test('a host in maintenance that stops answering is down only while VMs run on it', async () => {
  const { name, report, news, states } = await watchedCloud();
  await report('maintenance', { silentHosts: ['a'] });
  expect(await states()).toMatchObject({ v: 'host down' });
  const stopped = server('v', at('a', [0, 1]), { state: 'stopped' });
  await report('maintenance', { silentHosts: ['a'], vms: [stopped] });
  expect(await states()).toEqual({ v: 'stopped' });
  const title = `${name}: a is down, with 1 VM on it`;
  expect(await news()).toEqual([title, `Ended on ${title}`]);
});

test('failing in a what-if copy tells nobody, nor does waking from standby unless it takes too long', async () => {
  const { name, report, news } = await watchedCloud([
    server('v', at('a', [0, 1]), { state: 'stopped' }),
  ]);
  const copy = await copyCluster(ADMIN, name, `${name}-copy`);
  await changeCopy(ADMIN, copy, { kind: 'fail-hosts', hosts: ['a'] });
  await checkAlerts((await viewCluster(ADMIN, copy)).row.id);
  await report('standby');
  await report('down');
  expect(await news()).toEqual([]);

  later(16 * MINUTE_MS);
  await report('down');
  expect(await news()).toEqual([`${name}: a is down, with 1 VM on it`]);
});
