import { expect, test, vi } from 'vitest';
import { releasesOffering } from '@/lib/drivers/openstack/api/microversions';
import { alterVm } from '@/test/plans';
import { at, connected, server } from '@/test/scripted-cloud';
import { ADMIN, reloaded, useRuntime } from '@/test/services';
import { changeCluster } from '../store/cluster-change';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const withVm = (facts) => connected({ parts: { vms: [server('v', at('a', [0, 1]), facts)] } });

test('a VM that the cloud has unpinned from its zone is free to go', async () => {
  const { name, world, sync } = await withVm({ zone: 'az1' });
  world.vms[0].zone = null;
  await sync();
  expect((await reloaded(name)).vm('v').zone).toBeNull();
});

test('"do not move" follows the cloud, unless a person said it', async () => {
  const { name, world, sync } = await withVm({ movable: false });
  world.vms[0].movable = true;
  await sync();
  expect((await reloaded(name)).vm('v').movable).toBe(true);

  await alterVm(name, 'v', { movable: false });
  await sync();
  expect((await reloaded(name)).vm('v').movable).toBe(false);
});

test('a release that was corrected stays so, until the cloud shows another', async () => {
  const { name, world, sync } = await connected();
  await changeCluster(ADMIN, 'configure', { name }, (change) => {
    const { cluster } = change.state.catalog;
    return change.saveCluster({ ...cluster, settings: { ...cluster.settings, novaRelease: 27 } });
  });
  await sync();
  expect((await reloaded(name)).settings.novaRelease).toBe(27);

  world.novaReleases = releasesOffering(103);
  await sync();
  expect((await reloaded(name)).settings.novaRelease).toBe(33);
});
