import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { pressAndConfirm } from './connected';
import {
  button,
  expect,
  expectAccessible,
  goTo,
  importCluster,
  link,
  main,
  signIn,
  test,
} from './fixtures';

test.beforeEach(({ page }) => signIn(page, 'Administrator'));

const SMALL = flavor(1, 2);
const SLOW = { copyMiBPerSecond: 1 };

/** `web` runs on a, and b is empty. */
function twoHosts(name, simulation = {}) {
  const state = cluster([host('a'), host('b')], {
    name,
    flavors: [SMALL],
    settings: { simulation },
  });
  start(state, SMALL, { id: 'web', on: 'a' });
  return state;
}

async function planDrain(page, state) {
  await importCluster(page, state);
  await page.goto(`/clusters/${state.catalog.cluster.name}/hosts/a`);
  await link(page, 'Drain…').click();
  await button(page, 'Make plan').click();
  await expect(main(page)).toContainText('1 move empties a.');
}

test('a drain warns of a VM that came late, ends in part, and is planned again', async ({
  page,
}) => {
  const state = twoHosts('late');
  await planDrain(page, state);
  const planUrl = page.url();
  start(state, SMALL, { id: 'latecomer', on: 'a' });
  await importCluster(page, state);

  await page.goto(planUrl);
  await expect(main(page)).toContainText('the plan leaves latecomer behind.');
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText('a is not empty. latecomer is still there.');
  await expect(main(page)).toContainText('Done in part');
  await expectAccessible(page);

  await button(page, 'Plan again').click();
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText('The step is done. a is empty.');
});

test('after a failure the host is avoided until that is lifted', async ({ page }) => {
  await planDrain(page, twoHosts('refusing', { failingHosts: ['b'] }));
  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText('The cloud did not finish step 1, for web.');
  await button(page, 'Plan again').click();
  await expect(main(page)).toContainText('The plan sends nothing to b, where a step failed.');
  await expect(main(page)).not.toContainText('proven');
  await expect(main(page)).toContainText('a is still in maintenance.');
  await expectAccessible(page);

  await button(page, 'Plan without this limit').click();
  await expect(main(page)).toContainText('1 move empties a.');
  await button(page, 'Return a to service').click();
  await expect(main(page)).not.toContainText('still in maintenance');
});

test('a host returns to service only once its drain is cancelled', async ({ page }) => {
  await planDrain(page, twoHosts('draining', SLOW));
  await pressAndConfirm(page, 'Run all');
  await expect(page.getByRole('table', { name: 'Steps' })).toContainText('%');
  await page.goto('/clusters/draining/hosts/a');
  await expect(button(page, 'Return to service')).toBeDisabled();
  await expectAccessible(page);

  await pressAndConfirm(page, 'Cancel the drain');
  await expect(button(page, 'Cancel the drain')).toHaveCount(0);
  await button(page, 'Return to service').click();
  await expect(button(page, 'Return to service')).toHaveCount(0);

  await pressAndConfirm(page, 'Put into maintenance');
  await expect(button(page, 'Return to service')).toBeEnabled();
  await expect(button(page, 'Put into maintenance')).toHaveCount(0);
});

test('a migration that is cancelled ends its plan as cancelled, with the name', async ({
  page,
}) => {
  await planDrain(page, twoHosts('called-off', SLOW));
  await pressAndConfirm(page, 'Run all');
  const steps = page.getByRole('table', { name: 'Steps' });
  await expect(steps).toContainText('%');
  await button(steps, 'Cancel').click();
  await expect(main(page)).toContainText(/Cancelled by \S+@\S+: step 1\. a is not empty\./);
  await goTo(page, 'Plans');
  await expect(page.getByRole('row', { name: /Drain a/ })).toContainText('Cancelled');
});

test('consolidating shows the slots that it costs, and then what was measured', async ({
  page,
}) => {
  const hosts = ['a', 'b', 'c'].map((name) => pinnedHost(name, { cpus: 12 }));
  const state = cluster(hosts, { name: 'consolidated', flavors: [pinned(2)] });
  for (const { name } of hosts) start(state, pinned(2), { id: `on-${name}`, on: name });
  await importCluster(page, state);
  await page.goto('/clusters/consolidated/plans/new?goal=consolidate');
  await expect(page.getByLabel('Keep room for a host failure')).toBeChecked();
  await button(page, 'Make plan').click();
  await expect(main(page)).toContainText('It keeps room for a host failure');
  const slots = page.getByRole('list', { name: 'Slots by flavor' });
  await expect(slots).toContainText(/p2\.1 15 → 9$/);
  const promised = await slots.textContent();

  await pressAndConfirm(page, 'Run all');
  await expect(main(page)).toContainText(/powered off\. That saves \d+ W\./);
  await expect(main(page)).toContainText(
    'Measured after the run, with whatever else changed meanwhile.',
  );
  await expect(slots).toHaveText(promised);
  await expectAccessible(page);
});

test("a VM's page shows that it waits to start, and cancels that", async ({ page }) => {
  const state = twoHosts('waits');
  state.put({ ...state.vm('web'), id: 'spare', name: 'spare', state: 'stopped', placement: null });
  await importCluster(page, state);
  await page.goto('/clusters/waits/vms/spare');
  await button(page, 'Optimize start').click();
  await expect(button(page, 'Run all')).toBeVisible();

  await page.goto('/clusters/waits/vms/spare');
  await expect(main(page)).toContainText('spare is waiting to start');
  await button(main(page), 'Cancel').click();
  await expect(main(page)).not.toContainText('waiting to start');
  await goTo(page, 'Plans');
  await expect(main(page)).toContainText('No plan has been made yet.');
});
