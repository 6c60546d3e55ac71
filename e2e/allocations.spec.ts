import { cluster, host } from '@/test/builders';
import {
  button,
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
  switchTo,
  test,
} from './fixtures';

const MARKUP = 'Solvers need whole cores. <img src=x onerror="document.title=1"> <b>bold</b>';

const rowOf = (page, table, text) =>
  page.getByRole('table', { name: table, exact: true }).getByRole('row').filter({ hasText: text });

test('request, partial approval, a start on the granted class, and revocation', async ({
  page,
}) => {
  const answerFor = async (flavor) => {
    await page.goto('/projects/site/lab?tab=flavors');
    return rowOf(page, 'flavors', flavor);
  };
  const askToStart = () => page.goto('/clusters/site/fit?flavor=c2.2&project=lab');

  await test.step('an administrator installs the flavors, and names a manager', async () => {
    await signIn(page, 'Administrator');
    const projects = [{ name: 'lab', quota: { vcpus: 32 } }];
    await importCluster(
      page,
      cluster([host('a', { cpus: 16, gib: 256, cpuRatio: 1 })], { name: 'site', projects }),
    );
    await goTo(page, 'Flavors');
    await button(page, 'Install the proposed flavors').click();
    await expect(main(page)).toContainText('19 flavors and 3 classes.');
    await page.goto('/clusters/site/projects?edit=lab');
    await fillIn(page, { Managers: 'tenant@demo.example' });
    await button(page, 'Save').click();
    await expect(page.getByRole('dialog')).toBeHidden();

    await askToStart();
    await expect(main(page)).toContainText('lab has not been granted the compute class');
    await expect(button(page, 'Start')).toBeDisabled();
  });

  await test.step('the manager asks, on a phone', async () => {
    await switchTo(page, 'Tenant');
    await page.setViewportSize({ width: 390, height: 800 });
    await expect(await answerFor('c2.2')).toContainText('Not granted');
    await expect(
      rowOf(page, 'flavors', 'c2.2').getByText('Not granted', { exact: true }),
    ).toBeVisible();
    expect(
      await page.getByRole('table').evaluate((table) => table.scrollWidth),
    ).toBeLessThanOrEqual(390);
    await expectAccessible(page);

    await link(page, 'Request an amendment').click();
    await field(page, 'vCPUs').fill('64');
    await field(page, 'compute').check();
    await field(page, 'memory').check();
    await field(page, 'Technical justification').fill('  ');
    await button(page, 'Submit request').click();
    await expect(main(page).getByRole('alert')).toContainText('Say why the project needs this.');
    await field(page, 'Technical justification').fill(MARKUP);
    await expectAccessible(page);
    await button(page, 'Submit request').click();
    await expect(heading(page)).toHaveText('Amendment of lab');
    await expect(button(page, 'Approve')).toHaveCount(0);
    await page.setViewportSize({ width: 1280, height: 800 });
  });

  await test.step('a reviewer sees what is left, and approves less', async () => {
    await switchTo(page, 'Reviewer');
    await page.getByRole('link', { name: /^Notifications/ }).click();
    await expect(main(page)).toContainText(MARKUP);
    await goTo(page, 'Requests');
    await expect(rowOf(page, 'requests', 'imaging')).toContainText('15 days Warning');
    await link(page, 'lab').click();
    await expect(rowOf(page, 'Used, current and requested', 'vCPUs').getByRole('cell')).toHaveText([
      'vCPUs',
      '0',
      '32',
      '64',
    ]);
    await expect(rowOf(page, 'vCPUs by class', 'compute').getByRole('cell')).toHaveText([
      /^compute/,
      '16',
      '0',
      '16',
      '64',
      'Only in part',
    ]);
    await expect(main(page)).toContainText(
      /Not in full\. There is too little room in [^.]*compute/,
    );
    await expect(main(page)).toContainText(MARKUP);
    await expect(main(page).locator('img, b')).toHaveCount(0);
    await expectAccessible(page);

    await expect(field(page, 'vCPUs')).toHaveAccessibleDescription('Now 32');
    await field(page, 'vCPUs').fill('48');
    await field(page, 'memory').uncheck();
    await button(page, 'Approve').click();
    await expect(main(page).getByRole('alert')).toContainText('Say why it is less');
    await field(page, 'Reason, or question').fill('Only 16 cores remain.');
    await button(page, 'Approve').click();
    await expect(main(page)).toContainText(/Approved\s*Applied/);
  });

  await test.step('the manager reads the reason, and a VM of the class starts', async () => {
    await switchTo(page, 'Tenant');
    await expect(await answerFor('c2.2')).toContainText('Can start');
    await expect(rowOf(page, 'flavors', 'r2.5')).toContainText('Not granted');
    await link(page.getByRole('navigation', { name: 'Project' }), 'Requests').click();
    await expect(page.getByRole('list', { name: 'Requests' })).toContainText(
      'Only 16 cores remain.',
    );

    await switchTo(page, 'Administrator');
    await askToStart();
    await button(page, 'Start').click();
    await expect(button(page, 'Stop')).toBeEnabled();
  });

  await test.step('a reviewer revokes the class, and the VM keeps running', async () => {
    await switchTo(page, 'Reviewer');
    await page.goto('/requests/use');
    const grant = page.getByRole('listitem').filter({ hasText: 'compute, in site' });
    await expect(grant).toContainText('No data');
    await link(grant, 'Warn or revoke…').click();
    await fillIn(page, { Reason: 'The class is needed elsewhere.' });
    await button(page, 'Revoke the class').click();
    await expect(grant).toHaveCount(0);

    await switchTo(page, 'Tenant');
    await expect(await answerFor('c2.2')).toContainText('Not granted');
    await link(page, 'VMs').click();
    await expect(rowOf(page, 'VMs', 'new-vm')).toContainText('running');
    await page.getByRole('link', { name: /^Notifications/ }).click();
    await expect(main(page)).toContainText('Project lab has lost the compute class');
  });
});

test('the flavor editor says how a flavor packs as it is typed', async ({ page }) => {
  await signIn(page, 'Administrator');
  await importCluster(
    page,
    cluster([host('a', { cpus: 16, gib: 64, cpuRatio: 1, sharedSet: '0-15' })], { name: 'packed' }),
  );
  await page.goto('/clusters/packed/flavors?new');
  const preview = page.getByRole('region', { name: 'How it packs' });
  await expect(preview).toContainText('Enter vCPUs and memory');
  await fillIn(page, { Name: 'wide', vCPUs: 3, 'Memory (MiB)': 16_384 });
  await expect(preview.getByRole('cell')).toHaveText(['a', '4', '4 shared vCPUs, 0 MiB']);
  await field(page, 'CPU policy').selectOption('dedicated');
  await expect(preview).toContainText('the host offers none');

  await fillIn(page, { Projects: 'default' });
  await button(page, 'Create flavor').click();
  await expect(page.getByRole('dialog')).toContainText('Tick Private, or empty the list.');
  await fillIn(page, { Projects: '' });
  await button(page, 'Create flavor').click();
  await link(page, 'wide').click();
  await expect(field(page, 'CPU policy')).toHaveValue('dedicated');
});

test('a second request is pointed to the first, before anything is typed', async ({ page }) => {
  await signIn(page, 'Tenant');
  await link(page, 'Request a project').click();
  await expect(main(page)).toContainText('A request for imaging is still open.');
  await link(page, 'Open that request').click();
  await expect(heading(page)).toContainText('imaging');
});

test('a grant outlasts an edit of its project while the class is open to all', async ({ page }) => {
  await signIn(page, 'Administrator');
  const projects = [{ name: 'lab', classes: ['compute'] }];
  const settings = { flavorClasses: [{ name: 'compute', needsGrant: false }] };
  await importCluster(page, cluster([host('a')], { name: 'opened', projects, settings }));
  await page.goto('/clusters/opened/projects?edit=lab');
  await expect(field(page, 'Description')).toBeVisible();
  await expect(page.getByRole('checkbox')).toHaveCount(0);
  await fillIn(page, { Description: 'Solvers' });
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await expect(rowOf(page, 'projects', 'lab')).toContainText('compute');
});

test('a reviewer is told of a class that was granted after the request', async ({ page }) => {
  await signIn(page, 'Administrator');
  await page.goto('/requests/new?cluster=demo&project=telco');
  await field(page, 'vCPUs').fill('400');
  await field(page, 'Technical justification').fill('More of the same.');
  await button(page, 'Submit request').click();
  await expect(main(page)).toContainText('Waiting for review');
  const request = page.url();
  await page.goto('/clusters/demo/projects?edit=telco');
  await page.getByRole('checkbox', { name: /^memory/ }).check();
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();

  await switchTo(page, 'Reviewer');
  await page.goto(request);
  await expect(main(page)).toContainText('The project keeps the class memory');
  await button(page, 'Approve').click();
  const classes = rowOf(page, 'Used, current and requested', 'Classes');
  await expect(classes.getByRole('cell').last()).toContainText('memory');
});
