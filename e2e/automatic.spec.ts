import { range } from '@/lib/model/collections';
import { PRESETS } from '@/lib/scheduler/presets';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cluster, flavor, host, start } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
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
  signIn,
  test,
} from './fixtures';

test.beforeEach(({ page }) => signIn(page, 'Administrator'));

const QUICK = { simulation: { copyMiBPerSecond: 100_000 } };
const notice = (page) => page.getByRole('status').filter({ hasText: 'Automatic mode' });

function named(name, state) {
  const snapshot = state.toSnapshot();
  return new ClusterState({ ...snapshot, cluster: { ...snapshot.cluster, name } });
}

async function switchOn(page, name) {
  await page.goto(`/clusters/${name}/plans/settings`);
  await field(page, 'Run the recommendation without asking').check();
  await field(page, 'From (UTC)').fill('00:00');
  await field(page, 'Until (UTC)').fill('00:00');
  await button(page, 'Save').click();
  await expect(heading(page)).toHaveText('Plans');
}

/** The page asks again only every 30 seconds. */
function expectAfterReload(page, locator, text) {
  return expect(async () => {
    await page.reload();
    await expect(locator).toContainText(text, { timeout: 3000 });
  }).toPass({ timeout: 120_000 });
}

test('automatic mode evens out the load once, and then says why it waits', async ({ page }) => {
  const at = new Date(Date.now() - 60_000).toISOString();
  const state = cluster([host('a', { cpus: 16 }), host('b', { cpus: 16 })], {
    name: 'uneven',
    settings: QUICK,
    policy: PRESETS.find(({ id }) => id === 'ovirt-evenly-distributed').policy,
    usage: [
      { host: 'a', at, cpuPercent: 60, memoryUsedMiB: 12_288 },
      { host: 'b', at, cpuPercent: 10, memoryUsedMiB: 2048 },
    ],
  });
  for (const number of range(0, 14)) start(state, flavor(2), { on: number < 12 ? 'a' : 'b' });
  await importCluster(page, state);

  await page.goto('/clusters/uneven/plans/settings');
  await field(page, 'Least gain').clear();
  await button(page, 'Save').click();
  await expect(field(page, 'Least gain')).toBeFocused();
  await expect(heading(page)).toHaveText('Planning settings');

  await switchOn(page, 'uneven');
  await expectAfterReload(
    page,
    notice(page),
    /5 VMs have moved lately, and will stay put until .* UTC/,
  );
  await expect(main(page)).toContainText('No move worth making was found.');
  await expect(page.getByRole('row').filter({ hasText: 'automatic mode' })).toHaveText([
    /5 of 5 steps done/,
  ]);
  await expectAccessible(page);

  await page.goto('/clusters/uneven/hosts/a');
  await expect(main(page)).toContainText(/60% CPU.*About 35% CPU with the VMs that have left/);
});

test('a frozen plan and a VM that is left alone hold automatic mode back', async ({ page }) => {
  await importCluster(page, named('held', fragmented(4, QUICK)));
  await goTo(page, 'Plans');
  await expect(main(page)).toContainText('Defragment for p16.32: p16.32 has no slot left.');
  await button(page, 'Freeze and review').click();
  await expect(main(page)).toContainText('Frozen');
  const frozen = page.url();
  const first = page
    .getByRole('table', { name: /^Steps/ })
    .locator('tbody tr')
    .first();
  const vmName = await first.getByRole('link').first().textContent();
  await first.getByRole('button', { name: /alone/ }).click();
  await page.waitForURL((url) => url.href !== frozen);

  await switchOn(page, 'held');
  await expect(notice(page)).toContainText('is held for review');
  const held = page.getByRole('table', { name: 'Left alone' });
  await expect(held).toContainText(vmName);
  await expect(page.getByRole('heading', { name: /^Recommended/ })).toBeVisible();
  await expectAccessible(page);

  await link(notice(page), 'Open that plan').click();
  await pressAndConfirm(page, 'Discard');
  await expect(heading(page)).toHaveText('Plans');
  await expectAfterReload(page, main(page), 'Nothing is worth moving');
  await expect(page.getByRole('row').filter({ hasText: 'automatic mode' })).toHaveCount(1);
  await link(held, vmName).click();
  await expect(main(page)).toContainText('Headroom has not started or moved this VM.');

  await page.goto('/clusters/held/plans');
  await button(held, 'Release').click();
  await expect(held).toHaveCount(0);
  await goTo(page, 'Efficiency');
  await expect(main(page)).toContainText('None is recommended');
});

test('after a failure automatic mode rests, notifies, and can be resumed', async ({ page }) => {
  const simulation = { ...QUICK.simulation, failingHosts: ['h1', 'h2', 'h3', 'h4'] };
  await importCluster(page, named('failing', fragmented(4, { simulation })));
  await switchOn(page, 'failing');
  await expectAfterReload(page, notice(page), /rests until .* UTC\. Its run of .* failed\./);
  await expectAccessible(page);

  await page.goto('/notifications');
  await expectAfterReload(page, main(page), 'Automatic mode rests on failing');
  await main(page).getByRole('link', { name: 'Automatic mode rests on failing' }).click();
  const stopped = await link(notice(page), 'Open that plan').getAttribute('href');
  await button(page, 'Resume now').click();
  await expect(notice(page).locator(`a[href="${stopped}"]`)).toHaveCount(0);
});

test('a VM that may have asked for its zone leaves it only with consent', async ({ page }) => {
  const zone = (name, hosts) => ({ name, hosts, metadata: { availability_zone: name } });
  const state = cluster([host('a'), host('b')], {
    name: 'zoned',
    aggregates: [zone('az-a', ['a']), zone('az-b', ['b'])],
  });
  for (const id of ['one', 'other']) start(state, flavor(1), { id, on: 'a', presumedZone: 'az-a' });
  await importCluster(page, state);
  async function expectOutlook(id, text) {
    await page.goto(`/clusters/zoned/vms/${id}/migrate`);
    await expect(main(page)).toContainText(text);
  }

  await expectOutlook('one', 'To let it go, tick "May leave its zone"');
  await link(page, 'Back to the VM').click();
  await expect(main(page)).toContainText('so it stays there');
  await link(page, 'Edit').click();
  await field(page, 'May leave its zone').check();
  await button(page, 'Save').click();
  await expect(main(page)).toContainText('but it may leave');
  await expectOutlook('one', '1 host can take it');
  await expectOutlook('other', 'No other host can take it.');

  await page.goto('/clusters/zoned/plans/settings');
  await page.getByLabel('Every VM may leave its zone').check();
  await expectAccessible(page);
  await button(page, 'Save').click();
  await expect(heading(page)).toHaveText('Plans');
  await expectOutlook('other', '1 host can take it');
});

test("an eviction takes the stopped spot VM, and shows each victim's state", async ({ page }) => {
  const state = cluster([host('a', { gib: 8 })], {
    name: 'victims',
    flavors: [flavor(1, 4), flavor(1, 8)],
  });
  for (const id of ['busy', 'idle'])
    start(state, flavor(1, 4, {}, { name: 'spare', class: 'spot' }), { id });
  state.put({ ...state.vm('idle'), state: 'stopped' });
  await importCluster(page, state);
  async function victimsFor(name) {
    await page.goto(`/clusters/victims/fit?flavor=${name}`);
    await button(page, 'Evict and start…').click();
    return page.getByRole('status').filter({ hasText: 'This evicts' }).getByRole('listitem');
  }

  await expect(await victimsFor('s1.4')).toHaveText(['idle is stopped.']);
  await expect(await victimsFor('s1.8')).toHaveText([
    'idle is stopped.',
    'busy is running, and will be stopped.',
  ]);
});
