import { expect, test, vi } from 'vitest';
import { conflict } from '@/lib/model/errors';
import { decide, user } from '@/test/allocations';
import { connected } from '@/test/scripted-cloud';
import { ADMIN, stateOf, useRuntime } from '@/test/services';
import { allowActions } from '../connections/allow-actions';
import { listNotifications } from '../notifications/inbox';
import { applyDue, retryApplication } from './apply';
import { fileRequest } from './file-request';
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
