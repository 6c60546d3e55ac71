import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeSnapshot } from '@/lib/formats/snapshot-file';
import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import {
  button,
  expect,
  expectAccessible,
  field,
  heading,
  link,
  main,
  NONSENSE,
  signIn,
  test,
} from './fixtures';

const TABS = ['Ratio', 'Core split', 'Contention', 'Swap and reserve', 'IPv4'];

const tab = (page, name) => link(page.getByRole('navigation', { name: 'Calculator' }), name);
const row = (page, table, name) =>
  page.getByRole('table', { name: table, exact: true }).getByRole('row').filter({ hasText: name });

function save(server, state) {
  const path = join(server.dataDir, `${state.catalog.cluster.name}.json`);
  writeFileSync(path, writeSnapshot(state.toSnapshot()));
  return path;
}

async function expectChart(page) {
  const figure = page.getByRole('figure').first();
  await expect(figure.locator('path.recharts-line-curve').first()).toHaveAttribute('d', /L/);
  await expect(figure.getByRole('list', { name: 'Legend' })).toBeVisible();
  const fold = figure.getByText('The chart as a table');
  await fold.click();
  await expect(figure.locator('tbody tr').nth(1)).toBeVisible();
  await expect(main(page)).not.toContainText(NONSENSE);
  await fold.click();
}

async function openTab(page, name) {
  await tab(page, name).click();
  await expect(tab(page, name)).toHaveAttribute('aria-current', 'true');
}

test('the Overview is home, and leads to the findings', async ({ page }) => {
  await signIn(page, 'Administrator');
  await expect(heading(page)).toHaveText('Overview');
  await page.getByLabel('Current cluster').selectOption('demo');
  await expect(main(page)).toContainText('The tightest resource is');
  await expect(row(page, 'Slots by flavor', 'c2.24')).toContainText(/^c2\.240/);
  await expect(page.getByRole('list', { name: 'Needs someone now' })).toContainText(
    'No host has room for c2.24',
  );
  await expectAccessible(page);
  await link(page, 'What fragmentation costs').click();
  await expect(main(page)).toContainText('Score over time');
  await expectAccessible(page);
  await page.goBack();

  await page.getByRole('link', { name: /serious finding/ }).click();
  const shares = page.getByRole('region', { name: 'CPU shares are invalid on cgroup v2' });
  await expect(shares).toContainText(/m2\.huge.*12,288 shares.*Fix: Divide/);
  const drift = page.getByRole('region', { name: 'Policy differs' });
  await link(drift, 'Show all 16').click();
  await expect(drift.getByRole('listitem')).toHaveCount(16);
  await expectAccessible(page);
});

test('each calculator answers a reviewer as they type, and shows no host', async ({ page }) => {
  await signIn(page, 'Reviewer');
  await page.goto('/calculator?cluster=demo&host=cmp-01');
  await expect(field(page, 'Start from')).toHaveCount(0);
  await expect(main(page)).not.toContainText('cmp-01');
  const check = async (text) => {
    await expect(main(page)).toContainText(text);
    await expectChart(page);
    await expectAccessible(page);
  };
  await field(page, 'Allocation ratio').fill('1');
  await check('give a global ratio of 1.');

  await openTab(page, 'Core split');
  await check(/cpu_shared_set = 12-13,26-27,40-41,54-55/);
  await field(page, 'Wanted global ratio').fill('9');
  await expect(main(page).getByRole('alert')).toContainText('from 1 to 8');

  await openTab(page, 'Contention');
  await page.getByRole('slider').fill('0');
  await check('a low-priority vCPU gets 87.5% of a CPU');
  await page.getByRole('slider').fill('100');
  await expect(page).toHaveURL(/busy=100/);
  await page.reload();
  await expect(main(page)).toContainText('a low-priority vCPU gets 12.5% of a CPU');
  await button(page, 'Add a row').click();
  await expect(main(page)).toContainText('100% of a CPU, and a low-priority vCPU gets 0%');

  await openTab(page, 'Swap and reserve');
  await field(page, 'Swap (GiB)').fill('100');
  await check('needs 152 GiB of swap. The host is 52 GiB short.');
  await field(page, 'RAM ratio').fill('1');
  await expect(main(page)).toContainText('need no swap');
  await expectChart(page);

  await openTab(page, 'IPv4');
  await field(page, 'vCPUs to fill').fill('10');
  await check('At 2.5 vCPUs a VM, 10 vCPUs need 4 addresses');
});

test("the operators' capacity cases hold on the pages", async ({ page, server }) => {
  const aggregates = [
    { name: 'class', hosts: ['drifts'], metadata: { cpu_allocation_ratio: '2' } },
  ];
  const mixed = cluster(
    [
      host('reserves', { cpus: 64, reservedCpus: 8 }),
      pinnedHost('pinned', { cpus: 48 }),
      host('drifts', { cpus: 16 }),
    ],
    { name: 'mixed', aggregates },
  );
  start(mixed, pinned(30), { on: 'pinned' });
  const sixes = ['a', 'b', 'c'].map((name) => pinnedHost(name, { cpus: 6 }));
  const off = pinnedHost('off', { status: 'disabled' });
  const scattered = cluster([...sixes, off], { name: 'scattered', flavors: [pinned(4)] });
  for (const state of [mixed, scattered, cluster([], { name: 'empty', flavors: [flavor(1)] })])
    await server.command('import', save(server, state));
  await signIn(page, 'Administrator');

  await page.goto('/clusters/mixed/efficiency?ratios=hosts');
  await expect(row(page, 'hosts', 'reserves')).toContainText('0 of 224');
  await expect(row(page, 'hosts', 'pinned')).toContainText(/30 of 48.*no shared pool/);
  await expect(main(page)).not.toContainText(NONSENSE);
  await page.goto('/clusters/mixed/findings');
  await expect(main(page)).toContainText('the cloud admits 64, policy allows 32');
  await page.goto('/calculator?tab=split&cluster=mixed&host=reserves');
  await expect(main(page)).toContainText('224 vCPUs');
  for (const name of TABS) {
    await page.goto('/calculator?cluster=mixed&host=pinned');
    await openTab(page, name);
    await expectChart(page);
  }

  await page.goto('/clusters/scattered/overview');
  await expect(row(page, 'Slots by flavor', 'p4.1').getByRole('cell')).toContainText([
    'p4.1',
    /^3$/,
    'Dedicated CPUs on 3 hosts',
  ]);
  await page.goto('/clusters/scattered/efficiency');
  await expect(row(page, 'Room lost by flavor', 'p4.1')).toContainText('6 dedicated CPUs');

  for (const path of ['overview', 'findings', 'efficiency']) {
    await page.goto(`/clusters/empty/${path}`);
    await expect(main(page)).toContainText('This cluster has no hosts yet');
  }
  await page.goto('/calculator?cluster=empty');
  for (const name of TABS) {
    await openTab(page, name);
    await expectChart(page);
  }
});

test('a split names the VMs it would break, and a harmless one is applied', async ({
  page,
  server,
}) => {
  const state = cluster([pinnedHost('a', { cpus: 14 })], { name: 'split' });
  start(state, pinned(8), { id: 'db-1' });
  await server.command('import', save(server, state));
  await signIn(page, 'Administrator');
  await page.goto('/calculator?tab=split');
  await page.getByRole('combobox', { name: 'Start from' }).selectOption('split');
  await expect(main(page)).toContainText('Starting from a');

  await field(page, 'Extreme ratio').fill('8');
  await field(page, 'Wanted global ratio').fill('6');
  await expect(main(page)).toContainText(/would break 1 VM.*db-1: Pinned to CPUs 4-7/);
  await expect(button(page, 'Apply')).toHaveAttribute('aria-disabled', 'true');
  await expectAccessible(page);

  await field(page, 'Wanted global ratio').fill('2');
  await button(page, 'Apply').click();
  await button(page.getByRole('alertdialog'), 'Apply').click();
  await expect(heading(page)).toHaveText('a');
  await expect(main(page)).toContainText(/cpu_dedicated_set = 0-11\s+cpu_shared_set = 12-13/);
});

test('the command line counts slots, and fails on a serious finding', async ({ server }) => {
  const hosts = [host('a'), host('b')];
  const sound = save(server, cluster(hosts, { name: 'sound', flavors: [flavor(4)] }));
  expect(JSON.parse(await server.command('capacity', sound, '--json')).flavors).toMatchObject([
    { name: 's4.1', slots: 16 },
  ]);
  expect(await server.command('check', sound)).toBe('Nothing was found.\n');

  const flavors = [flavor(4, 1, { 'quota:cpu_shares': '16384' })];
  const faulty = save(server, cluster(hosts, { name: 'faulty', flavors }));
  await expect(server.command('check', faulty)).rejects.toMatchObject({
    code: 2,
    stdout: expect.stringContaining('[shares-cgroup-v2]'),
  });
});
