import { clusterPaths } from '@/components/paths';
import { addDays, dateOf } from '@/lib/model/dates';
import { projectPath } from '@/lib/model/paths';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { engineCluster, startOvirtEngine } from '@/test/ovirt-engine';
import {
  button,
  chooseFiles,
  expect,
  expectAccessible,
  field,
  heading,
  importCluster,
  link,
  main,
  signIn,
  switchTo,
  test,
} from './fixtures';

const PHONE = { width: 390, height: 844 };
const alert = (scope) => scope.getByRole('alert').filter({ hasText: /./ });

async function importAs(page, name, state) {
  const snapshot = state.toSnapshot();
  await importCluster(
    page,
    new ClusterState({ ...snapshot, cluster: { ...snapshot.cluster, name } }),
  );
  return clusterPaths(name);
}

function countClipped(tiles) {
  return tiles.filter((tile) => {
    const tag = tile.lastElementChild;
    const isTooLow = tag.getBoundingClientRect().bottom > tile.getBoundingClientRect().bottom - 2;
    // A line that is taller than its box pushes its letters out at the bottom.
    const isTooTall = Number.parseFloat(getComputedStyle(tag).lineHeight) > tag.clientHeight;
    return isTooLow || isTooTall || tile.scrollWidth > tile.clientWidth;
  }).length;
}

async function expectNoSidewaysScroll(table) {
  await expect(table).toBeVisible();
  const excess = await table.evaluate(
    ({ parentElement: frame }) => frame.scrollWidth - frame.clientWidth,
  );
  expect(excess).toBe(0);
}

test('an odd name works in every link, form and list of hosts', async ({ page }) => {
  const [name, odd, project] = ['dc 1/ü%41?#', 'rack 1/a%b, "[x]"', 'p/q %2F'];
  const state = cluster([host(odd), host('b 2'), host('c')], {
    projects: [{ name: project }],
    aggregates: [{ name: 'old racks', hosts: [odd, 'b 2'] }],
  });
  start(state, flavor(2), { id: 'v/1 %', name: 'web', project, on: odd });
  await signIn(page, 'Administrator');
  const paths = await importAs(page, name, state);

  for (const path of [
    paths.snapshot,
    `${paths.host(odd)}/nova.conf`,
    `${paths.vm('v/1 %')}/domain.xml`,
    projectPath(name, project),
  ])
    expect((await page.request.get(path)).status(), path).toBe(200);

  await page.goto(paths.aggregates);
  await link(page, 'old racks').click();
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();

  await page.goto(paths.vms);
  await link(page, odd).click();
  await expect(heading(page)).toHaveText(odd);
  await expect(page.getByLabel('Current cluster')).toHaveValue(name);
  await page.getByRole('link', { name: /^Drain/ }).click();
  await button(page, 'Make plan').click();
  await expect(heading(page)).toHaveText(`Drain ${odd}`);

  await button(page, 'Leave this VM alone').click();
  await expect(main(page)).toContainText('This plan was told to leave it alone.');
  await expect(main(page)).toContainText('no plan can empty this host while 1 VM is left alone.');
  await button(page, 'Let web move').click();
  await expect(button(page, 'Migrate')).toBeVisible();

  await page.goto(`${paths.newPlan}?goal=drain`);
  await field(page, 'Hosts').fill('@old racks');
  await button(page, 'Make plan').click();
  await expect(heading(page)).toHaveText(`Drain b 2 and ${odd}`);
});

test('a path that is not UTF-8 is refused', async ({ request }) => {
  const reply = await request.get('/api/v1/clusters/%ff');
  expect([reply.status(), (await reply.json()).error.code]).toEqual([400, 'invalid']);
  expect((await request.get('/clusters/%ff')).status()).toBe(400);
});

test('a refusal names the field by its label, in plain words', async ({ page }) => {
  await signIn(page, 'Administrator');
  const paths = await importAs(page, 'plain', cluster([host('a')]));
  await page.goto(`${paths.newPlan}?goal=make-room`);
  await button(page, 'Make plan').click();
  await expect(alert(page)).toHaveText('VMs: Choose at least one VM.');

  await page.goto(`${paths.host('a')}?edit`);
  for (const [ratio, message] of [
    ['0', 'CPU ratio: This must be more than 0.'],
    ['x', 'CPU ratio: "x" is not a number.'],
  ]) {
    await field(page, 'CPU ratio').fill(ratio);
    await button(page, 'Save').click();
    await expect(alert(page)).toHaveText(message);
  }
  await field(page, 'CPU ratio').fill('1,5');
  await button(page, 'Save').click();
  await expect(main(page)).toContainText('ratio 1.5');

  await page.goto(paths.policy);
  const saved = main(page).getByText('The policy is saved.');
  for (const limit of ['20', '30']) {
    await page.getByRole('spinbutton', { name: 'VMs per host' }).fill(limit);
    await expect(saved).toBeHidden();
    await button(page, 'Check and save').click();
    await expect(saved).toBeVisible();
  }
});

test('a calculator keeps values that are typed in quick succession', async ({ page }) => {
  await signIn(page, 'Reviewer');
  await page.goto('/calculator');
  await field(page, 'Allocation ratio').fill('1,5');
  for (let pauseMs = 0; pauseMs <= 150; pauseMs += 10) {
    await field(page, 'Dedicated CPUs').fill(String(pauseMs + 1));
    await page.waitForTimeout(pauseMs);
    await field(page, 'Shared CPUs').fill(String(pauseMs + 3));
    await expect(page).toHaveURL(new RegExp(`shared=${pauseMs + 3}`));
    await expect(main(page)).toContainText(
      `${pauseMs + 1} dedicated and ${pauseMs + 3} shared CPUs at ratio 1.5`,
    );
  }
  await field(page, 'Allocation ratio').fill('four');
  await expect(alert(page)).toHaveText('Ratio: "four" is not a number.');
  await link(page.getByRole('navigation', { name: 'Main' }), 'Calculators').click();
  await expect(field(page, 'Dedicated CPUs')).toHaveValue('12');
});

test('Find leads to the rest of many hits, to a VM by its id, and says when it fails', async ({
  page,
}) => {
  const state = cluster([host('a')]);
  const id = '6017c1c8-3553-4f9d-80ed-ef78a4efde07';
  for (let number = 0; number < 10; number++)
    start(state, flavor(1), { id: number === 0 ? id : `v${number}`, name: `needle-${number}` });
  await signIn(page, 'Administrator');
  await importAs(page, 'hay', state);
  const find = async (text) => {
    await page.getByRole('button', { name: /^Find/ }).click();
    await page.getByRole('dialog').getByRole('combobox').fill(text);
  };
  await find('needle');
  await page.getByRole('option', { name: '2 more VMs in hay' }).click();
  await expect(page.getByRole('row')).toHaveCount(11);
  await field(page, 'Search VMs').fill(id);
  await expect(heading(page)).toHaveText('needle-0');

  await switchTo(page, 'Tenant');
  await find('pt-10');
  await expectAccessible(page);
  await page.getByRole('option', { name: 'pt-1042 Project in demo' }).click();
  await expect(heading(page)).toHaveText('pt-1042');
  await page.route('**/api/search*', (route) => route.fulfill({ status: 500 }));
  await find('anything');
  await expect(page.getByRole('dialog')).toContainText('The search failed');
  await expectAccessible(page);
});

test('a question is answered in a field of its own, and memory is asked for in GiB', async ({
  page,
}) => {
  await signIn(page, 'Tenant');
  await page.goto('/requests/new?cluster=demo&project=pt-1042');
  await field(page, 'Memory (GiB)').fill('96,5');
  await field(page, 'Technical justification').fill('Solvers.');
  await button(page, 'Submit request').click();
  await expect(main(page)).toContainText('96.5 GiB');
  const request = page.url();

  await switchTo(page, 'Reviewer');
  await page.goto(request);
  await expect(field(page, 'Memory (GiB)')).toHaveValue('96.5');
  await page.locator('[name=reason]').fill('Which solver?');
  await page.getByRole('button', { name: /^Ask/ }).click();
  await expect(main(page)).toContainText('The reviewer asks:');

  await switchTo(page, 'Tenant');
  await page.goto(request);
  await link(page, 'Answer').click();
  await field(page, 'Your answer').fill('An LP solver.');
  await button(page, 'Submit again').click();
  await expect(main(page)).toContainText('answered: An LP solver.');
});

test('an import of usage counts its samples, and ends on Usage', async ({ page }) => {
  await signIn(page, 'Administrator');
  const paths = await importAs(page, 'sampled', cluster([host('a')]));
  const day = addDays(dateOf(new Date()), -1);
  const text = `Host,Time,CPU (%),Memory used (GiB)\na,${day} 01:00,10,1\na,${day} 02:00,30,\n`;
  await page.goto(paths.import);
  await chooseFiles(page, { name: 'usage.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
  await expect(main(page)).toContainText('2 usage samples. A time that');
  await button(page, 'Import').click();
  await expect(heading(page)).toHaveText('Usage');
  await expect(main(page)).toContainText('CPU use averaged 20%');
});

test("one of an engine's clusters must be chosen, and the list shows a failing sync", async ({
  page,
}) => {
  const { access, url, close } = await startOvirtEngine({
    clusters: [engineCluster('main'), engineCluster('edge')],
  });
  await signIn(page, 'Administrator');
  await page.goto('/connect');
  await field(page, 'Name').fill('two');
  await field(page, 'Kind of cloud').selectOption('oVirt');
  await field(page, 'Address').fill(url);
  await field(page, 'User').fill(access.username);
  await field(page, 'Password').fill(access.password);
  for (const name of ['Connect', 'Test connection']) {
    await button(page, name).click();
    await expect(alert(page)).toContainText("Choose one of the engine's clusters: main and edge.");
  }
  await expect(page.getByRole('combobox', { name: /^The engine's cluster/ })).toBeVisible();
  await field(page, "The engine's cluster").selectOption('main');
  await button(page, 'Connect').click();
  await expect(main(page)).toContainText('Synced just now');

  await close();
  await button(page, 'Sync now').click();
  await expect(main(page)).toContainText('The last sync failed', { timeout: 30_000 });
  await page.goto('/clusters?q=two');
  await expect(page.getByRole('row', { name: /^two/ })).toContainText('Sync failing');
});

test('a phone shows all of a step, a project and a key, and no CPU tag is clipped', async ({
  page,
}) => {
  const oneThread = (name) => pinnedHost(name, { cpus: 44, threads: 1 });
  const state = cluster([oneThread('a'), oneThread('b')]);
  for (let number = 0; number < 28; number++) start(state, pinned(1, 1), { on: 'a' });
  await signIn(page, 'Administrator');
  const paths = await importAs(page, 'narrow', state);
  await page.setViewportSize(PHONE);

  await page.goto(`${paths.newPlan}?goal=drain&hosts=a`);
  await button(page, 'Make plan').click();
  await expectNoSidewaysScroll(page.getByRole('table', { name: 'Steps' }));
  const cpus = page.getByRole('button', { name: /^CPU \d+:/ });
  await expect(cpus.first()).toBeVisible();
  for (const width of [390, 800, 1280]) {
    await page.setViewportSize({ ...PHONE, width });
    const clipped = await cpus.evaluateAll(countClipped);
    expect(clipped, `at ${width} px`).toBe(0);
  }

  await page.setViewportSize(PHONE);
  await page.goto('/account/keys?new');
  await field(page, 'Name').fill('A script with a fairly long name');
  await page
    .getByRole('dialog')
    .getByRole('button', { name: /^Create/ })
    .click();
  await expect(page.getByRole('dialog')).not.toContainText('Role');
  for (const path of ['/projects', '/clusters/demo/projects', '/account/keys', '/users/keys']) {
    await page.goto(path);
    await expectNoSidewaysScroll(page.getByRole('table'));
    await expectAccessible(page);
  }
});
