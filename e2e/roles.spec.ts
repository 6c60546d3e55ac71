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
  NONSENSE,
  signIn,
  test,
} from './fixtures';

const DEMO = '/clusters/demo';
const ADMIN_PAGES = [
  ...[
    '/clusters',
    '/import',
    '/activity',
    '/activity?tab=audit',
    '/users',
    '/requests',
    '/requests/use',
    '/requests/capacity',
    '/notifications',
    '/alerts',
    '/alerts/webhooks',
    DEMO,
  ],
  ...[
    'hosts',
    'hosts/colo-14cpu',
    'vms',
    'vms/db-1',
    'fit',
    'plans',
    'plans/new',
    'plans/settings',
    'flavors',
    'flavors?tab=classes',
    'aggregates',
    'groups',
    'projects',
    'policy',
    'settings',
    'approvals',
    'alerts',
    'report',
  ].map((page) => `${DEMO}/${page}`),
];

async function expectSound(page, content) {
  await expect(content).not.toContainText(NONSENSE);
  expect(
    await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
    page.url(),
  ).toBeLessThanOrEqual(0);
  await expectAccessible(page);
}

for (const colorScheme of ['light', 'dark']) {
  test(`every page of the administrator is accessible in ${colorScheme}, and fits a phone`, async ({
    page,
  }) => {
    await page.emulateMedia({ colorScheme });
    await signIn(page, 'Administrator');
    if (colorScheme === 'dark') await page.setViewportSize({ width: 390, height: 800 });
    for (const path of [...ADMIN_PAGES, '/calculator', '/account']) {
      await page.goto(path);
      await expect(heading(page)).not.toHaveText(/Not found|could not be shown/);
      await expectSound(page, main(page));
    }
    // An open form hides the page behind it, heading and all.
    await page.goto(`${DEMO}/flavors?edit=c2.4`);
    await expectSound(page, page.getByRole('dialog', { name: 'Edit flavor c2.4' }));
  });
}

for (const [role, projects] of [
  ['Reviewer', ['analytics', 'genomics', 'pt-1042', 'telco', 'web']],
  ['Tenant', ['pt-1042', 'web']],
]) {
  test(`${role} finds the projects that are theirs to see`, async ({ page }) => {
    await signIn(page, role);
    await goTo(page, 'Projects');
    await field(page, 'Search projects').fill('demo');
    await expect(page.getByRole('table').locator('tbody').getByRole('link')).toHaveText(projects);
    await expectAccessible(page);
    await link(page, 'web').click();
    await expect(page.getByRole('table', { name: 'VMs' })).toContainText('db-1');
    await expectAccessible(page);
  });
}

test('an administrator creates a tenant, who signs in and sees their project', async ({ page }) => {
  const [email, password] = ['member@test.example', 'a long enough password'];
  await signIn(page, 'Administrator');
  await goTo(page, 'Users');
  await link(page, 'New user').click();
  await fillIn(page, { Name: 'New member', Email: email, Password: password });
  await expectAccessible(page);
  await button(page, 'Create user').click();
  await expect(link(page, email)).toBeVisible();
  await page.goto(`${DEMO}/projects?edit=telco`);
  await fillIn(page, { Members: email });
  await button(page, 'Save').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  await button(page, 'Sign out').click();

  await field(page, 'Email').fill(email);
  await field(page, 'Password').fill('not the password');
  await button(page, 'Sign in').click();
  await expect(main(page).getByRole('alert')).toContainText('wrong');
  await field(page, 'Password').fill(password);
  await button(page, 'Sign in').click();
  await expect(page.getByRole('table').locator('tbody').getByRole('link')).toHaveText(['telco']);
});
