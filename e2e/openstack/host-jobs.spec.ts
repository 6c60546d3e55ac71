import { labSchedulerConf, restartHost } from '@/test/labs/openstack';
import { startLocalServer } from '@/test/local-server';
import { pressAndConfirm, stateOf, syncNow } from '../connected';
import { button, expect, field, goTo, heading, link, main, signIn, test } from '../fixtures';
import { describeCloud, describeLabDatabase, importFiles, testConnection } from './connect';
import { IS_LAB } from './host-files';
import { hostOf, TestCloud, until } from './test-cloud';

const CLUSTER = 'host-jobs';
const HOME = `/clusters/${CLUSTER}`;
const cloud = new TestCloud();
const flavors = {};
let webhook = null;
/** What the power webhook answers. */
let powerReply = {};

test.skip(!IS_LAB, 'It restarts hosts, and has them evacuated.');
test.describe.configure({ mode: 'serial' });
test.beforeEach(({ page }) => signIn(page, 'Administrator'));

test.beforeAll(async () => {
  await cloud.prepare();
  for (const { name, id } of await cloud.flavors()) flavors[name] = id;
  webhook = await startLocalServer(async (request) => {
    if (request.url.pathname === '/power') return { body: powerReply };
    request.running = await runningOn(request.body.host);
    request.service = await cloud.service(request.body.host);
    return { status: 202 };
  });
});

test.afterAll(async () => {
  await webhook.close();
  await cloud.restore();
});

async function runningOn(host) {
  return (await cloud.servers())
    .filter((each) => hostOf(each) === host && each.status !== 'SHUTOFF')
    .map(({ name }) => name);
}

async function createPinned(vcpus) {
  const size = { name: `${cloud.tag}-p${vcpus}`, vcpus, ram: 2048, disk: 20 };
  const { flavor } = await cloud.admin.nova('POST', '/flavors', { flavor: size });
  await cloud.admin.nova('POST', `/flavors/${flavor.id}/os-extra_specs`, {
    extra_specs: { 'hw:cpu_policy': 'dedicated' },
  });
  return flavor;
}

async function sync(page) {
  await page.goto(`${HOME}/connection`);
  expect(await syncNow(page, CLUSTER)).toBeNull();
}

async function openResize(page, server, flavor) {
  await page.goto(`${HOME}/vms/${server.id}`);
  await link(page, 'Resize…').click();
  await field(page, 'New flavor').selectOption(flavor);
}

test('connecting, with a power webhook', async ({ page }) => {
  await describeCloud(page, cloud, CLUSTER);
  await describeLabDatabase(page);
  await field(page, 'Power webhook').fill(`${webhook.url}/power`);
  await testConnection(page);
  await button(page, 'Connect').click();
  await pressAndConfirm(page, 'Allow actions');
  expect(await syncNow(page, CLUSTER)).toBeNull();
  await importFiles(page, CLUSTER, [labSchedulerConf()]);
});

test('a pinned VM is resized after a move that makes room, and another is reverted', async ({
  page,
}) => {
  const { hosts } = await stateOf(page, CLUSTER);
  const mostFree = Math.max(
    ...hosts.flatMap(({ cells }) => cells.map((cell) => cell.freeDedicated)),
  );
  const wide = await createPinned(mostFree + 1);
  const grown = await cloud.boot('grown', flavors['pin.small'], 'cmp-01');
  const undone = await cloud.boot('undone', flavors['pin.small'], 'cmp-02');
  await sync(page);

  await openResize(page, grown, wide.name);
  await expect(main(page)).toContainText(`${wide.name} fits on none`);
  await button(page, 'Make room').click();
  await expect(main(page)).toContainText(/\d+ moves? makes? room/);
  await pressAndConfirm(page, 'Run all');
  await link(page, 'Go on to the resize').click();
  await pressAndConfirm(page, 'Resize');
  await expect(main(page)).toContainText(`is ${wide.name} on cmp-03, as predicted`);
  await sync(page);
  const both = (await stateOf(page, CLUSTER)).vm(grown.id);
  const { nodes } = await cloud.admin.nova('GET', `/servers/${grown.id}/topology`);
  expect(both.placement.cells[0].pins).toEqual(Object.values(nodes[0].cpu_pinning));
  expect([both.claim.host, both.claim.cells[0].pins.length]).toEqual(['cmp-01', 2]);

  await page.goto(`${HOME}/vms/${grown.id}`);
  await pressAndConfirm(page, 'Confirm');
  await expect(button(page, 'Revert')).toBeHidden();
  expect(await cloud.server(grown.id)).toMatchObject({
    status: 'ACTIVE',
    flavor: { original_name: wide.name },
  });

  const before = (await stateOf(page, CLUSTER)).vm(undone.id);
  await openResize(page, undone, 'gp.medium');
  await pressAndConfirm(page, 'Resize');
  await pressAndConfirm(page, 'Revert');
  await expect(button(page, 'Revert')).toBeHidden();
  expect(await cloud.lastMigration(undone.id)).toMatchObject({ status: 'reverted' });
  expect((await stateOf(page, CLUSTER)).vm(undone.id)).toMatchObject({
    claim: null,
    placement: before.placement,
    flavor: { name: 'pin.small' },
  });
  await cloud.deleteOwnServers();
});

test('an aggregate is patched in waves, past a VM that came late and a restart', async ({
  page,
  server,
}) => {
  const patched = ['cmp-01', 'cmp-02', 'cmp-03'];
  const { aggregate } = await cloud.admin.nova('POST', '/os-aggregates', {
    aggregate: { name: cloud.tag },
  });
  const change = (body) => cloud.admin.nova('POST', `/os-aggregates/${aggregate.id}/action`, body);
  cloud.undo.push(() => cloud.admin.nova('DELETE', `/os-aggregates/${aggregate.id}`));
  for (const host of patched) {
    await change({ add_host: { host } });
    cloud.undo.push(() => change({ remove_host: { host } }));
    // Or Nova would count the servers of the last test for another minute.
    await restartHost(cloud.admin, host);
  }
  await sync(page);

  await goTo(page, 'Maintenance');
  await link(page, 'New run').click();
  await field(page, 'Reason').fill('Kernel 6.12, CHG-7');
  await field(page, 'Aggregate').selectOption(cloud.tag);
  await field(page, 'Keep room for a host failure').uncheck();
  await field(page, 'Webhook address').fill(`${webhook.url}/patch`);
  await field(page, 'Webhook secret').fill('sixteen characters or more');
  await button(page, 'Plan the waves').click();

  // Two VMs keep apart on the only hosts with huge pages, and a stopped one moves only cold.
  const choices = {
    'upf-1': "Stop it for the host's turn",
    'upf-2': "Stop it for the host's turn",
    'sbc-standby': 'Leave it there',
  };
  for (const [name, choice] of Object.entries(choices)) {
    await button(page.getByRole('group', { name }), choice).click();
    await expect(page.getByRole('group', { name })).toBeHidden();
  }
  await expect(main(page)).toContainText('3 waves take 3 hosts out of service');
  await pressAndConfirm(page, 'Start');

  const calls = () =>
    webhook.requests.filter(({ url, service }) => url.pathname === '/patch' && service);
  for (const index of patched.keys()) {
    const { body, running, service } = await until('a hand-over', async () => {
      await page.reload();
      // A pause would only show as a time-out, with no reason.
      expect(await main(page).innerText()).not.toContain('Paused');
      return calls()[index];
    });
    expect(running).toEqual([]);
    expect(service).toMatchObject({ status: 'disabled', disabled_reason: 'Kernel 6.12, CHG-7' });
    await restartHost(cloud.admin, body.host);
    if (index === 0) {
      const next = patched.find((host) => host !== body.host);
      expect((await cloud.boot('late', flavors['gp.small'], next)).status).toBe('ACTIVE');
    }
    const headers = { authorization: `Bearer ${body.callback.token}` };
    expect((await fetch(body.callback.url, { method: 'POST', headers })).status).toBe(204);
    if (index === 0) {
      await expect(main(page)).toContainText(/Migrate \S+ from/);
      await server.stop('SIGKILL');
      await server.start();
    }
  }

  await page.reload();
  await expect(main(page)).toContainText('3 of 3 hosts are done.');
  expect(
    calls()
      .map(({ body }) => body.host)
      .sort(),
  ).toEqual(patched);
  expect((await cloud.services()).filter(({ status }) => status !== 'enabled')).toEqual([]);
  const off = (await cloud.servers())
    .filter(({ status }) => status !== 'ACTIVE')
    .map(({ name }) => name);
  expect(off.sort()).toEqual(['old-wiki', 'sbc-standby']);
  await cloud.deleteOwnServers();
});

test('a host is forced down and evacuated, and takes no VM until it has cleaned up', async ({
  page,
}) => {
  const host = 'cmp-05';
  const [asleep, paused] = [
    await cloud.boot('asleep', flavors['gp.small'], host),
    await cloud.boot('paused', flavors['gp.small'], host),
  ];
  await cloud.act(asleep.id, { 'os-stop': null });
  await cloud.act(paused.id, { pause: null });
  for (const { id } of [asleep, paused]) await cloud.atRest(id);
  const victims = (await cloud.servers()).filter((each) => hostOf(each) === host);
  const path = `/os-services/${(await cloud.service(host)).id}`;
  await cloud.admin.nova('PUT', path, { forced_down: true });
  cloud.undo.push(() =>
    restartHost(cloud.admin, host).then(() =>
      cloud.admin.nova('PUT', path, { forced_down: false }),
    ),
  );
  await sync(page);

  await page.goto(`${HOME}/hosts/${host}`);
  await expect(main(page)).toContainText(
    'Nova evacuates only a VM that is active, stopped or in error.',
  );
  for (const consent of await page.getByLabel('may lose its disk').all()) await consent.check();
  await button(page, 'Evacuate…').click();
  await expect(heading(page)).toHaveText(`Evacuate ${host}`);
  await expect(main(page)).toContainText(`${victims.length - 1} VMs get a new host`);
  await expect(button(page, 'Run all')).toBeDisabled();

  // An answer that is not about this host confirms nothing.
  powerReply = { host: 'cmp-01', state: 'off' };
  await pressAndConfirm(page, 'Power it off');
  await expect(page.getByRole('alertdialog')).toContainText('did not confirm');
  await button(page, 'Close').click();
  powerReply = { host, state: 'off' };
  await pressAndConfirm(page, 'Power it off');
  await expect(main(page)).toContainText('The power webhook confirmed');
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText(`${paused.name} is still on ${host}.`);
  for (const { id, status } of victims) {
    const now = await cloud.server(id);
    expect([now.status, hostOf(now) === host], now.name).toEqual([status, id === paused.id]);
  }
  expect((await stateOf(page, CLUSTER)).host(host).vmIds).toEqual([paused.id]);

  await page.goto(`${HOME}/hosts/${host}`);
  await button(page, 'Return to service').click();
  await expect(page.getByRole('alertdialog')).toContainText('has yet to clean up');
  await button(page, 'Close').click();
  await restartHost(cloud.admin, host);
  await button(page, 'Return to service').click();
  await expect(button(page, 'Return to service')).toBeHidden();
  expect(await cloud.service(host)).toMatchObject({ status: 'enabled', forced_down: false });
});
