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
  signIn,
  test,
} from './fixtures';

const DEMO = '/clusters/demo';
const ADMIN_PAGES = [
  ...['/clusters', '/import', '/activity', '/activity?tab=audit', '/users', DEMO],
  ...[
    'hosts',
    'hosts/colo-14cpu',
    'vms',
    'vms/db-1',
    'fit',
    'plans',
    'flavors',
    'aggregates',
    'groups',
    'projects',
    'policy',
    'settings',
  ].map((page) => `${DEMO}/${page}`),
];
const ADMIN_ROUTES = [
  '/api/tasks',
  '/api/search?q=cmp',
  `${DEMO}/snapshot`,
  `${DEMO}/hosts/cmp-01/nova.conf`,
  `${DEMO}/vms/db-1/domain.xml`,
];
const HOST_NAME = /\b(cmp|gen|nfv|gpu|epyc|colo)-\d\d/;

async function expectRoutesRefuse(request, status) {
  for (const route of ADMIN_ROUTES) expect((await request.get(route)).status(), route).toBe(status);
  expect(
    (await request.post('/api/imports', { headers: { 'x-requested-with': 'test' } })).status(),
  ).toBe(status);
}

test('nobody sees anything without signing in', async ({ page }) => {
  for (const path of [...ADMIN_PAGES, '/projects', '/calculator']) {
    expect(new URL((await page.request.get(path)).url()).pathname, path).toBe('/sign-in');
  }
  await expectRoutesRefuse(page.request, 401);
  await page.goto('/sign-in');
  await expectAccessible(page);
});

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
      await expect(main(page)).not.toContainText(/NaN|Infinity|undefined/);
      expect(
        await page.evaluate(() => document.documentElement.scrollWidth - innerWidth),
        path,
      ).toBeLessThanOrEqual(0);
      await expectAccessible(page);
    }
  });
}

for (const [role, projects] of [
  ['Reviewer', ['analytics', 'genomics', 'telco', 'web']],
  ['Tenant', ['web']],
]) {
  test(`${role} sees projects, and no host`, async ({ page }) => {
    await signIn(page, role);
    await field(page, 'Search projects').fill('demo');
    await expect(page.getByRole('table').locator('tbody').getByRole('link')).toHaveText(projects);
    await expectAccessible(page);
    await link(page, 'web').click();
    await expect(page.getByRole('table', { name: 'VMs' })).toContainText('db-1');
    await expectAccessible(page);

    for (const path of [...ADMIN_PAGES, '/projects/demo/web']) {
      const response = await page.request.get(path);
      expect(response.status(), path).toBe(path.startsWith('/projects') ? 200 : 404);
      expect((await response.text()).replaceAll('colo-14cpu', ''), path).not.toMatch(HOST_NAME);
    }
    await expectRoutesRefuse(page.request, 403);
    expect((await page.request.get('/projects/demo/telco')).status()).toBe(
      role === 'Tenant' ? 404 : 200,
    );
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
