import { stringify } from 'yaml';
import { SlotCounter } from '@/lib/capacity/slot-counter';
import { sum } from '@/lib/model/collections';
import { explain } from '@/lib/scheduler/explain';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { rankHosts } from '@/lib/scheduler/schedule';
import { pressAndConfirm, stateOf, syncNow } from '../connected';
import {
  button,
  expect,
  field,
  fillIn,
  heading,
  link,
  main,
  signIn,
  switchTo,
  test,
} from '../fixtures';
import { Api } from './api';
import {
  expectSameCatalog,
  expectSameHosts,
  expectSameServer,
  expectSameServers,
  vmOf,
} from './compare';
import { describeCloud, describeLabDatabase, importFiles, testConnection } from './connect';
import { IS_LAB } from './host-files';
import { hostOf, TestCloud, until } from './test-cloud';

test.describe.configure({ mode: 'serial' });

const CLUSTER = 'cloud';
const HOME = `/clusters/${CLUSTER}`;
const cloud = new TestCloud();

test.beforeAll(() => cloud.prepare());
test.afterAll(() => cloud.restore());
test.beforeEach(({ page }) => signIn(page, 'Administrator'));

/** Headroom's state after a sync. */
async function synced(page) {
  await page.goto(`${HOME}/vms`);
  expect(await syncNow(page, CLUSTER)).toBeNull();
  return stateOf(page, CLUSTER);
}

async function smallestFlavor() {
  const plain = (await cloud.flavors()).filter(
    ({ extra_specs }) => Object.keys(extra_specs).length === 0,
  );
  return plain.sort((a, b) => a.ram - b.ram)[0];
}

test("connecting gives a picture that equals Nova's", async ({ page }) => {
  await describeCloud(page, cloud, CLUSTER);
  await testConnection(page);
  await field(page, 'Image for new VMs').selectOption(cloud.image);
  await field(page, 'Network for new VMs').selectOption(cloud.network);
  await button(page, 'Connect').click();
  await expect(main(page)).toContainText('is unknown, so no NUMA fit is promised');

  const state = await stateOf(page, CLUSTER);
  await expectSameServers(cloud, state);
  await expectSameHosts(cloud, state);
  await expectSameCatalog(cloud, state);
  await pressAndConfirm(page, 'Allow actions');
  await expect(button(page, 'Make read-only')).toBeVisible();
});

test("the hosts' files give layouts that a sync keeps", async ({ page }) => {
  await importFiles(page, CLUSTER);
  const state = await synced(page);
  expect(state.hosts.filter(({ spec }) => spec.known === 'all').length).toBeGreaterThan(1);
  await expectSameHosts(cloud, state);
});

test('a server leaves its zone only with consent, and Nova refuses one that asked for it', async ({
  page,
}) => {
  test.skip(!IS_LAB, 'It needs the zones of the lab.');
  const flavor = await smallestFlavor();
  const free = await cloud.boot('free', flavor.id, 'cmp-03');
  const bound = await cloud.boot('bound', flavor.id, 'cmp-03', { availability_zone: 'az-a' });
  const state = await synced(page);
  const showsZone = vmOf(state, bound.id).zone !== null;
  if (showsZone) await cloud.deleteOwnServers();
  test.skip(showsZone, 'This Nova shows the zone that was asked for.');

  for (const [{ id }, ending, host] of [
    [free, 'Done', 'cmp-06'],
    [bound, 'Nova refused cmp-06', 'cmp-03'],
  ]) {
    await page.goto(`${HOME}/vms/${id}/migrate`);
    await expect(main(page)).toContainText('it is not known whether the VM asked for az-a');
    await page.goto(`${HOME}/vms/${id}?edit`);
    await field(page, 'May leave its zone').check();
    await button(page, 'Save').click();
    await link(page, 'Migrate…').click();
    await button(page.getByRole('row').filter({ hasText: 'cmp-06' }), 'Migrate here').click();
    await expect(
      main(page)
        .getByRole('listitem')
        .filter({ hasText: /^Migrate/ }),
    ).toContainText(ending);
    expect(hostOf(await cloud.server(id))).toBe(host);
  }
  expect(vmOf(await synced(page), free.id)).toMatchObject({
    presumedZone: 'az-b',
    mayLeaveZone: true,
  });
  await cloud.deleteOwnServers();
});

test("Nova's database tells devices and every host, and agrees with the files", async ({
  page,
}) => {
  test.skip(!IS_LAB, 'It makes itself an account on the database.');
  const coresOf = ({ cells }) => cells.map(({ freeDedicated }) => freeDedicated);
  const fromFiles = await synced(page);
  await page.goto(`${HOME}/connection`);
  await describeLabDatabase(page);
  await button(page, 'Save').click();
  await expect(main(page)).toContainText('The connection is saved.');
  expect(await page.content()).not.toContain('reader-password');

  const state = await synced(page);
  expect(state.hosts.map(coresOf)).toEqual(fromFiles.hosts.map(coresOf));
  expect(state.host('cmp-06').spec.lacksNuma).toBe(true);
  await expectSameHosts(cloud, state);
  await page.goto(`${HOME}/hosts/cmp-02`);
  await expect(main(page)).toContainText(/VGPU.*: 2 of 2 free/);
  await expect(main(page)).toContainText(/physnet1.*: 2 of 2 free/);
});

test('for every flavor on every host, "the cloud admits it" is what Nova does', async ({
  page,
}) => {
  const state = await stateOf(page, CLUSTER);
  const [ours, novas, untold] = [{}, {}, []];
  for (const flavor of state.catalog.flavors.filter(({ projects }) => !projects)) {
    const { refusals } = explain(
      state,
      requestFor(state, newVm('new', flavor, { project: cloud.tag })),
    );
    // One server to a host at a time, so that none takes another's room.
    const servers = await Promise.all(
      state.hosts.map(({ name }) => cloud.boot(name, flavor.cloudId, name)),
    );
    for (const [index, host] of state.hosts.entries()) {
      const pair = `${flavor.name} on ${host.name}`;
      const refusal = refusals.find(({ hosts }) => hosts.includes(host.name));
      if (refusal?.cloudAdmits && refusal.shortages.some(({ rule }) => rule === knownHost.id)) {
        untold.push(pair);
        continue;
      }
      ours[pair] = !refusal || refusal.cloudAdmits ? 'ACTIVE' : 'ERROR';
      novas[pair] = servers[index].status;
    }
    await cloud.deleteOwnServers();
  }
  console.log(
    `Compared ${Object.keys(ours).length} pairs. Layout unknown: ${untold.join(', ') || 'none'}.`,
  );
  expect(ours).toEqual(novas);
  expect(new Set(Object.values(novas))).toEqual(new Set(['ACTIVE', 'ERROR']));
  if (IS_LAB) expect(untold).toEqual([]);
});

test('a VM that Nova refuses for fragmentation starts after a make-room plan', async ({ page }) => {
  const { hosts } = await synced(page);
  const known = hosts.filter((host) => host.hasKnownLayout);
  const vcpus =
    1 + Math.max(...known.flatMap(({ cells }) => cells.map((cell) => cell.freeDedicated)));
  const mostOnAHost = Math.max(
    ...known.map(({ cells }) => sum(cells, (cell) => cell.freeDedicated)),
  );
  expect(mostOnAHost, 'a host has the CPUs, though not on one node').toBeGreaterThanOrEqual(vcpus);

  const name = `${cloud.tag}-wide`;
  await page.goto(`${HOME}/flavors?new`);
  await fillIn(page, { Name: name, vCPUs: vcpus, 'Memory (MiB)': 2048, 'Root disk (GiB)': 10 });
  await field(page, 'CPU policy').selectOption('dedicated');
  await button(page, 'Create flavor').click();
  await expect(page.getByRole('dialog')).toContainText('openstack flavor create');
  await button(page, 'Save anyway').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  const flavor = (await cloud.flavors()).find((each) => each.name === name);
  expect(await cloud.boot('refused', flavor.id)).toMatchObject({
    status: 'ERROR',
    fault: { message: expect.stringContaining('No valid host') },
  });
  await cloud.deleteOwnServers();

  await synced(page);
  await page.goto(`${HOME}/fit?flavor=${name}&project=${cloud.tag}`);
  await field(page, 'Name of the new VM').fill(name);
  await button(page, 'Make room and start it').click();
  await expect(main(page)).toContainText(/\d+ moves? makes? room/);
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText(`${name} is running.`);

  expect(await cloud.ownServers()).toMatchObject([{ name, status: 'ACTIVE', flavor: { vcpus } }]);
  await expectSameServers(cloud, await stateOf(page, CLUSTER));
  await expectSameHosts(cloud, await synced(page));
  await cloud.deleteOwnServers();
});

/** The least used of the hosts whose VMs all have somewhere to go. */
function hostToDrain(state, suits = ({ holdings }) => holdings.size > 0) {
  const canLeave = ({ vm }) =>
    vm.state === 'running' && rankHosts(state, requestFor(state, vm)).length > 0;
  return state.hosts
    .filter(suits)
    .filter(
      ({ spec, holdings }) => spec.status === 'enabled' && [...holdings.values()].every(canLeave),
    )
    .sort((a, b) => a.used.dedicatedCpus - b.used.dedicatedCpus || a.used.vms - b.used.vms)[0].name;
}

async function returnToService(page, host) {
  await button(page, `Return ${host} to service`).click();
  await until(
    'the host to be enabled',
    async () => (await cloud.service(host)).status === 'enabled',
  );
}

test('a drain completes, and one with a stopped VM names it and then moves it cold', async ({
  page,
}) => {
  const host = hostToDrain(await synced(page));
  const planDrain = async () => {
    await page.goto(`${HOME}/plans/new?goal=drain&hosts=${host}`);
    await button(page, 'Make plan').click();
  };
  async function runDrain() {
    await expect(main(page)).toContainText(new RegExp(`empt(y|ies) ${host}`));
    await pressAndConfirm(page, 'Run all');
    await expect(main(page)).toContainText(`${host} is empty.`);
    expect((await cloud.servers()).map(hostOf)).not.toContain(host);
    expect((await cloud.service(host)).status).toBe('disabled');
    await returnToService(page, host);
  }

  await planDrain();
  await runDrain();

  const { id, name } = await cloud.boot('stopped', (await smallestFlavor()).id, host);
  await cloud.act(id, { 'os-stop': null });
  await cloud.atRest(id);
  await synced(page);
  await planDrain();
  await expect(page.getByRole('status').filter({ hasText: '1 VM cannot leave' })).toContainText(
    name,
  );
  await button(page, 'Allow cold migration').click();
  await runDrain();
  expect(await cloud.lastMigration(id)).toMatchObject({
    migration_type: 'migration',
    status: 'confirmed',
  });
  await expectSameServer(cloud, await stateOf(page, CLUSTER), id);
  await cloud.deleteOwnServers();
});

test('a drain goes on past a failed copy, and names that server and one that came late', async ({
  page,
}) => {
  test.skip(!IS_LAB, 'Only the lab can be told to fail a copy.');
  const state = await synced(page);
  const flavor = await smallestFlavor();
  const counter = new SlotCounter(state, newVm('new', state.flavor(flavor.name)));
  const host = hostToDrain(state, (each) => counter.roomOn(each).slots >= 3);
  await cloud.boot('leaving', flavor.id, host);
  const failing = await cloud.boot('failing', flavor.id, host);
  await cloud.setMetadata(failing.id, { lab_migration_fail: 'true' });
  await synced(page);
  await page.goto(`${HOME}/plans/new?goal=drain&hosts=${host}`);
  await button(page, 'Make plan').click();
  await expect(main(page)).toContainText(`moves empty ${host}`);

  const late = await cloud.boot('late', flavor.id, host);
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText(
    `${host} is not empty. ${failing.name} and ${late.name} are still there.`,
  );
  await expect(main(page)).toContainText('Done in part');
  const left = (await cloud.servers()).filter((server) => hostOf(server) === host);
  expect(left.map(({ name }) => name).sort()).toEqual([failing.name, late.name]);
  await returnToService(page, host);
  await cloud.deleteOwnServers();
});

test.describe('a migration ends in the true state after', () => {
  let id = '';

  test.beforeAll(async () => {
    const isPinned = ({ extra_specs }) => extra_specs['hw:cpu_policy'] === 'dedicated';
    const [flavor] = (await cloud.flavors()).filter(isPinned).sort((a, b) => a.vcpus - b.vcpus);
    ({ id } = await cloud.boot('mover', (flavor ?? (await smallestFlavor())).id));
  });

  /** Sends the server to the best host, and gives that host. `meanwhile` runs just before. */
  async function migrate(page, metadata, meanwhile = async () => {}) {
    await cloud.setMetadata(id, metadata);
    await page.goto(`${HOME}/vms/${id}/migrate`);
    const best = page.getByRole('table', { name: 'Scores' }).getByRole('row').nth(1);
    const target = await best.getByRole('link').textContent();
    await meanwhile(target);
    await button(best, 'Migrate here').click();
    await expect(heading(page)).toHaveText(`${cloud.tag}-mover`);
    return target;
  }

  const latest = (page) =>
    main(page)
      .getByRole('listitem')
      .filter({ hasText: /^Migrate/ })
      .first();
  const isCopying = async () => (await cloud.lastMigration(id))?.status === 'running';

  async function expectEnding(page, words, status) {
    await expect(latest(page)).toContainText(words);
    expect((await cloud.lastMigration(id)).status).toBe(status);
    await expectSameServer(cloud, await stateOf(page, CLUSTER), id);
  }

  test('an abort', async ({ page }) => {
    expect(vmOf(await synced(page), id)).toBeDefined();
    await migrate(page, { lab_migration_seconds: '120' });
    await until('the copy to begin', isCopying);
    await expect(latest(page)).toContainText(/[1-9]\d*%/);
    await button(main(page), 'Cancel').click();
    await expectEnding(page, 'Cancelled', 'cancelled');
  });

  test('a failed copy', async ({ page }) => {
    test.skip(!IS_LAB, 'Only the lab can be told to fail a copy.');
    await migrate(page, { lab_migration_fail: 'true' });
    await expectEnding(page, 'The migration failed', 'failed');
    await synced(page);
  });

  test('a refused destination', async ({ page }) => {
    const disable = async (host) => cloud.setService(await cloud.service(host), 'disabled');
    const target = await migrate(page, {}, disable);
    await expectEnding(page, `Nova refused ${target}`, 'error');
    // The failure makes Headroom look, and learn why.
    await expect
      .poll(async () => (await stateOf(page, CLUSTER)).host(target).spec.status)
      .toBe('disabled');
    await cloud.setService(await cloud.service(target), 'enabled');
  });

  test('an expired token', async ({ page }) => {
    const user = await cloud.addUser();
    const { auth_url } = cloud.config.auth;
    const auth = {
      auth_url,
      user_id: user.id,
      password: user.password,
      project_id: cloud.project.id,
    };
    await page.goto(`${HOME}/connection`);
    await field(page, 'clouds.yaml or openrc').fill(stringify({ clouds: { second: { auth } } }));
    await button(page, 'Save').click();
    await expect(main(page)).toContainText('The connection is saved.');
    await synced(page);

    // It signs in after Headroom has, so once its token is dead, so is Headroom's.
    const witness = await new Api(cloud.config, { user, projectId: cloud.project.id }).signIn();
    const lifeSeconds =
      (Date.parse(witness.token.expires_at) - Date.parse(witness.token.issued_at)) / 1000;
    const canWait = IS_LAB && lifeSeconds <= 60;
    const target = await migrate(page, {
      lab_migration_seconds: String(canWait ? lifeSeconds : 5),
    });
    await until('the copy to begin', isCopying);
    // Disabling a user revokes its tokens, though Nova goes on taking those that it has cached.
    for (const enabled of [false, true])
      await cloud.admin.identity('PATCH', `/users/${user.id}`, { user: { enabled } });
    expect((await witness.callOnce('identity', 'GET', '/projects')).status).toBe(401);

    await expectEnding(page, 'Done', 'completed');
    expect(hostOf(await cloud.server(id))).toBe(target);
    if (canWait) expect(Date.parse(witness.token.expires_at)).toBeLessThan(Date.now());
  });
});

test('an approval makes the project, its quota and its flavor access, and revoking takes that away', async ({
  page,
}) => {
  const name = `${cloud.tag}-granted`;
  const findProject = async () =>
    (await cloud.admin.identity('GET', `/projects?name=${name}`)).projects[0];
  cloud.undo.push(async () => {
    const made = await findProject();
    if (!made) return;
    await cloud.admin.nova('DELETE', `/os-quota-sets/${made.id}`);
    await cloud.admin.identity('DELETE', `/projects/${made.id}`);
  });
  await page.goto(`${HOME}/flavors?new`);
  await fillIn(page, { Name: name, vCPUs: 1, 'Memory (MiB)': 512 });
  await field(page.getByRole('dialog'), 'Class').selectOption('compute');
  await button(page, 'Create flavor').click();
  await expect(page.getByRole('dialog')).toContainText('openstack flavor create');
  await button(page, 'Save anyway').click();
  await expect(link(page, name)).toBeVisible();
  const flavor = (await cloud.flavors()).find((each) => each.name === name);
  expect(flavor['os-flavor-access:is_public']).toBe(false);
  const access = async () => {
    const reply = await cloud.admin.nova('GET', `/flavors/${flavor.id}/os-flavor-access`);
    return reply.flavor_access.map(({ tenant_id }) => tenant_id);
  };

  await page.goto(`/requests/new?cluster=${CLUSTER}`);
  await field(page, 'Name of the project').fill(name);
  await field(page, 'compute').check();
  await field(page, 'Technical justification').fill('Solvers need whole cores.');
  await button(page, 'Submit request').click();
  await expect(main(page)).toContainText('Waiting for review');
  const request = page.url();

  await switchTo(page, 'Reviewer');
  await page.goto(request);
  await field(page, 'vCPUs').fill('12');
  await field(page, 'Reason, or question').fill('Twelve will do.');
  await button(page, 'Approve').click();
  await expect(main(page)).toContainText(/Approved\s*Applied/);
  const { id } = await findProject();
  const { quota_set } = await cloud.admin.nova('GET', `/os-quota-sets/${id}`);
  expect(quota_set).toMatchObject({ instances: 8, cores: 12, ram: 65_536 });
  expect(await access()).toEqual([id]);

  await page.goto('/requests/use');
  await link(page.getByRole('listitem').filter({ hasText: name }), 'Warn or revoke…').click();
  await fillIn(page, { Reason: 'The class is needed elsewhere.' });
  await button(page, 'Revoke the class').click();
  await expect.poll(access).toEqual([]);
});

test("stop, start and delete reach Nova, and at the end the picture still equals Nova's", async ({
  page,
}) => {
  const [{ id }] = await cloud.ownServers();
  await page.goto(`${HOME}/vms/${id}`);
  await pressAndConfirm(page, 'Stop');
  await expect(button(page, 'Start')).toBeEnabled();
  expect((await cloud.server(id)).status).toBe('SHUTOFF');
  await button(page, 'Start').click();
  await expect(button(page, 'Stop')).toBeEnabled();
  expect((await cloud.server(id)).status).toBe('ACTIVE');
  await pressAndConfirm(page, 'Delete');
  await expect.poll(async () => vmOf(await stateOf(page, CLUSTER), id)).toBeUndefined();
  expect(await cloud.ownServers()).toEqual([]);

  const state = await synced(page);
  await expectSameServers(cloud, state);
  await expectSameHosts(cloud, state);
  await expectSameCatalog(cloud, state);
});
