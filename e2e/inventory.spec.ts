import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import {
  button,
  chooseFiles,
  expect,
  expectAccessible,
  field,
  fillIn,
  goTo,
  heading,
  importCluster,
  link,
  main,
  signIn,
  test,
} from './fixtures';

test.beforeEach(({ page }) => signIn(page, 'Administrator'));

const alert = (page) => page.getByRole('dialog').getByRole('alert');

async function create(page, list, noun, values) {
  await goTo(page, list);
  await link(page, `New ${noun}`).first().click();
  await fillIn(page, values);
  await button(page, `Create ${noun}`).click();
}

test('a cluster is built by hand, with names that stay text, and deleted', async ({ page }) => {
  const name = 'lab 100% <b>/é';
  await create(page, 'Clusters', 'cluster', { Name: name });
  await expect(main(page)).toContainText('no hosts yet');

  await create(page, 'Hosts', 'host', {
    Name: 'h/1',
    'NUMA nodes': 1,
    'Cores per node': 14,
    'Threads per core': 1,
    cpu_dedicated_set: '3-2',
  });
  await expect(alert(page)).toContainText('cpu_dedicated_set: The range "3-2" runs backwards.');
  await expect(field(page, 'cpu_dedicated_set')).toHaveAttribute('aria-invalid', 'true');
  await expectAccessible(page);
  await fillIn(page, { cpu_dedicated_set: '0-11', cpu_shared_set: '12-13', 'CPU ratio': 8 });
  await field(page, 'cpu_priority_mix_enable').check();
  await button(page, 'Create host').click();
  await expect(heading(page)).toHaveText('h/1');
  await expect(main(page)).toContainText('0 of 16');

  await create(page, 'Projects', 'project', { Name: 'team' });
  await expect(link(page, 'team')).toBeVisible();
  await create(page, 'Aggregates', 'aggregate', {
    Name: 'all',
    Hosts: 'h/1',
    Metadata: 'cpu_allocation_ratio=4',
  });
  await expect(link(page, 'all')).toBeVisible();
  await create(page, 'Server groups', 'group', { Name: 'apart' });
  await expect(link(page, 'apart')).toBeVisible();
  await create(page, 'Flavors', 'flavor', {
    Name: 'low',
    vCPUs: 2,
    'Memory (MiB)': 1024,
    'Other extra specs': 'hw:cpu_priorty=low',
  });
  await expect(page.getByRole('dialog')).toContainText('The nearest is hw:cpu_priority.');
  await fillIn(page, { 'Other extra specs': 'hw:cpu_priority=low' });
  await button(page, 'Create flavor').click();

  await link(page, '4 more of low fit').click();
  await field(page, 'Priority').selectOption('high');
  await expect(main(page).getByRole('alert')).toContainText(
    'Priority high needs hw:cpu_policy=dedicated',
  );
  await field(page, 'Priority').selectOption('');
  await field(page, 'Name of the new VM').fill('a<b>&"');
  await button(page, 'Start').click();
  await expect(heading(page)).toHaveText('a<b>&"');
  await expect(main(page)).toContainText('ranges over 0-13');
  await expect(button(page, 'Stop')).toBeEnabled();
  expect(await (await page.request.get(`${page.url()}/domain.xml`)).text()).toContain(
    '/low_prio_machine',
  );

  await link(page, 'h/1').click();
  await expect(main(page)).toContainText('the cloud admits 16, policy allows 8');
  await link(page, 'a<b>&"').hover();
  await expect(page.locator('[data-lit]')).toHaveCount(14);
  await expect(page.locator('[data-borrowed]')).toHaveCount(12);
  await page.getByRole('button', { name: /^CPU 0:/ }).press('ArrowRight');
  await expect(page.getByRole('button', { name: /^CPU 1:/ })).toBeFocused();

  await goTo(page, 'Settings');
  await button(page, 'Delete cluster').click();
  await expect(page.getByRole('alertdialog')).toContainText(`Delete cluster ${name}?`);
  await button(page.getByRole('alertdialog'), 'Delete cluster').click();
  await expect(heading(page)).toHaveText('Clusters');
  await expect(link(page, name)).toBeHidden();
});

test('an edit that breaks a VM is refused, and so is a stale form', async ({ page, context }) => {
  const state = cluster([pinnedHost('a', { cpus: 48 })], { name: 'edits' });
  start(state, pinned(30), { id: 'database' });
  await importCluster(page, state);
  await page.goto('/clusters/edits/hosts/a');
  await expect(main(page)).toContainText(/30 of 48.*no shared pool/);
  await link(page, 'Edit').click();
  await fillIn(page, { cpu_dedicated_set: '8-47' });
  await button(page, 'Save').click();
  await expect(alert(page)).toContainText('would break 1 VM: database');

  const other = await context.newPage();
  await other.goto(page.url());
  await field(other, 'Status').selectOption('disabled');
  await button(other, 'Save').click();
  await expect(other.getByRole('dialog')).toBeHidden();

  await fillIn(page, { cpu_dedicated_set: '0-40' });
  await button(page, 'Save').click();
  await expect(alert(page)).toContainText('has changed since this page was opened');
});

test('the policy editor shows who would be in violation before it saves', async ({ page }) => {
  const state = cluster([host('a')], { name: 'policies' });
  for (const id of ['one', 'two']) start(state, flavor(1), { id });
  await importCluster(page, state);
  await goTo(page, 'Policy');
  await link(page, 'Fill first').click();
  await expect(field(page, 'Factor of Free memory')).toHaveValue('-1');
  await page.getByRole('checkbox', { name: 'VMs per host' }).check();
  await page.getByRole('spinbutton', { name: 'VMs per host' }).fill('1');
  await button(page, 'Check and save').click();
  await expect(main(page)).toContainText('would be violated by 2 VMs: one and two');
  await button(page, 'Save anyway').click();
  await expect(main(page)).toContainText('The policy is saved.');
  await expect(field(page, 'Factor of Free memory')).toHaveValue('-1');
});

test('dropped host files become many hosts, and a bad one names its line', async ({ page }) => {
  const lscpu = '# CPU,Core,Socket,Node\n0,0,0,0\n1,1,0,0\n';
  await page.goto('/import?cluster=dropped');
  await chooseFiles(page, {
    name: 'nova.conf',
    mimeType: 'text/plain',
    buffer: Buffer.from('[compute]\ncpu_dedicated_set=3-2\n'),
  });
  await expect(main(page).getByRole('alert')).toContainText('line 2');

  await button(page, 'Remove nova.conf').click();

  await field(page, 'Hosts').fill('cmp-[1-3]');
  await field(page, 'Memory per host (MiB)').fill('8192');
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], 'lscpu.txt'));
    return transfer;
  }, lscpu);
  await page.getByText('Drop files here').dispatchEvent('drop', { dataTransfer });
  await button(page, 'Import').click();
  await expect(main(page)).toContainText('3 hosts hold 0 VMs.');
});

test('lists search, sort and page, and Ctrl-K finds a host', async ({ page }) => {
  await page.goto('/clusters/demo/hosts');
  const names = page.getByRole('table').locator('tbody').getByRole('link');
  await expect(names).toHaveCount(50);
  await link(page, 'Next').click();
  await expect(names).toHaveCount(10);
  await field(page, 'Search hosts').fill('epyc');
  await expect(names).toHaveCount(4);
  await link(page, 'Host').click();
  await expect(page).toHaveURL(/sort=name/);
  await link(page, 'Host').click();
  await expect(names).toHaveText(['epyc-04', 'epyc-03', 'epyc-02', 'epyc-01']);

  await page.keyboard.press('Control+k');
  await page.keyboard.type('14cpu');
  await expect(page.getByRole('option', { name: 'colo-14cpu Host in demo' })).toBeVisible();
  await page.keyboard.press('Enter');
  await expect(heading(page)).toHaveText('colo-14cpu');
});

test('a search does not cancel a click that comes right after typing', async ({ page }) => {
  await page.clock.install();
  await page.goto('/clusters/demo/hosts');
  await expect(field(page, 'Search hosts')).toBeEnabled();
  const held = [];
  await page.route(/hosts\/colo-14cpu/, (route) => {
    held.push(route);
  });

  await page.clock.pauseAt(Date.now() + 60_000);
  await field(page, 'Search hosts').fill('colo');
  await link(page, 'colo-14cpu').click();
  await expect.poll(() => held.length).toBe(1);
  // The pause after typing ends while the host's page is still on its way.
  await page.clock.runFor(1000);
  await page.clock.resume();
  await held[0].continue();

  await expect(heading(page)).toHaveText('colo-14cpu');
});

test('the calculator works both ways, and keeps its inputs in the address', async ({ page }) => {
  await goTo(page, 'Calculators');
  await expect(main(page)).toContainText('give a global ratio of 2.');
  await field(page, 'Dedicated CPUs').fill('4');
  await field(page, 'Shared CPUs').fill('10');
  await expect(main(page)).toContainText('give a global ratio of 6.');

  await page.getByRole('combobox', { name: 'Find' }).selectOption('split');
  await field(page, 'Wanted global ratio').fill('6');
  await expect(page).toHaveURL(/global=6/);
  await page.reload();
  await expect(main(page)).toContainText(/cpu_dedicated_set = 0-3\s+cpu_shared_set = 4-13/);
  await field(page, 'Wanted global ratio').fill('9');
  await expect(main(page).getByRole('alert')).toContainText('from 1 to 8');
});
