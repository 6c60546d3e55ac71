import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { seal, unseal } from './secrets';

function withoutKey() {
  const folder = mkdtempSync(join(tmpdir(), 'headroom-key-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return { dataDir: join(folder, 'data'), secretKey: undefined };
}

test('the first secret makes a private key file, whose text also serves as the setting', () => {
  const settings = withoutKey();
  const sealed = seal(settings, 'a', 'pässword');
  const path = join(settings.dataDir, 'secret.key');
  expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(seal(settings, 'a', 'pässword')).not.toBe(sealed);
  expect(unseal(settings, 'a', sealed)).toBe('pässword');

  const secretKey = readFileSync(path, 'utf8').trim();
  expect(unseal({ ...withoutKey(), secretKey }, 'a', sealed)).toBe('pässword');
});

test('nothing opens with a lost or wrong key, for another owner, or once altered', () => {
  const settings = withoutKey();
  const sealed = seal(settings, 'a', 'password');
  const altered = Buffer.from(sealed, 'base64');
  altered[altered.length - 1] ^= 1;

  expect(unseal(withoutKey(), 'a', sealed)).toBeNull();
  expect(unseal({ ...settings, secretKey: 'x'.repeat(32) }, 'a', sealed)).toBeNull();
  expect(unseal(settings, 'b', sealed)).toBeNull();
  expect(unseal(settings, 'a', altered.toString('base64'))).toBeNull();
  expect(unseal(settings, 'a', '')).toBeNull();
});
