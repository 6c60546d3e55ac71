import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { ServerProcess } from '@/scripts/server-process';
import {
  button,
  expect,
  expectAccessible,
  field,
  fillIn,
  goTo,
  link,
  main,
  signIn,
  test,
} from './fixtures';

async function createKey(page, name, role) {
  await link(page, 'New key').click();
  await fillIn(page, { Name: name });
  await field(page, 'Role').selectOption({ label: role });
  await button(page, 'Create key').click();
  const secret = await page.getByRole('dialog').locator('pre').innerText();
  await button(page, 'Done').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  return secret;
}

const bearing = (secret) => ({ headers: { authorization: `Bearer ${secret}` } });

test('a key is shown once, opens what a session does not, and is revoked', async ({ page }) => {
  await signIn(page, 'Administrator');
  for (const path of ['/api/v1/clusters', '/metrics'])
    expect((await page.request.get(path)).status()).toBe(401);
  await goTo(page, 'Users');
  await link(page, 'API keys').click();
  const secret = await createKey(page, 'prometheus', 'Metrics only');
  await expectAccessible(page);
  expect(await (await page.request.get('/users/keys?new')).text()).not.toContain(secret);

  const scraped = await page.request.get('/metrics', bearing(secret));
  expect(scraped.headers()['content-type']).toContain('text/plain');
  expect(await scraped.text()).toContain('headroom_flavor_slots{cluster="demo"');
  expect((await page.request.get('/api/v1/clusters', bearing(secret))).status()).toBe(403);

  await button(page.getByRole('row', { name: /prometheus/ }), 'Revoke').click();
  await button(page.getByRole('alertdialog'), 'Revoke').click();
  await expect(main(page)).toContainText('revoked');
  expect((await page.request.get('/metrics', bearing(secret))).status()).toBe(401);
});

test('a tenant finds their keys and the reference, which needs no network', async ({
  page,
  server,
}) => {
  const elsewhere = [];
  page.on(
    'request',
    (request) => request.url().startsWith(server.url) || elsewhere.push(request.url()),
  );
  await signIn(page, 'Tenant');
  await page.goto('/account');
  await link(page, 'API keys').click();
  const secret = await createKey(page, 'report', 'Tenant');
  const { items } = await (await page.request.get('/api/v1/projects', bearing(secret))).json();
  expect(items.map(({ name }) => name)).toContain('web');

  await link(main(page), 'API reference').click();
  await link(page, 'Allocation requests').click();
  await page.getByText('Ask for quota and classes').click();
  await expect(page.locator('#fileRequest pre')).toContainText('curl -H');
  await expectAccessible(page);
  expect(elsewhere).toEqual([]);
});

test('the commands of docs/api.md do the main job on the demo', async ({ page, server }) => {
  await signIn(page, 'Administrator');
  await page.goto('/account/keys');
  const secret = await createKey(page, 'script', 'Administrator');
  const blocks = readFileSync('docs/api.md', 'utf8').matchAll(/```sh\n(.*?)```/gs);
  const script = Array.from(blocks, ([, commands]) => commands).join('\n');
  const { stdout } = await promisify(execFile)('bash', ['-euo', 'pipefail', '-c', script], {
    env: { ...process.env, HEADROOM_URL: server.url, HEADROOM_KEY: secret },
    cwd: server.dataDir,
    timeout: 150_000,
  });
  expect(stdout).toMatch(
    /fits on none.*make(s)? room.*\ndone\nrunning on .*\nhigh\n.*headroom_flavor_slots/s,
  );

  const odd = 'a/b %?';
  await page.request.post('/api/v1/clusters', { ...bearing(secret), data: { name: odd } });
  const path = `/api/v1/clusters/${encodeURIComponent(odd)}`;
  expect(await (await page.request.get(path, bearing(secret))).json()).toMatchObject({ name: odd });
  expect((await page.request.delete(path, bearing(secret))).status()).toBe(204);
  const tooLarge = { ...bearing(secret), data: { name: 'x'.repeat(2 ** 21) } };
  expect((await page.request.post('/api/v1/clusters', tooLarge)).status()).toBe(413);
});

test('the first administrator and key come from the command line or the token, once', async ({
  request,
}) => {
  const user = { name: 'Admin', email: 'admin@example.org', password: 'twelve characters' };
  const fresh = await new ServerProcess([]).start();
  const setUp = (token) =>
    request.post(`${fresh.url}/api/setup`, { ...bearing(token), data: user });
  try {
    await expect.poll(() => fresh.output).toContain('token=');
    const [, token] = fresh.output.match(/token=(\S+)/);
    expect((await setUp('another')).status()).toBe(401);

    const { key } = JSON.parse(await fresh.command('create-admin', user.email, '--json'));
    const users = await request.get(`${fresh.url}/api/v1/users`, bearing(key));
    expect((await users.json()).items).toMatchObject([{ email: user.email, role: 'admin' }]);
    expect((await setUp(token)).status()).toBe(401);
    await expect(fresh.command('create-admin', 'second@example.org')).rejects.toThrow(
      'an administrator already',
    );
  } finally {
    await fresh.dispose();
  }
});
