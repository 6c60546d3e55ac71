import { labSchedulerConf } from '@/test/labs/openstack';
import { pressAndConfirm, stateOf, syncNow } from '../connected';
import { button, expect, heading, main, signIn, test } from '../fixtures';
import { Api, findCloud } from './api';
import { describeCloud, describeLabDatabase, importFiles, testConnection } from './connect';
import { IS_LAB } from './host-files';
import { TestCloud } from './test-cloud';

const CLUSTER = 'tickets';
const HOME = `/clusters/${CLUSTER}`;
const cloud = new TestCloud();

test.skip(!IS_LAB, "It needs the lab's member, and an account on its database.");
test.beforeAll(() => cloud.prepare());
test.afterAll(() => cloud.restore());

/** A pinned flavor that a host has the CPUs for, though no NUMA node has. */
async function createWideFlavor({ hosts }) {
  const free = hosts.flatMap(({ cells }) => cells.map((cell) => cell.freeDedicated));
  const size = { name: `${cloud.tag}-wide`, vcpus: Math.max(...free) + 1, ram: 2048, disk: 10 };
  const { flavor } = await cloud.admin.nova('POST', '/flavors', { flavor: size });
  const extra_specs = { 'hw:cpu_policy': 'dedicated' };
  await cloud.admin.nova('POST', `/flavors/${flavor.id}/os-extra_specs`, { extra_specs });
  return flavor;
}

/** As a member of project web, who knows nothing of Headroom. */
async function bootAsUser(user, name, flavor) {
  const server = { name, flavorRef: flavor.id, imageRef: cloud.image, networks: 'none' };
  const reply = await user.callOnce('compute', 'POST', '/servers', { server });
  const { id } = JSON.parse(reply.text).server;
  cloud.undo.push(() => cloud.admin.callOnce('compute', 'DELETE', `/servers/${id}`));
  return { ...(await cloud.atRest(id)), requestId: reply.headers.get('x-openstack-request-id') };
}

test('"No valid host", from the UUID to the user\'s own server running', async ({ page }) => {
  await signIn(page, 'Administrator');
  await describeCloud(page, cloud, CLUSTER);
  await describeLabDatabase(page);
  await testConnection(page);
  await button(page, 'Connect').click();
  await pressAndConfirm(page, 'Allow actions');
  expect(await syncNow(page, CLUSTER)).toBeNull();
  await importFiles(page, CLUSTER, [labSchedulerConf()]);

  await page.goto(`/import?cluster=${CLUSTER}`);
  await expect(main(page)).toContainText('collect-hosts.sh -s CONTROLLER cmp-01 cmp-02');

  const before = await stateOf(page, CLUSTER);
  const flavor = await createWideFlavor(before);
  const user = await new Api(findCloud({ ...process.env, OS_CLOUD: 'lab-web' })).signIn();
  const failed = await bootAsUser(user, 'solver', flavor);
  expect(failed.fault.message).toContain('No valid host');

  // No sync has seen the server yet.
  await page.goto(HOME);
  await page.keyboard.press('ControlOrMeta+k');
  await page.getByRole('dialog').getByRole('combobox').fill(` ${failed.id}\t`);
  await expect(heading(page)).toHaveText('solver');
  await expect(main(page)).toContainText("Nova's fault: No valid host was found.");
  await expect(main(page)).toContainText(/NUMA node \d has \d+ of the \d+ free dedicated CPUs/);
  await expect(main(page)).toContainText(/Owner\s*wendy/);

  await page.goto(`${HOME}/hosts`);
  await main(page).getByRole('searchbox').fill(failed.requestId);
  await expect(heading(page)).toHaveText('solver');

  await button(page, 'Make room').click();
  await expect(main(page)).toContainText(/\d+ moves? makes? room/);
  await pressAndConfirm(page, 'Run all');
  await expect(main(page).getByRole('blockquote')).toContainText(
    `There is now room for one ${flavor.name} in project web. Please delete the failed server solver`,
  );
  expect(await cloud.servers()).toHaveLength(before.vms.size + 1);

  await page.goto(`${HOME}/fit?flavor=${flavor.name}&project=telco`);
  await expect(main(page)).toContainText('held for a retry of solver');

  await user.nova('DELETE', `/servers/${failed.id}`);
  const retry = await bootAsUser(user, 'solver', flavor);
  expect(retry).toMatchObject({ status: 'ACTIVE', user_id: user.token.user.id });

  expect(await syncNow(page, CLUSTER)).toBeNull();
  expect((await stateOf(page, CLUSTER)).has.holds).toBe(false);
  await page.goto(`${HOME}/overview`);
  await page.getByRole('link', { name: /found no host in the last 24 hours/ }).click();
  await expect(page.getByRole('table', { name: 'NUMA fit' })).toContainText('solver deleted');

  const moved = [...(await stateOf(page, CLUSTER)).vms.values()].find(
    ({ id, placement }) => before.vms.has(id) && before.vm(id).placement.host !== placement.host,
  );
  await page.goto(`${HOME}/vms/${moved.id}`);
  await expect(page.getByRole('list', { name: "Nova's history" })).toContainText(
    `to ${moved.placement.host}, by admin`,
  );
});
