import { describe, expect, test, vi } from 'vitest';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { consentTo } from '@/lib/model/consent';
import { runtime } from '@/lib/platform/runtime';
import { isSpot } from '@/lib/scheduler/spot';
import { findViolations } from '@/lib/scheduler/violations';
import { user } from '@/test/allocations';
import { cluster, flavor, host, policy, start, vm } from '@/test/builders';
import { connected, P2 } from '@/test/scripted-cloud';
import { ADMIN, operationsIn, reloaded, settle, stateOf, store, useRuntime } from '@/test/services';
import { fileRequest } from '../allocations/file-request';
import { viewCluster } from '../store/read-cluster';
import { launchVms, startVms } from '../vms/start';
import { deleteAggregate, saveAggregate } from './aggregates';
import { getItem } from './catalog';
import { updateCluster } from './clusters';
import { deleteClass } from './flavor-classes';
import { deleteFlavor, saveFlavor } from './flavors';
import { saveGroup } from './groups';
import { deleteHost, saveHost } from './hosts';
import { installProposedFlavors } from './install-flavors';
import { deleteProject, saveProject } from './projects';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

const LEVEL = 'entitlement:compute_units_per_vcpu';
const WEB = flavor(2, 2, { [LEVEL]: 'high' }, { name: 'web' });
const FILTERS = ['aggregate-ratios', 'flavor-cap', 'flavor-class', 'tenant-isolation'];

/** Hosts a and b each run two VMs of one group. Host c is empty. */
function cloud({ extra = [], ...parts } = {}) {
  const state = cluster([host('a'), host('b'), host('c')], {
    settings: { entitlementLevels: { high: 1, default: 0.25 } },
    policy: policy(FILTERS),
    flavors: [WEB, flavor(1, 1, {}, { name: 'r2.36xl' })],
    groups: [{ name: 'tier', policy: 'soft-affinity' }],
    projects: [{ name: 'default' }, { name: 'nfv' }],
    ...parts,
  });
  for (const id of ['a1', 'a2', 'b1', 'b2']) start(state, WEB, { id, on: id[0], group: 'tier' });
  for (const each of extra) state.put(each);
  return store(state);
}

const SAVERS = {
  hosts: saveHost,
  groups: saveGroup,
  aggregates: saveAggregate,
  flavors: (actor, name, item, revision, confirmed) =>
    saveFlavor(actor, name, item, { revision, confirmed }),
};

async function edit(name, kind, key, changes, consent) {
  const { item, revision } = await getItem(ADMIN, name, kind, key);
  return SAVERS[kind](ADMIN, name, { ...item, ...changes }, revision, consent);
}

async function editSettings(name, settings, consent) {
  const { row, state } = await viewCluster(ADMIN, name);
  const edited = { ...state.catalog.cluster, settings: { ...state.settings, ...settings } };
  return updateCluster(ADMIN, name, edited, row.settingsRevision, consent);
}

/** The error of a change, which must have stored nothing. */
async function refusal(name, change) {
  const text = async () => writeSnapshot((await stateOf(name)).toSnapshot());
  const before = await text();
  const error = await change().then(
    () => expect.unreachable('It was saved.'),
    (cause) => cause,
  );
  expect(await text()).toBe(before);
  return error;
}

describe('running VMs', () => {
  test('a level that flavors and VMs have cannot be renamed, even with consent', async () => {
    const name = await cloud();
    const entitlementLevels = { gold: 1, default: 0.25 };
    const error = await refusal(name, () => editSettings(name, { entitlementLevels }, true));
    expect(error).toMatchObject({ code: 'conflict' });
    expect(error.details).toContain('Flavor web names the entitlement level high.');
    expect(error.details).toContain('VM b2 names the entitlement level high.');
  });

  test('a lower guarantee is named', async () => {
    const name = await cloud();
    const entitlementLevels = { high: 0.5, default: 0.25 };
    const error = await refusal(name, () => editSettings(name, { entitlementLevels }));
    expect(error.details).toContain('a1: entitlement per vCPU from 1 to 0.5.');
    await editSettings(name, { entitlementLevels }, consentTo(error));
    expect((await stateOf(name)).settings.entitlementLevels).toEqual(entitlementLevels);
  });

  test('a VM keeps its size, and follows the class and cap of its flavor', async () => {
    const name = await cloud();
    const changes = {
      vcpus: 4,
      class: 'spot',
      extraSpecs: { ...WEB.extraSpecs, 'headroom:max_per_host': '1' },
    };
    const error = await refusal(name, () => edit(name, 'flavors', 'web', changes));
    expect(error.message).toMatch(/violated by 4 VMs.* change the class of 4 VMs/);
    expect(error.details).toContain('a1: from standard to spot, so that it can be evicted.');

    await edit(name, 'flavors', 'web', changes, true);
    for (const state of [await stateOf(name), await reloaded(name)]) {
      expect(state.vm('a1').flavor.vcpus).toBe(2);
      expect(isSpot(state.vm('a1'))).toBe(true);
      expect(findViolations(state).map(({ shortages }) => shortages[0].rule)).toEqual(
        Array(4).fill('flavor-cap'),
      );
    }
    await edit(name, 'flavors', 'web', { class: 'standard', extraSpecs: WEB.extraSpecs }, true);
    expect(isSpot((await stateOf(name)).vm('a1'))).toBe(false);
    expect(findViolations(await stateOf(name))).toEqual([]);
  });

  test('a group on two hosts cannot become an affinity group', async () => {
    const name = await cloud();
    const error = await refusal(name, () => edit(name, 'groups', 'tier', { policy: 'affinity' }));
    expect(error.message).toMatch('would break 4 VMs');
    expect(error.details).toContain('a1 on a: The affinity group tier is on b.');
  });

  test('a large flavor names the VMs whose shares would fall', async () => {
    const name = await cloud();
    const large = flavor(32, 64, WEB.extraSpecs);
    const error = await refusal(name, () => saveFlavor(ADMIN, name, large, { revision: null }));
    expect(error.code).toBe('unconfirmed');
    expect(error.details).toContain('b1: shares from 4,096 to 512.');
  });

  test('consent covers only the VMs that were named', async () => {
    const name = await cloud();
    const shrink = (consent) => edit(name, 'hosts', 'a', { sharedSet: '0-5' }, consent);
    const first = await refusal(name, shrink);
    expect(first.details).toEqual(['a1: from CPUs 0-7 to 0-5.', 'a2: from CPUs 0-7 to 0-5.']);

    const hostAffinity = { rule: 'must', hosts: ['a'] };
    await launchVms(ADMIN, name, { name: 'late', project: 'default', flavor: 'web', hostAffinity });
    await settle(name, { byHand: true });
    const second = await refusal(name, () => shrink(consentTo(first)));
    expect(second.details).toContain('late: from CPUs 0-7 to 0-5.');
    await shrink(consentTo(second));
    expect((await stateOf(name)).host('a').spec.sharedSet).toBe('0-5');
  });

  test('a stopped VM starts on a host in maintenance only with consent, and never on one that is down', async () => {
    const stopped = { ...vm('idle', WEB), placement: { host: 'c', cells: [] } };
    const name = await cloud({ extra: [stopped] });
    await edit(name, 'hosts', 'c', { status: 'down' });
    await expect(startVms(ADMIN, name, ['idle'], true)).rejects.toThrow('which is down');
    await edit(name, 'hosts', 'c', { status: 'maintenance' });
    const error = await refusal(name, () => startVms(ADMIN, name, ['idle']));
    expect(error.details).toEqual(['idle is on c, which is in maintenance.']);
    expect(await operationsIn(name)).toEqual([]);
    expect(await startVms(ADMIN, name, ['idle'], consentTo(error))).toMatchObject([{ host: 'c' }]);
  });
});

describe('rules that name an object', () => {
  const setAside = (metadata) => ({ aggregates: [{ name: 'kept', metadata, hosts: ['c'] }] });
  test.each([
    ['project nfv', setAside({ filter_tenant_id: 'nfv' }), deleteProject, 'nfv'],
    ['flavor r2.36xl', setAside({ 'max_per_flavor:r2.36xl': '1' }), deleteFlavor, 'r2.36xl'],
    ['class compute', setAside({ flavor_class: 'memory, compute' }), deleteClass, 'compute'],
    [
      'host c',
      { extra: [vm('off', WEB, { hostAffinity: { rule: 'must', hosts: ['c'] } })] },
      deleteHost,
      'c',
    ],
    [
      'zone east',
      { ...setAside({ availability_zone: 'east' }), extra: [vm('off', WEB, { zone: 'east' })] },
      deleteAggregate,
      'kept',
    ],
  ])('the %s is not deleted', async (object, parts, remove, key) => {
    const name = await cloud(parts);
    const error = await refusal(name, () => remove(ADMIN, name, key, true));
    expect(error.message).toMatch(`The ${object} would be gone, and is named by 1 rule.`);
    expect(error.details).toEqual([expect.stringMatching(/Aggregate kept|VM off/)]);
  });

  test('a new project is told of the hosts that it would inherit', async () => {
    const name = await cloud(setAside({ filter_tenant_id: 'old' }));
    const error = await refusal(name, () => saveProject(ADMIN, name, { name: 'old' }, null));
    expect(error.details).toEqual(['Aggregate kept (filter_tenant_id)']);
  });

  test("a deleted project's request leaves the queue", async () => {
    const name = await cloud();
    const id = await fileRequest(await user('admin'), {
      cluster: name,
      project: 'nfv',
      allocation: { quota: { vcpus: 48 } },
      justification: 'Solvers.',
    });
    const error = await refusal(name, () => deleteProject(ADMIN, name, 'nfv'));
    await deleteProject(ADMIN, name, 'nfv', consentTo(error));
    expect(await runtime().db.allocationRequest.findUnique({ where: { id } })).toMatchObject({
      state: 'withdrawn',
    });
  });
});

describe('aggregate metadata', () => {
  const create = (name, metadata, consent) =>
    saveAggregate(ADMIN, name, { name: 'new', metadata, hosts: ['c'] }, null, consent);

  test.each([
    ['flavor_class', 'standrd', 'no class named standrd. The nearest is standard.'],
    ['cpu_alloction_ratio', '1', 'The nearest key is cpu_allocation_ratio.'],
    ['max_per_flavor:r2.36', '1', 'no flavor named r2.36. The nearest is r2.36xl.'],
    ['max_per_flavour:web', '1', 'The nearest key is max_per_flavor:web.'],
    ['cpu_allocation_ratio', '8', "will be 4, which is the host's own, and not 8 on c."],
    ['max_instances_per_host', '9', 'does nothing until "VMs per host" is switched on'],
  ])('%s=%s is questioned', async (key, value, warning) => {
    const name = await cloud();
    const error = await refusal(name, () => create(name, { [key]: value }));
    expect(error).toMatchObject({
      code: 'unconfirmed',
      details: [expect.stringContaining(warning)],
    });
    await create(name, { [key]: value }, true);
    await edit(name, 'aggregates', 'new', { metadata: { [key]: value, rack: '9' } });
  });

  test('a host is in one availability zone', async () => {
    const east = { name: 'east', metadata: { availability_zone: 'east' }, hosts: ['c'] };
    const name = await cloud({ aggregates: [east] });
    const error = await refusal(name, () => create(name, { availability_zone: 'west' }, true));
    expect(error.message).toMatch('c would be in the availability zones east and west.');
    await create(name, { availability_zone: 'east' });
  });
});

describe('a connected cloud', () => {
  const SPARE = flavor(1, 1, {}, { name: 'spare', cloudId: 'f1' });
  test.each([
    [
      'saveFlavor',
      (name, consent) => edit(name, 'flavors', P2.name, { extraSpecs: {} }, consent),
      'openstack flavor unset --property=hw:cpu_policy p2.1',
    ],
    [
      'deleteFlavor',
      (name, consent) => deleteFlavor(ADMIN, name, 'spare', consent),
      'openstack flavor delete f1',
    ],
    [
      'changeMembers',
      (name, consent) => edit(name, 'aggregates', 'rack', { hosts: ['b'] }, consent),
      'openstack aggregate add host rack b',
    ],
    [
      'saveFlavor',
      (name, consent) => installProposedFlavors(ADMIN, name, consent),
      expect.stringMatching(/^c2\.8: .* private\.$/),
    ],
  ])('gets %s only after a preview is confirmed (%#)', async (call, change, line) => {
    const parts = { flavors: [P2, SPARE], aggregates: [{ name: 'rack' }] };
    const { name, cloud: nova } = await connected({ actions: true, parts });
    const error = await refusal(name, () => change(name));
    expect(error.details).toContainEqual(line);
    expect(nova.catalog[call]).not.toHaveBeenCalled();
    await change(name, consentTo(error));
    expect(nova.catalog[call]).toHaveBeenCalled();
  });
});
