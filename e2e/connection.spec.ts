import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PLAIN_USER, startOvirtEngine } from '@/test/ovirt-engine';
import { pressAndConfirm, recordResponses, syncNow } from './connected';
import {
  button,
  expect,
  expectAccessible,
  field,
  fillIn,
  goTo,
  heading,
  link,
  main,
  signIn,
  test,
} from './fixtures';

const HOME = '/clusters/engine';

test('connect an engine, sync, act once allowed, lose the key, and disconnect', async ({
  page,
  server,
}) => {
  const { engine, access, url, close } = await startOvirtEngine();
  const responses = await recordResponses(page);
  const hostOfCache = () => engine.vms.find(({ name }) => name === 'cache-1').host.id;
  const press = async (name, words) => {
    await button(page, name).click();
    await expect(main(page)).toContainText(words);
  };
  await signIn(page, 'Administrator');

  await test.step('testing the connection says what is wrong', async () => {
    await goTo(page, 'Connect a cloud');
    await press('Test connection', 'Paste clouds.yaml or an openrc.');
    await expectAccessible(page);
    await field(page, 'Name').fill('engine');
    await field(page, 'Kind of cloud').selectOption('oVirt');
    await field(page, 'Address').fill(`${url}/elsewhere`);
    await field(page, 'User').fill(PLAIN_USER);
    await field(page, 'Password').fill('not the password');
    await press('Test connection', 'The address does not work.');
    await field(page, 'Address').fill(url);
    await press('Test connection', 'The login was refused.');
    await field(page, 'Password').fill(access.password);
    await press('Test connection', 'The login lacks rights.');
    await field(page, 'User').fill(access.username);
    await press('Test connection', 'The connection works');
    await field(page, "The engine's cluster").selectOption('main');
    await expectAccessible(page);
  });

  await test.step('the first sync arrives, and the cluster is read-only', async () => {
    await press('Connect', '3 hosts, 5 VMs');
    await expect(main(page)).toContainText('Synced just now');
    await expect(main(page)).not.toContainText('Simulated');
    await expectAccessible(page);
    await goTo(page, 'VMs');
    await link(page, 'cache-1').click();
    await expect(button(page, 'Stop')).toHaveAccessibleDescription(/is read-only/);
    await link(page, 'Migrate…').click();
    await expect(button(page, 'Migrate here').first()).toHaveAccessibleDescription(/is read-only/);
  });

  await test.step('once actions are allowed, a migration reaches the engine', async () => {
    await goTo(page, 'Connection');
    await pressAndConfirm(page, 'Allow actions');
    await expect(main(page)).toContainText('reads and may change');
    await page.goto(`${HOME}/vms/vm-cache-1/migrate`);
    await button(page.getByRole('row', { name: /^ovh-3/ }), 'Migrate here').click();
    await expect(main(page)).toContainText('to ovh-3 Done');
    expect(hostOfCache()).toBe('host-ovh-3');
  });

  await test.step('what the engine owns is not edited here', async () => {
    await page.goto(`${HOME}/hosts/ovh-1?edit`);
    await fillIn(page, { 'RAM ratio': 2 });
    await button(page, 'Save').click();
    await expect(page.getByRole('dialog')).toContainText(
      'Nothing was saved. Make the change there',
    );
    await fillIn(page, { 'RAM ratio': 1, 'Idle power (W)': 90 });
    await button(page, 'Save').click();
    await expect(page.getByRole('dialog')).toBeHidden();
  });

  await test.step('an empty reply wipes nothing', async () => {
    const vms = engine.vms.splice(0);
    await goTo(page, 'VMs');
    expect(await syncNow(page, 'engine')).toContain('was not believed');
    await expect(main(page)).toContainText('this is the last good picture');
    await expect(link(page, 'cache-1')).toBeVisible();
    await expectAccessible(page);

    engine.vms.push(...vms.filter(({ name }) => name !== 'spare-1'));
    expect(await syncNow(page, 'engine')).toBeNull();
    await expect(link(page, 'spare-1')).toBeHidden();
    await expect(main(page)).not.toContainText('last good picture');
  });

  const key = readFileSync(join(server.dataDir, 'secret.key'), 'utf8').trim();
  await test.step('without the key, the credentials are asked for again', async () => {
    rmSync(join(server.dataDir, 'secret.key'));
    await goTo(page, 'Connection');
    await expect(main(page)).toContainText('The stored credentials cannot be read');
    await field(page, 'Password').fill(access.password);
    await press('Save', 'The connection is saved.');
    await expect(field(page, 'Password')).toHaveValue('');
    expect(await syncNow(page, 'engine')).toBeNull();
  });

  await test.step('no secret is in any response, export or log', async () => {
    await goTo(page, 'Activity');
    await expect(heading(page)).toHaveText('Activity');
    await page.goto('/activity?tab=audit');
    await expect(main(page)).toContainText('Connected engine to oVirt');
    const snapshot = await (await page.request.get(`${HOME}/snapshot`)).text();
    const everything = [...responses, snapshot, server.output].join('\n');
    expect(everything).toContain(access.username);
    // Pages and JSON escape the password's "&", each in its own way.
    for (const secret of [...access.password.split('&'), key, ...engine.logins.keys()])
      expect(everything.includes(secret), secret).toBe(false);
  });

  await test.step('a disconnected cluster is simulated', async () => {
    await page.goto(`${HOME}/connection`);
    await pressAndConfirm(page, 'Disconnect');
    await expect(main(page)).toContainText('This cluster is simulated.');
    await expect(main(page).getByText('Simulated', { exact: true })).toBeVisible();
  });
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await close();
});
