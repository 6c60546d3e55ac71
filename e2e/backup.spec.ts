import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ServerProcess } from '@/scripts/server-process';
import { button, expect, field, test } from './fixtures';

const refusal = (code, words) => ({ code, stderr: expect.stringContaining(words) });

test('a running console is backed up, restored elsewhere, and entered with a reset password', async ({
  page,
  server,
}) => {
  const file = join(server.dataDir, 'headroom.backup');
  const { rows } = JSON.parse(await server.command('backup', file, '--json'));
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await expect(server.command('backup', file)).rejects.toMatchObject(refusal(1, '--force'));
  await expect(server.command('restore', file)).rejects.toMatchObject(refusal(1, 'is in use'));

  const copy = new ServerProcess([]);
  try {
    await expect(copy.command('backup', join(copy.dataDir, 'none'))).rejects.toMatchObject(
      refusal(78, 'There is no database'),
    );
    expect(readdirSync(copy.dataDir)).toEqual([]);
    writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -100));
    await expect(copy.command('restore', `${file}.cut`)).rejects.toMatchObject(
      refusal(1, 'cut short'),
    );
    expect(JSON.parse(await copy.command('restore', file, '--json'))).toMatchObject({ rows });

    await copy.start();
    const hostsOf = async (source) => JSON.parse(await source.command('export', 'demo')).hosts;
    expect(await hostsOf(copy)).toEqual(await hostsOf(server));

    await expect(copy.command('reset-password', 'tenant@demo.example')).rejects.toMatchObject(
      refusal(1, 'These are: admin@demo.example'),
    );
    const { email, password } = JSON.parse(
      await copy.command('reset-password', 'admin@demo.example', '--json'),
    );
    await page.goto(copy.url);
    await field(page, 'Email').fill(email);
    await field(page, 'Password').fill(password);
    await button(page, 'Sign in').click();
    await expect(button(page, 'Sign out')).toBeVisible();
  } finally {
    await copy.dispose();
  }
});
