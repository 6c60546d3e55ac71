import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { pressAndConfirm } from './connected';
import {
  button,
  expect,
  expectAccessible,
  field,
  goTo,
  heading,
  importCluster,
  link,
  main,
  NONSENSE,
  signIn,
  test,
} from './fixtures';

test.beforeEach(({ page }) => signIn(page, 'Administrator'));

async function look(page, name) {
  await expect(main(page)).not.toContainText(NONSENSE);
  await expectAccessible(page);
  await page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
}

test('the demo has a maintenance run that is ready to review', async ({ page }) => {
  await page.goto('/clusters/demo');
  await goTo(page, 'Maintenance');
  await link(page, 'Kernel update').click();
  await expect(main(page)).toContainText(/\d+ waves take \d+ hosts out of service/);
  await expect(page.getByRole('group', { name: 'Fleet map' })).toContainText('Wave 2');
  await expect(page.getByRole('table', { name: 'Timeline' })).toContainText(/\d\d:\d\d/);
  await look(page, 'review');
  await page.setViewportSize({ width: 390, height: 800 });
  await look(page, 'review-narrow');
});

test('hosts are patched by hand, with a VM that is stopped for its turn', async ({ page }) => {
  const state = cluster(
    ['p1', 'p2', 'p3'].map((name) => host(name)),
    { name: 'patching' },
  );
  start(state, flavor(1, 4), { id: 'licence', on: 'p1', movable: false });
  start(state, flavor(1, 4), { id: 'web', on: 'p2' });
  await importCluster(page, state);
  await goTo(page, 'Maintenance');
  await link(page, 'New run').click();
  await field(page, 'Reason').fill('<b>Firmware</b>');
  await button(page, 'Plan the waves').click();
  await expect(main(page)).toContainText('Choose the hosts by name, aggregate, zone or trait.');
  await field(page, 'Names').fill('p[1-2]');
  await field(page, 'Hosts out at once').fill('2');
  await field(page, 'Keep room for a host failure').uncheck();
  await look(page, 'form');
  await button(page, 'Plan the waves').click();

  await expect(heading(page)).toHaveText('<b>Firmware</b>');
  const blocker = page.getByRole('group', { name: 'licence' });
  await expect(blocker).toContainText('It is marked as not to be moved.');
  await look(page, 'blocked');
  await button(page, 'Skip p1').click();
  await expect(main(page)).toContainText(/1 wave takes 1 host out of service.*skipped it/);
  await look(page, 'skipped');
  await button(page, 'Include again').click();
  await button(blocker, "Stop it for the host's turn").click();
  await expect(main(page)).toContainText('1 wave takes 2 hosts out of service, with 1 move.');
  await pressAndConfirm(page, 'Start');

  const row = (name) =>
    page.getByRole('table', { name: 'Hosts of the run' }).getByRole('row', { name });
  await expect(row('p1')).toContainText(/Handed over.*Stopped for its turn: licence/, {
    timeout: 60_000,
  });
  await look(page, 'handed-over');
  await pressAndConfirm(page, 'Mark as done', row('p1'));
  await pressAndConfirm(page, 'Skip', row('p2'));
  await expect(main(page)).toContainText('Done in part', { timeout: 60_000 });
  await expect(main(page)).toContainText('1 of 2 hosts is done. p2 was skipped.');
  await look(page, 'ended');

  await page.goto('/clusters/patching/vms/licence');
  await look(page, 'stopped-by-a-run');
  await link(page, 'in a maintenance run').last().click();
  await expect(heading(page)).toHaveText('<b>Firmware</b>');
});

test("a VM that does not start after its host's turn is tried once more", async ({ page }) => {
  const settings = { platform: 'ovirt', simulation: { failingHosts: ['r1'] } };
  const state = cluster([host('r1'), host('r2')], { name: 'restarting', settings });
  start(state, flavor(1, 4), { id: 'licence', on: 'r1', movable: false });
  await importCluster(page, state);
  await goTo(page, 'Maintenance');
  await link(page, 'New run').click();
  await field(page, 'Reason').fill('Firmware');
  await field(page, 'Names').fill('r1');
  await field(page, 'Keep room for a host failure').uncheck();
  await button(page, 'Plan the waves').click();
  await button(page, "Stop it for the host's turn").click();
  await expect(main(page)).toContainText('1 wave takes 1 host out of service');
  await pressAndConfirm(page, 'Start');
  await expect(main(page)).toContainText('Handed over', { timeout: 60_000 });
  await pressAndConfirm(page, 'Mark as done');

  await expect(main(page)).toContainText('Resume tries once more.', { timeout: 60_000 });
  await expect(main(page)).toContainText('It is back, but not all of its VMs have started.');
  await look(page, 'not-started');
  await button(page, 'Resume').click();
  await expect(main(page)).toContainText('Done in part', { timeout: 60_000 });
  await expect(main(page)).toContainText('licence could not be started again.');
});

test('a dead host is evacuated once someone confirms that it is off', async ({ page }) => {
  const state = cluster(
    ['d1', 'd2'].map((name) => host(name)),
    { name: 'dead' },
  );
  state.put({
    ...start(state, flavor(2, 8), { id: 'db', on: 'd1', highlyAvailable: true }),
    bootsFromVolume: true,
  });
  start(state, flavor(1, 4, {}, { diskGiB: 40 }), { id: 'cache', on: 'd1' });
  state.catalog.hosts[0].status = 'down';
  await importCluster(page, state);
  await page.goto('/clusters/dead/hosts/d1');
  await expect(page.getByRole('table', { name: 'VMs that are down' })).toContainText(
    /db.*highly available.*cache/,
  );
  await look(page, 'dead-host');
  await button(page, 'Evacuate…').click();

  await expect(main(page)).toContainText('1 VM gets a new host. 1 VM stays down.', {
    timeout: 60_000,
  });
  await expect(main(page)).toContainText('cache on d1: It may have a local disk');
  await expect(button(page, 'Run all')).toBeDisabled();
  await look(page, 'evacuation');
  await pressAndConfirm(page, 'Confirm that it is off');
  await expect(main(page)).toContainText('admin@demo.example confirmed');
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText('db is no longer on d1. cache is still on d1.', {
    timeout: 60_000,
  });
  await look(page, 'evacuated');
});

test('a VM is resized, and holds both sizes until that is confirmed', async ({ page }) => {
  const state = cluster(
    ['r1', 'r2'].map((name) => pinnedHost(name)),
    { name: 'resizing', flavors: [4, 6, 12].map((n) => pinned(n)) },
  );
  start(state, pinned(4), { id: 'solver', on: 'r1' });
  await importCluster(page, state);
  await page.goto('/clusters/resizing/vms/solver');
  await link(page, 'Resize…').click();
  await field(page, 'New flavor').selectOption('p12.1');
  await expect(main(page)).toContainText('p12.1 fits on none of the 2 hosts.');
  await field(page, 'New flavor').selectOption('p6.1');
  await expect(main(page)).toContainText('p6.1 fits on r2.');
  await look(page, 'resize');
  await pressAndConfirm(page, 'Resize');

  await expect(main(page)).toContainText('it also holds its former room, as p4.1, on r1', {
    timeout: 60_000,
  });
  await look(page, 'awaiting');
  await page.goto('/clusters/resizing/hosts/r1');
  await expect(page.getByRole('row', { name: 'solver' })).toContainText(/former copy.*p4\.1/);
  await look(page, 'former-host');
  await page.goBack();
  await pressAndConfirm(page, 'Confirm');
  await expect(button(page, 'Revert')).toBeHidden({ timeout: 60_000 });
});

test('a run can take the whole cluster', async ({ page }) => {
  await importCluster(
    page,
    cluster(
      ['w1', 'w2', 'w3'].map((name) => host(name)),
      { name: 'everything' },
    ),
  );
  await goTo(page, 'Maintenance');
  await link(page, 'New run').click();
  await field(page, 'Reason').fill('Kernel');
  await field(page, 'The whole cluster').check();
  await button(page, 'Plan the waves').click();
  await expect(main(page)).toContainText('3 waves take 3 hosts out of service');
});
