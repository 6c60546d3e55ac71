import { readFileSync } from 'node:fs';
import { cluster, flavor, host, start, vm } from '@/test/builders';
import {
  button,
  expect,
  expectAccessible,
  importCluster,
  link,
  main,
  signIn,
  test,
} from './fixtures';

const SMALL = flavor(2, 2, {}, { name: 'small', cloudId: 'f1' });
const OLD = flavor(1, 1, {}, { name: 'old', retired: true });
const GPU = flavor(2, 2, { 'pci_passthrough:alias': 'gpu:1' }, { name: 'gpu' });

const row = (page, name) => main(page).getByRole('row').filter({ hasText: name }).first();

function cloud(name, status = 'enabled') {
  const parts = {
    name,
    flavors: [SMALL, OLD, GPU],
    projects: [{ name: 'default' }, { name: 'past', endsOn: '2020-01-01' }],
    settings: { unmodelledFilters: ['PciPassthroughFilter'] },
  };
  const state = cluster([host('h1'), host('h2')], parts);
  const vms = [
    start(state, SMALL, { id: 'lost', on: 'h1' }),
    start(state, SMALL, { id: 'fine', on: 'h2' }),
    { ...start(state, SMALL, { id: 'frozen', on: 'h2' }), cloudState: 'paused' },
    { ...vm('broken', SMALL), cloudState: 'in error' },
    vm('late', SMALL, { project: 'past' }),
  ];
  return cluster([host('h1', { status }), host('h2')], { ...parts, vms });
}

test('a VM has one state everywhere, and a host that is down comes first', async ({ page }) => {
  await signIn(page, 'Administrator');
  await importCluster(page, cloud('outage'));
  await importCluster(page, cloud('outage', 'down'));

  // A job raises the alert, a moment after the import.
  await expect(async () => {
    await page.goto('/notifications');
    await main(page).getByText('outage: h1 is down, with 1 VM on it').waitFor({ timeout: 1000 });
  }).toPass();
  await page.goto('/clusters/outage/overview');
  await expect(main(page)).toContainText(/Overview\s*h1 is down, with 1 VM on it\./);
  await expectAccessible(page);
  await expect(link(page, 'h1 is down, with 1 VM on it')).toBeVisible();
  await link(page, 'List the VMs on hosts that are down').click();
  await expect(main(page).locator('tbody tr')).toContainText(['lost']);

  const states = { lost: 'host down', fine: 'running', frozen: 'paused', broken: 'in error' };
  for (const path of ['/clusters/outage/vms', '/projects/outage/default']) {
    await page.goto(path);
    await expect(main(page)).toContainText(
      '1 is on a host that is down, 1 is in error and 1 is paused.',
    );
    for (const [name, state] of Object.entries(states))
      await expect(row(page, name)).toContainText(state);
  }
  await page.goto('/clusters/outage/hosts/h1');
  await expect(row(page, 'lost')).toContainText('host down');
  await link(page.getByRole('table', { name: 'VMs on this host' }), 'lost').click();
  await expect(main(page)).toContainText('On h1, which is down. It was last reported as running.');
  await expect(button(page, 'Stop')).toBeDisabled();
  await expect(page.getByRole('heading', { name: 'Tuning derived by Headroom' })).toBeVisible();
  await expect(main(page)).not.toContainText('qcow2');
});

test('what cannot start says why, and what is not modelled says so', async ({ page }) => {
  await signIn(page, 'Administrator');
  await importCluster(page, cloud('reasons'));

  await page.goto('/clusters/reasons/flavors');
  await expect(main(page).getByRole('row', { name: /^old/ })).toContainText('none: retired');
  await expect(main(page).getByRole('row', { name: /^gpu/ })).toContainText('at most 29');
  await page.goto('/clusters/reasons/fit?flavor=gpu');
  await expect(main(page)).toContainText(/gpu may fit on h1.*PciPassthroughFilter/);
  for (const [path, reason] of [
    ['fit?flavor=old', 'old is retired.'],
    ['fit?flavor=small&project=past', 'Project past ended on 2020-01-01.'],
  ]) {
    await page.goto(`/clusters/reasons/${path}`);
    await expect(main(page)).toContainText(reason);
    await expect(button(page, 'Start')).toBeDisabled();
  }
  await page.goto('/clusters/reasons/vms');
  await expect(row(page, 'late')).toContainText('Project past ended');
  await link(page, 'late').click();
  await expect(button(page, 'Start')).toBeDisabled();
  await page.goto('/clusters/reasons/projects');
  await expect(row(page, 'past')).toContainText('Ended');
  await page.goto('/projects/reasons/past?tab=flavors');
  await expect(row(page, 'small')).toContainText('Project has ended');
});

test('the export of ratios has the capacity beside the use', async ({ page }) => {
  await signIn(page, 'Administrator');
  await importCluster(page, cloud('export'));
  await page.goto('/clusters/export/efficiency?ratios=hosts');
  const saved = page.waitForEvent('download');
  await link(page, 'Export CSV').click();
  const [header, first] = readFileSync(await (await saved).path(), 'utf8').split('\r\n');
  expect(header).toContain('Shared vCPUs used,Shared vCPUs capacity');
  expect(first).toBe('h1,4,4,0,0,2,32');
});
