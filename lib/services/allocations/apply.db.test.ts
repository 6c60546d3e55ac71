import { expect, test, vi } from 'vitest';
import { addDays, dateOf } from '@/lib/model/dates';
import { conflict } from '@/lib/model/errors';
import { decide, editProject, user } from '@/test/allocations';
import { pinned } from '@/test/builders';
import { connected, P2 } from '@/test/scripted-cloud';
import { ADMIN, stateOf, useRuntime } from '@/test/services';
import { allowActions } from '../connections/connect';
import { getItem } from '../inventory/catalog';
import { saveFlavor } from '../inventory/flavors';
import { listNotifications } from '../notifications/inbox';
import { applyDue, retryApplication } from './apply';
import { fileRequest } from './file-request';
import { actOnUse, reviewUse } from './use-review';
import { appraiseRequest, viewRequest } from './view';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

async function approved({ actions }) {
  const { name, cloud } = await connected({ actions });
  const id = await fileRequest(await user('admin'), {
    cluster: name,
    project: 'default',
    allocation: { quota: { vcpus: 48 }, classes: ['compute'] },
    justification: 'Solvers.',
  });
  await decide(await user('reviewer'), id, { decision: 'approve' });
  return {
    name,
    saveProject: cloud.catalog.saveProject.mockResolvedValue('p1'),
    progress: async () => (await viewRequest(ADMIN, id)).application,
    failure: async () => (await appraiseRequest(ADMIN, id)).failure,
    project: async () => (await stateOf(name)).projects.get('default'),
  };
}

test('an approval that the cloud refuses is shown as not applied, until a retry works', async () => {
  const admin = await user('admin');
  const { saveProject, progress, failure, project } = await approved({ actions: true });
  saveProject.mockRejectedValueOnce(conflict('Nova answered 503.'));
  await applyDue();
  expect(await progress()).toBe('delayed');
  expect(await failure()).toMatchObject({ error: 'Nova answered 503.' });
  expect(await project()).toMatchObject({ quota: { vcpus: null }, classes: [] });
  expect(JSON.stringify(await listNotifications(admin))).toContain('Nova answered 503.');

  await applyDue();
  expect(saveProject, 'it waits between tries').toHaveBeenCalledTimes(1);
  await retryApplication(ADMIN, (await failure()).applicationId);
  await applyDue();
  expect(await progress()).toBe('applied');
  expect(await failure()).toBeNull();
  expect(await project()).toMatchObject({ quota: { vcpus: 48 }, classes: ['compute'] });
});

test.each([
  ['changed', {}],
  ['changed along with the name', { name: 'renamed' }],
])('an open request follows a quota that was %s in the cloud', async (_how, renaming) => {
  const { name, world, sync } = await connected({ actions: true });
  const allocation = { quota: { vcpus: 48 } };
  const request = { cluster: name, project: 'default', allocation, justification: 'Solvers.' };
  const id = await fileRequest(await user('admin'), request);
  world.projects = world.projects.map((each) => ({
    ...each,
    ...renaming,
    quota: { ...each.quota, vms: 7 },
  }));
  await sync('full');
  expect((await viewRequest(ADMIN, id)).requested.quota).toMatchObject({ vcpus: 48, vms: 7 });
});

test('a read-only cloud is not written to', async () => {
  const { name, saveProject, progress, failure } = await approved({ actions: false });
  await applyDue();
  expect(saveProject).not.toHaveBeenCalled();
  expect((await failure()).error).toMatch(/read-only/);

  await allowActions(ADMIN, name, true);
  await retryApplication(ADMIN, (await failure()).applicationId);
  await applyDue();
  expect(await progress()).toBe('applied');
});

/** The project has the compute class. Nova also lets it use a flavor of a class that it never had. */
async function withPrivateFlavors() {
  const owners = { compute: ['default'], memory: ['default'], theirs: [] };
  const flavors = Object.entries(owners).map(([name, projects]) =>
    pinned(2, 1, {}, { name, cloudId: name, projects }),
  );
  const { name, cloud } = await connected({ actions: true, parts: { flavors: [P2, ...flavors] } });
  for (const flavor of flavors) {
    const { item, revision } = await getItem(ADMIN, name, 'flavors', flavor.name);
    const flavorClass = flavor.name === 'memory' ? 'memory' : 'compute';
    await saveFlavor(ADMIN, name, { ...item, class: flavorClass }, { revision });
  }
  const saveProject = cloud.catalog.saveProject.mockResolvedValue('p1');
  await editProject(name, 'default', { classes: ['compute'] });
  await applyDue();
  expect(saveProject.mock.lastCall).toMatchObject([{ allow: [], deny: [] }]);
  return { name, saveProject };
}

async function approve(cluster, allocation) {
  const request = { cluster, project: 'default', allocation, justification: 'Solvers.' };
  const id = await fileRequest(await user('admin'), request);
  await decide(await user('reviewer'), id, { decision: 'approve' });
}

const revoke = (cluster) =>
  actOnUse(ADMIN, {
    action: 'revoke',
    cluster,
    project: 'default',
    class: 'compute',
    reason: 'Idle.',
  });

test('whoever decides is first shown what the cloud would be told', async () => {
  const { name } = await withPrivateFlavors();
  const loss = 'Private flavors that the project loses: compute.';
  const findings = (await reviewUse(ADMIN)).filter(({ cluster }) => cluster === name);
  expect(findings.find((each) => each.class === 'compute').cloudChanges).toEqual([loss]);

  const id = await fileRequest(await user('admin'), {
    cluster: name,
    project: 'default',
    allocation: { quota: { vcpus: 48 }, classes: [] },
    justification: 'Less.',
  });
  expect((await appraiseRequest(ADMIN, id)).cloudChanges).toEqual([
    expect.stringContaining('quota'),
    loss,
  ]);
});

test.each([
  ['a revocation', revoke],
  ['an edit', (cluster) => editProject(cluster, 'default', { classes: [] })],
  ['an approval', (cluster) => approve(cluster, { classes: [] })],
  [
    'a revocation that an approval for later follows',
    async (cluster) => {
      await revoke(cluster);
      await approve(cluster, { startsOn: addDays(dateOf(new Date()), 2) });
    },
  ],
])("%s closes the lost class's private flavors in the cloud, and no others", async (_how, lose) => {
  const { name, saveProject } = await withPrivateFlavors();
  await lose(name);
  await applyDue();
  expect(saveProject.mock.lastCall).toMatchObject([
    { allow: [], deny: [{ name: 'compute' }, { name: 'theirs' }] },
  ]);
  const { flavors } = await stateOf(name);
  expect([flavors.get('compute').projects, flavors.get('memory').projects]).toEqual([
    [],
    ['default'],
  ]);
});
