import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cluster, flavor, host, start } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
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

/** A migration takes `seconds`. */
function cloud(name, hostCount, seconds) {
  const snapshot = fragmented(hostCount, {
    simulation: { copyMiBPerSecond: 8192 / seconds },
  }).toSnapshot();
  return new ClusterState({ ...snapshot, cluster: { ...snapshot.cluster, name } });
}

const stepsOf = (page) =>
  page
    .getByRole('table', { name: /^Steps/ })
    .first()
    .locator('tbody tr');

async function confirm(page, action) {
  await button(page, action).first().click();
  await button(page.getByRole('alertdialog'), action).click();
}

async function defragment(page, moves) {
  await goTo(page, 'Plans');
  await link(page, 'New plan').click();
  await field(page, 'Most moves').fill(String(moves));
  await expectAccessible(page);
  await button(page, 'Make plan').click();
  await expect(stepsOf(page).first()).toBeVisible();
}

test('review a plan, stop it short, leave a VM alone, and run it', async ({ page }) => {
  await importCluster(page, cloud('review', 6, 0.5));
  await defragment(page, 8);
  await expect(main(page)).toContainText('8 moves make room for 4 more p16.32.');
  await expect(page.getByRole('table', { name: 'Score' })).toContainText(
    /Before the plan.*After it.*Use.*Fragmentation.*Unevenness/,
  );
  await expect(page.getByRole('list', { name: 'Slots by flavor' })).toContainText('p16.32 0 → 4');
  await expect(page.getByRole('slider', { name: 'Steps played' })).toBeVisible();
  await expectAccessible(page);

  await page.getByRole('slider', { name: 'How far to go' }).press('ArrowLeft');
  await button(page, 'Stop there').click();
  await expect(main(page)).toContainText('6 moves make room for 3 more p16.32.');

  const spared = await stepsOf(page).first().getByRole('link').first().textContent();
  await button(stepsOf(page).first(), 'Leave this VM alone').click();
  await expect(main(page)).toContainText(`It leaves ${spared} alone.`);
  await expect(link(stepsOf(page), spared)).toHaveCount(0);

  await confirm(page, 'Run all');
  await expect(main(page)).toContainText('All 6 steps are done.', { timeout: 60_000 });
  await expect(main(page)).toContainText(/Steps done\s*6 of 6\s*In \d+/);

  await stepsOf(page).first().getByRole('link').first().click();
  await link(page, 'in a plan').click();
  await expect(main(page)).toContainText('All 6 steps are done.');

  await page.goto('/activity?tab=migrations&q=review');
  await expect(page.getByRole('table').locator('tbody tr')).toHaveCount(6);
  await expectAccessible(page);
});

test('freeze the recommendation, and see the step that is no longer possible', async ({ page }) => {
  await importCluster(page, cloud('frozen', 3, 0.5));
  await goTo(page, 'Plans');
  await expect(
    page.getByRole('heading', { name: 'Recommended: Defragment for p16.32' }),
  ).toBeVisible();
  await expectAccessible(page);
  await page.clock.install();
  await page.reload();
  await button(page, 'Freeze and review').click();
  await expect(main(page)).toContainText('Frozen');

  const second = stepsOf(page).nth(1);
  const other = await page.context().newPage();
  await other.goto(await second.getByRole('link').first().getAttribute('href'));
  await confirm(other, 'Delete');
  await expect(heading(other)).toHaveText('VMs');
  await expect(other.getByRole('button', { name: /^Tasks( \d+ failed)?$/ })).toBeVisible();

  await expect(async () => {
    await page.clock.fastForward(30_000);
    await expect(second).toContainText('No longer possible', { timeout: 2000 });
  }).toPass();
  await expect(main(page)).toContainText('Step 2 is no longer possible. Its VM has been deleted.');
  await expect(button(page, 'Run all')).toBeDisabled();
  await expect(main(page)).toContainText('Out of date');
  await expect(stepsOf(page).filter({ hasText: 'Ready' })).toHaveCount(0);
  await button(page, 'Plan again').click();
  await expect(button(page, 'Run all')).toBeEnabled();
});

test('Optimize start waits on the Plans page until it is cancelled', async ({ page }) => {
  await importCluster(page, cloud('waiting', 3, 0.5));
  await page.goto('/clusters/waiting/vms/big');
  await button(page, 'Optimize start').click();
  await expect(main(page)).toContainText('2 moves make room.');

  await goTo(page, 'Plans');
  const waiting = page.getByRole('table', { name: 'Waiting to start' });
  await expect(waiting).toContainText(/big.*Planned/);
  await button(waiting, 'Cancel').click();
  await expect(waiting).toHaveCount(0);
  await expect(page.getByRole('heading', { name: /^Recommended: Make room/ })).toHaveCount(0);
  await expect(page.getByRole('row', { name: /Make room/ })).toHaveCount(0);
});

test('pause, resume and cancel a running plan', async ({ page }) => {
  await importCluster(page, cloud('halted', 3, 600));
  await defragment(page, 2);
  await confirm(page, 'Run all');
  await expect(stepsOf(page).first()).toContainText('%');
  await button(page, 'Pause').click();
  await expect(main(page)).toContainText('Paused');
  await button(page, 'Resume').click();
  await expect(button(page, 'Pause')).toBeVisible();

  await confirm(page, 'Cancel plan');
  await expect(stepsOf(page).first()).toContainText('Cancelled');
  await expect(stepsOf(page).last()).toContainText('Not sent');
  await expectAccessible(page);
});

test('a running plan survives kill -9, and sends no migration twice', async ({ page, server }) => {
  await importCluster(page, cloud('crashed', 6, 2));
  await defragment(page, 6);
  await confirm(page, 'Run all');
  await expect(stepsOf(page).filter({ hasText: 'Done' }).first()).toBeVisible();
  await server.stop('SIGKILL');
  await server.start();
  await page.reload();

  // A kill between "sending" and the call loses that command, which is then reported as failed.
  const ended = page.getByText(/All 6 steps are done\.|The cloud did not finish/).first();
  await expect(ended).toBeVisible({ timeout: 120_000 });
  if (!(await ended.textContent()).includes('All 6')) await confirm(page, 'Try again');
  await expect(main(page)).toContainText('All 6 steps are done.', { timeout: 60_000 });
  await page.goto('/activity?tab=migrations&q=crashed');
  await expect(page.getByRole('table').locator('tbody tr').filter({ hasText: 'Done' })).toHaveCount(
    6,
  );
});

async function planDrainWithStoppedVm(page, name) {
  const state = cluster([host('a'), host('b')], { name });
  start(state, flavor(1, 2), { id: 'awake', on: 'a' });
  state.put({ ...start(state, flavor(1, 2), { id: 'asleep', on: 'a' }), state: 'stopped' });
  await importCluster(page, state);
  await page.goto(`/clusters/${name}/hosts/a`);
  await link(page, 'Drain…').click();
  await button(page, 'Make plan').click();
  await expect(main(page)).toContainText(/1 VM cannot leave:.*asleep on a: It is stopped/);
}

test('a drain that leaves a VM behind is done only in part', async ({ page }) => {
  await planDrainWithStoppedVm(page, 'half-drained');
  await confirm(page, 'Run all');
  await expect(main(page)).toContainText('The step is done. a is not empty.');
  await goTo(page, 'Plans');
  await expect(page.getByRole('row', { name: /Drain/ })).toContainText('Done in part');
});

test('drain a host with a stopped VM, and return it to service', async ({ page }) => {
  await planDrainWithStoppedVm(page, 'drained');
  await button(page, 'Allow cold migration').click();
  await expect(main(page)).toContainText('2 moves empty a.');
  await confirm(page, 'Run all');
  await expect(main(page)).toContainText('Both steps are done. a is empty.');
  await button(page, 'Return a to service').click();
  await expect(button(page, 'Return a to service')).toHaveCount(0);
});
