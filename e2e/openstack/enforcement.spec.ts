import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { restartHost } from '@/test/labs/openstack';
import { pressAndConfirm, stateOf, syncNow } from '../connected';
import {
  button,
  expect,
  expectAccessible,
  field,
  goTo,
  link,
  main,
  signIn,
  test,
} from '../fixtures';
import { describeCloud, describeLabDatabase, testConnection } from './connect';
import { IS_LAB } from './host-files';
import { hostOf, TestCloud, until } from './test-cloud';

const CLUSTER = 'enforced';
const HOME = `/clusters/${CLUSTER}`;
const RULES = ['CPU entitlement', 'Cap per flavor', 'Class aggregates', 'Aggregate ratios'];
const cloud = new TestCloud();
const flavors = {};
const servers = {};
let before = null;

test.skip(!IS_LAB, 'It changes every flavor and host.');
test.describe.configure({ mode: 'serial' });
test.beforeEach(({ page }) => signIn(page, 'Administrator'));

test.beforeAll(async () => {
  await cloud.prepare();
  await createFlavor('high', 2, { 'entitlement:compute_units_per_vcpu': 'high' });
  await createFlavor('capped', 1, { 'headroom:max_per_host': '2' });
  await createFlavor('compute', 1, { 'headroom:class': 'compute' });
  servers.olderHigh = await cloud.boot('older-high', flavors.high.id, 'cmp-01');
  servers.olderCapped = await cloud.boot('older-capped', flavors.capped.id, 'cmp-05');
  before = await whatRulesTouch();
});

test.afterAll(() => cloud.restore());

async function createFlavor(name, vcpus, specs) {
  const size = { name: `${cloud.tag}-${name}`, vcpus, ram: 512, disk: 1 };
  flavors[name] = (await cloud.admin.nova('POST', '/flavors', { flavor: size })).flavor;
  await cloud.admin.nova('POST', `/flavors/${flavors[name].id}/os-extra_specs`, {
    extra_specs: specs,
  });
}

async function whatRulesTouch() {
  const { placement, nova } = cloud.admin;
  const providers = (await placement('/resource_providers')).resource_providers;
  const inventories = await Promise.all(
    providers.map(({ uuid }) => placement(`/resource_providers/${uuid}/inventories`)),
  );
  return {
    inventories: Object.fromEntries(
      providers.map(({ name }, index) => [name, inventories[index].inventories]),
    ),
    classes: (await placement('/resource_classes')).resource_classes.map(({ name }) => name).sort(),
    traits: (await placement('/traits?name=startswith:CUSTOM_')).traits.sort(),
    specs: (await cloud.flavors()).map((each) => each.extra_specs),
    aggregates: (await nova('GET', '/os-aggregates')).aggregates.map(({ name }) => name),
  };
}

async function sync(page) {
  await page.goto(`${HOME}/connection`);
  expect(await syncNow(page, CLUSTER)).toBeNull();
}

const rowOf = (page, rule) => main(page).getByRole('row', { name: new RegExp(`^${rule}`) });

async function openRule(page, rule, action = 'Enforce on the cloud…') {
  await page.goto(`${HOME}/enforcement`);
  await link(rowOf(page, rule), action).click();
}

async function enforce(page, rule) {
  await pressAndConfirm(page, 'Enforce on the cloud');
  await expect(rowOf(page, rule).getByText('Enforced', { exact: true })).toBeVisible();
}

const admits = (state, vm, host) =>
  shortagesOn(prepareChecks(state, requestFor(state, vm)), state.host(host)).length === 0;

/** Boots through Nova's API until one is refused. Headroom must foretell each answer. */
async function fillThroughNova(page, name, host) {
  const booted = [];
  for (;;) {
    await sync(page);
    const state = await stateOf(page, CLUSTER);
    const flavor = state.catalog.flavors.find((each) => each.name === flavors[name].name);
    const fits = admits(state, newVm('new', flavor, { project: cloud.tag }), host);
    const server = await cloud.boot(`${name}-${host}-${booted.length}`, flavors[name].id, host);
    expect(server.status, server.name).toBe(fits ? 'ACTIVE' : 'ERROR');
    if (!fits) return booted;
    booted.push(server);
  }
}

async function migrateThroughNova(page, { id }, host) {
  await sync(page);
  const state = await stateOf(page, CLUSTER);
  const fits = admits(state, state.vm(id), host);
  await cloud.act(id, { 'os-migrateLive': { host, block_migration: 'auto' } });
  expect(hostOf(await cloud.atRest(id)) === host).toBe(fits);
  return fits;
}

test('connecting: every rule is advisory', async ({ page }) => {
  await describeCloud(page, cloud, CLUSTER);
  await describeLabDatabase(page);
  await testConnection(page);
  await button(page, 'Connect').click();
  await pressAndConfirm(page, 'Allow actions');
  expect(await syncNow(page, CLUSTER)).toBeNull();

  const UNUSED = /New host|New stopped VM|Priority|Entitlement|Public IPv4/;
  for (const path of ['hosts', 'vms', 'flavors', 'projects']) {
    await page.goto(`${HOME}/${path}`);
    await expect(main(page).getByRole('table').first()).toBeVisible();
    await expect(main(page)).not.toContainText(UNUSED);
  }
  await page.goto(`${HOME}/policy`);
  await expect(link(page, 'Nova defaults')).toBeVisible();
  await expect(link(page, 'oVirt: none')).toHaveCount(0);

  await page.goto(`${HOME}/settings`);
  await field(page, 'Levels, in units per vCPU').fill('high:1, default:0.25');
  await button(page, 'Save').click();
  await expect(main(page)).toContainText('The settings are saved');
  await goTo(page, 'Enforcement');
  for (const rule of RULES) await expect(rowOf(page, rule)).toContainText('Advisory');
  await expect(main(page)).toContainText('CPU priority');
  await expectAccessible(page);
});

test('entitlement: Nova refuses a boot and a migration exactly when Headroom does', async ({
  page,
}, info) => {
  await openRule(page, 'CPU entitlement');
  await expect(main(page)).toContainText('+ resources:CUSTOM_HEADROOM_MILLIUNITS=2000');
  await expect(link(main(page), servers.olderHigh.name)).toBeVisible();
  await expectAccessible(page);
  await page.screenshot({ path: info.outputPath('review.png'), fullPage: true });
  await enforce(page, 'CPU entitlement');

  // By its ratio the host has 32 vCPUs.
  const onFirst = await fillThroughNova(page, 'high', 'cmp-01');
  expect(onFirst.length).toBeGreaterThan(0);
  expect(onFirst.length).toBeLessThan(4);
  servers.newer = await cloud.boot('newer', flavors.high.id, 'cmp-02');
  expect(await migrateThroughNova(page, servers.newer, 'cmp-01')).toBe(false);

  // The older VM held no units, so only its reserve stands in the way now.
  await cloud.admin.nova('DELETE', `/servers/${servers.olderHigh.id}`);
  await until(
    'it to be gone',
    async () => !(await cloud.ownServers()).some(({ id }) => id === servers.olderHigh.id),
  );
  await sync(page);
  expect(await migrateThroughNova(page, servers.newer, 'cmp-01')).toBe(true);
});

test('a cap counts an older VM, and outlives a restart of nova-compute', async ({ page }) => {
  await openRule(page, 'Cap per flavor');
  await enforce(page, 'Cap per flavor');
  await restartHost(cloud.admin, 'cmp-05');
  expect(await fillThroughNova(page, 'capped', 'cmp-05')).toHaveLength(1);
  const elsewhere = await cloud.boot('capped-elsewhere', flavors.capped.id, 'cmp-03');
  expect(await migrateThroughNova(page, elsewhere, 'cmp-05')).toBe(false);
});

test('a class keeps to its hosts, which get the ratios of its aggregate', async ({
  page,
}, info) => {
  await openRule(page, 'Class aggregates');
  await field(page, 'Hosts of compute').fill('cmp-03');
  await expect(main(page)).toContainText('Aggregate class-compute');
  await enforce(page, 'Class aggregates');
  expect(await fillThroughNova(page, 'compute', 'cmp-02')).toEqual([]);
  expect(await fillThroughNova(page, 'high', 'cmp-03')).toEqual([]);
  servers.compute = await cloud.boot('compute', flavors.compute.id);
  expect(hostOf(servers.compute)).toBe('cmp-03');

  await openRule(page, 'Aggregate ratios');
  await enforce(page, 'Aggregate ratios');
  const { inventories } = await whatRulesTouch();
  expect(inventories['cmp-03.lab.test'].VCPU.allocation_ratio).toBe(1);
  await page.screenshot({ path: info.outputPath('rules.png'), fullPage: true });
});

test('a spec that someone removes is drift', async ({ page }) => {
  const path = `/flavors/${flavors.capped.id}/os-extra_specs`;
  await cloud.admin.nova('DELETE', `${path}/resources:CUSTOM_HEADROOM_MILLIUNITS`);
  await sync(page);
  await expect(main(page)).toContainText('does not enforce "CPU entitlement"');
  await goTo(page, 'Enforcement');
  await expect(rowOf(page, 'CPU entitlement')).toContainText('Drifted');
});

test('after undoing, a VM booted under the rules still migrates, and then nothing of ours is left', async ({
  page,
}) => {
  for (const rule of RULES.toReversed()) {
    await openRule(page, rule, 'Undo…');
    await pressAndConfirm(page, 'Undo');
    await expect(rowOf(page, rule)).toContainText(/Undone|Advisory/);
  }
  expect((await whatRulesTouch()).specs).toEqual(before.specs);
  // Under the rules this host was full, and of another class.
  expect(await migrateThroughNova(page, servers.compute, 'cmp-01')).toBe(true);
  await openRule(page, 'CPU entitlement', 'What is left');
  await expect(link(main(page), servers.newer.name)).toBeVisible();

  await cloud.deleteOwnServers();
  await sync(page);
  await expect(async () => {
    await sync(page);
    expect((await whatRulesTouch()).classes).toEqual(before.classes);
    expect((await whatRulesTouch()).traits).toEqual(before.traits);
  }).toPass({ timeout: 120_000 });

  await sync(page);
  await page.goto(`${HOME}/enforcement`);
  await page.getByText('Show the script').click();
  const script = await main(page).locator('pre').innerText();
  for (const [, host, id] of script.matchAll(/^remove (\S+) (\S+)$/gm)) {
    await cloud.admin.callOnce('placement', 'DELETE', `/resource_providers/${id}`);
    await restartHost(cloud.admin, host);
  }
  expect(await whatRulesTouch()).toEqual(before);
  const server = await cloud.boot('after', flavors.high.id, 'cmp-02');
  expect(await migrateThroughNova(page, server, 'cmp-01')).toBe(true);
});
