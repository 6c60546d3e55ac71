import { once } from 'node:events';
import { request as send } from 'node:http';
import { createServer } from 'node:https';
import { ServerProcess } from '@/scripts/server-process';
import { privateAuthority } from '@/test/certificates';
import { startIdentityProvider } from '@/test/identity-provider';
import {
  test as base,
  button,
  expect,
  expectAccessible,
  field,
  fillIn,
  goTo,
  link,
  main,
} from './fixtures';

/** Like nginx with no options, it names the backend as the host. */
async function startTlsProxy(backendPort) {
  const proxy = createServer(privateAuthority().issue('127.0.0.1'), (request, response) => {
    const headers = {
      ...request.headers,
      host: `127.0.0.1:${backendPort()}`,
      'x-forwarded-for': '192.0.2.7',
      'x-forwarded-proto': 'https',
    };
    const { method, url: path } = request;
    const onward = send(
      { host: '127.0.0.1', port: backendPort(), method, path, headers },
      (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy;
}

const test = base.extend({
  site: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const proxy = await startTlsProxy(() => server.port);
      const url = `https://127.0.0.1:${proxy.address().port}`;
      const provider = await startIdentityProvider(url);
      const settings = { HEADROOM_URL: url, HEADROOM_TRUSTED_PROXIES: '127.0.0.1' };
      const server = new ServerProcess([], { ...settings, ...provider.settings });
      await use({ url, provider, server: await server.start() });
      await server.dispose();
      provider.stop();
      proxy.close().closeAllConnections();
    },
    { scope: 'worker', timeout: 120_000 },
  ],
  baseURL: ({ site }, use) => use(site.url),
  ignoreHTTPSErrors: true,
});

function logOf({ output }) {
  return output.split('\n').flatMap((line) => (line.startsWith('{') ? JSON.parse(line) : []));
}

test('behind a TLS proxy, single sign-on admits a mapped group and nobody else', async ({
  page,
  site,
}) => {
  const person = { sub: 'ops', name: 'Operator', email: 'ops@test.example', email_verified: true };
  site.provider.person = { ...person, groups: ['students'] };
  await page.goto('/');
  await link(page, 'Use single sign-on').click();
  await expect(main(page).getByRole('alert')).toContainText('in no group');
  await expectAccessible(page);

  site.provider.person = { ...person, groups: ['cloud-ops'] };
  await link(page, 'Use single sign-on').click();
  await goTo(page, 'Users');
  await link(page, 'New user').click();
  await fillIn(page, { Name: 'Colleague', Email: 'colleague@test.example' });
  await button(page, 'Create user').click();
  await expect(link(page, 'colleague@test.example')).toBeVisible();

  const cookies = await page.context().cookies();
  expect(cookies.find(({ name }) => name.includes('headroom.session'))).toMatchObject({
    secure: true,
    httpOnly: true,
  });
  await button(page, 'Sign out').click();
  await expect(link(page, 'Use single sign-on')).toBeVisible();
  expect(site.server.output).not.toMatch(/code=|failed/i);
});

test('wrong passwords are limited', async ({ page }) => {
  await page.goto('/sign-in');
  await field(page, 'Email').fill('nobody@test.example');
  await field(page, 'Password').fill('a guess');
  for (let guess = 0; guess <= 10; guess++) {
    const answered = page.waitForResponse((response) => response.request().method() === 'POST');
    await button(page, 'Sign in').click();
    await answered;
  }
  await expect(main(page).getByRole('alert')).toContainText('Try again in 15 minutes');
});

test("a request's id is in its reply and in the log, and its query is not", async ({
  request,
  site,
}) => {
  const requestId = (await request.get('/setup?token=not-for-the-log')).headers()['x-request-id'];
  await expect
    .poll(() => logOf(site.server).find((line) => line.requestId === requestId))
    .toMatchObject({ level: 'info', path: '/setup', status: 200, client: '192.0.2.7' });
  expect(site.server.output).not.toContain('not-for-the-log');

  await request.get('/sign-in/oidc/callback?code=made-up', {
    headers: { 'x-request-id': 'from-the-proxy', cookie: 'headroom.sign-on=a.b.c' },
  });
  await expect
    .poll(() => logOf(site.server).find((line) => line.level === 'error'))
    .toMatchObject({ requestId: 'from-the-proxy' });
});

test('a script that is slipped into a page does not run', async ({ context }) => {
  const page = await context.newPage();
  await page.route('/sign-in', async (route) => {
    const response = await route.fetch();
    const slipped = '<script>window.ran = 1</script><img src="/none" onerror="window.ran = 2">';
    await route.fulfill({
      response,
      body: (await response.text()).replace('</main>', `${slipped}</main>`),
    });
  });
  // React removes the foreign elements as it hydrates, so only the refusals show that they came.
  await page.addInitScript(() => {
    window.refused = [];
    document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) =>
      window.refused.push(effectiveDirective),
    );
  });
  await page.goto('/sign-in');
  await expect
    .poll(() => page.evaluate(() => window.refused))
    .toEqual(expect.arrayContaining(['script-src-elem', 'script-src-attr']));
  await expect.poll(() => page.evaluate(() => typeof window.next)).toBe('object');
  expect(await page.evaluate(() => window.ran)).toBeUndefined();
});

test('liveness and readiness answer without a session', async ({ request }) => {
  for (const path of ['/api/health', '/api/health/live'])
    expect(await (await request.get(path)).json()).toEqual({ status: 'ok' });
});
