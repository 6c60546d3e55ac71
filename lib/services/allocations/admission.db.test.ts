import { expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { addDays, DAY_MS, dateOf } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { editProject, user } from '@/test/allocations';
import { cluster, flavor, host, start } from '@/test/builders';
import { ADMIN, settle, stateOf, store, useRuntime } from '@/test/services';
import { getItem } from '../inventory/catalog';
import { deleteClass, saveClass } from '../inventory/flavor-classes';
import { deleteFlavor, saveFlavor } from '../inventory/flavors';
import { installProposedFlavors } from '../inventory/install-flavors';
import { saveProject } from '../inventory/projects';
import { listNotifications } from '../notifications/inbox';
import { makeRoom } from '../plans/make-room';
import { viewProject } from '../project-views';
import { viewCluster } from '../store/read-cluster';
import { displaceAndStart } from '../vms/displace';
import { createVm, stopVm } from '../vms/lifecycle';
import { launchVms, startVms } from '../vms/start';
import { warnOfEndDates } from './end-dates';
import { actOnUse, reviewUse } from './use-review';

useRuntime();

const TODAY = dateOf(new Date());

async function proposed(hosts = [host('a', { cpus: 32, gib: 256 })], project = {}) {
  const name = await store(
    cluster(hosts, { projects: [{ name: 'lab', ...project }, { name: 'other' }] }),
  );
  await installProposedFlavors(ADMIN, name);
  const manager = await user('tenant');
  await editProject(name, 'lab', { managers: [manager.email] });
  async function launch(flavorName, inProject = 'lab') {
    const [result] = await launchVms(ADMIN, name, {
      name: flavorName,
      flavor: flavorName,
      project: inProject,
    });
    return result;
  }
  return { name, manager, launch };
}

test('one call installs the 19 flavors, and a second adds none', async () => {
  const { name } = await proposed([host('a', { cgroupVersion: 1 })]);
  const { flavors } = await stateOf(name);
  expect(flavors.size).toBe(19);
  expect(flavors.get('c2.8')).toMatchObject({
    class: 'compute',
    memoryMiB: 21_299,
    ephemeralGiB: 160,
    extraSpecs: { 'quota:cpu_shares': '16384' },
  });
  expect(await installProposedFlavors(ADMIN, name)).toEqual([]);
});

test('a trial project starts four m2.tiny, but no fifth and no m2.medium', async () => {
  const { name, launch } = await proposed();
  for (const trial of ['pt-1', 'pt-2']) await saveProject(ADMIN, name, { name: trial }, null);
  const tries = await Promise.all(range(0, 5).map(() => launch('m2.tiny', 'pt-1')));
  expect(tries.filter(({ host: on }) => on)).toHaveLength(4);
  expect((await launch('m2.medium', 'pt-2')).host).toBeNull();
});

test('a class that is not granted is refused wherever a VM could come from', async () => {
  const { name, launch } = await proposed();
  const newVm = { name: 'x', flavor: 'c2.1', project: 'lab' };
  const ways = [
    () => launchVms(ADMIN, name, newVm),
    () => createVm(ADMIN, name, newVm),
    () => makeRoom(ADMIN, name, { newVm }),
  ];
  for (const way of ways)
    await expect(way()).rejects.toThrow('Project lab has not been granted the compute class.');
  await expect(displaceAndStart(ADMIN, name, { newVm }, [])).rejects.toThrow('not been granted');
  expect((await stateOf(name)).vms.size).toBe(0);

  const { row } = await viewCluster(ADMIN, name);
  await saveClass(ADMIN, name, { name: 'compute', needsGrant: false }, row.settingsRevision);
  expect((await launch('c2.1')).host).toBe('a');
  await expect(deleteClass(ADMIN, name, 'compute')).rejects.toThrow('still has flavors');
});

test('a flavor in use is retired, and a private one is for its projects alone', async () => {
  const { name, manager, launch } = await proposed();
  const { vmId } = await launch('m2.small');
  await settle(name, { byHand: true });
  await deleteFlavor(ADMIN, name, 'm2.small');
  await deleteFlavor(ADMIN, name, 'm1.small');
  const { item, revision } = await getItem(ADMIN, name, 'flavors', 'm2.tiny');
  await saveFlavor(ADMIN, name, { ...item, projects: ['other'] }, { revision });

  expect((await stateOf(name)).flavors.has('m1.small')).toBe(false);
  await expect(launch('m2.small')).rejects.toThrow('m2.small is retired.');
  await expect(launch('m2.tiny')).rejects.toThrow('private');
  expect((await launch('m2.tiny', 'other')).host).toBe('a');
  const offered = (await viewProject(manager, name, 'lab')).flavors.map((each) => each.name);
  expect(offered.filter((each) => ['m2.small', 'm2.tiny'].includes(each))).toEqual([]);

  await stopVm(ADMIN, name, vmId);
  await settle(name, { byHand: true });
  expect(await startVms(ADMIN, name, [vmId])).toMatchObject([{ host: 'a' }]);
});

test('managers are warned once at each stage, and after the end running VMs stay and none starts', async () => {
  const { name, manager, launch } = await proposed(undefined, { endsOn: addDays(TODAY, 40) });
  const titles = async () => (await listNotifications(manager)).map(({ title }) => title);
  for (const day of [0, 15, 16, 35, 41, 42])
    await warnOfEndDates(new Date(Date.now() + day * DAY_MS));
  expect((await titles()).sort()).toEqual([
    'Project lab ends in 25 days',
    'Project lab ends in 5 days',
    'Project lab has ended',
  ]);

  await editProject(name, 'lab', { endsOn: TODAY });
  const { vmId } = await launch('m2.small');
  await settle(name, { byHand: true });
  await editProject(name, 'lab', { endsOn: addDays(TODAY, -1) });
  await expect(launch('m2.small')).rejects.toThrow('Project lab ended on');
  expect((await stateOf(name)).vm(vmId).state).toBe('running');
});

test("a tenant gets four distinct answers, and no host or other project's VM", async () => {
  const state = cluster([host('secret-host', { gib: 64 })], {
    projects: [{ name: 'lab', quota: { vcpus: 3 } }, { name: 'other' }],
  });
  start(state, flavor(1, 59), { id: 'their-vm', project: 'other' });
  const name = await store(state);
  await installProposedFlavors(ADMIN, name);
  const tenant = await user('tenant');
  await editProject(name, 'lab', { members: [tenant.email] });

  const seen = await viewProject(tenant, name, 'lab');
  const answerOf = (wanted) => seen.flavors.find((each) => each.name === wanted);
  expect(answerOf('c2.8')).toMatchObject({ answer: 'not-granted', class: 'compute', vcpus: 8 });
  expect(answerOf('m2.large')).toMatchObject({
    answer: 'over-quota',
    why: expect.stringContaining('has 3 left'),
  });
  expect(answerOf('m2.medium').answer).toBe('no-capacity');
  expect(answerOf('m2.small')).toMatchObject({
    answer: 'can-start',
    class: 'standard',
    memoryMiB: 4096,
  });
  expect(JSON.stringify(seen)).not.toMatch(/secret-host|their-vm|"other"/);
});

async function recordUse(name, vmId, days, cpuPercent) {
  const { row } = await viewCluster(ADMIN, name);
  const day = (ago) => new Date(addDays(TODAY, -ago));
  const sample = {
    samples: 24,
    cpuPercent,
    peakCpuPercent: 2 * cpuPercent,
    peakMemoryMiB: 3000,
    simulated: false,
  };
  await runtime().db.usageRollup.createMany({
    data: range(1, days + 1).map((ago) => ({
      clusterId: row.id,
      subject: 'vm',
      key: vmId,
      period: 'day',
      at: day(ago),
      ...sample,
    })),
  });
}

test('poor use is listed with its evidence, no data is no data, and a revocation stops no VM', async () => {
  const { name, manager, launch } = await proposed(undefined, { classes: ['compute', 'memory'] });
  await editProject(name, 'other', { classes: ['compute', 'memory'] });
  const [idle, unmeasured, busy] = [
    await launch('c2.8'),
    await launch('r2.5'),
    await launch('c2.2', 'other'),
  ];
  await settle(name, { byHand: true });
  await recordUse(name, idle.vmId, 20, 4);
  await recordUse(name, unmeasured.vmId, 2, 0);
  await recordUse(name, busy.vmId, 20, 45);

  const reviewer = await user('reviewer');
  const findings = async () =>
    (await reviewUse(reviewer)).filter((finding) => finding.cluster === name);
  expect(await findings()).toMatchObject([
    {
      project: 'lab',
      class: 'compute',
      verdict: 'poor',
      cpuPercent: 4,
      vms: [{ wouldDo: expect.stringMatching(/^m[12]\.small$/) }],
    },
    { project: 'lab', class: 'memory', verdict: 'no-data', cpuPercent: null },
    { project: 'other', class: 'memory', verdict: 'unused', vms: [] },
    { project: 'other', class: 'compute', verdict: 'fine' },
  ]);

  const subject = { cluster: name, project: 'lab', class: 'compute', reason: 'It idles.' };
  await actOnUse(reviewer, { ...subject, action: 'warn' });
  expect((await findings())[0].warnedAt).toBeInstanceOf(Date);
  await actOnUse(reviewer, { ...subject, action: 'revoke' });
  expect((await stateOf(name)).vm(idle.vmId).state).toBe('running');
  await expect(launch('c2.1')).rejects.toThrow('not been granted');
  expect(await listNotifications(manager)).toHaveLength(2);
});
