import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { conflict } from '@/lib/model/errors';
import type { Settings } from './settings';
import { syncToDisk } from './sync-to-disk';

type KeySettings = Pick<Settings, 'secretKey' | 'dataDir'>;

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts `text` for one `owner`, so that it cannot be copied to another's row and opened there. */
export function seal(settings: KeySettings, owner: string, text: string): string {
  const nonce = randomBytes(NONCE_BYTES);
  const key = deriveKey(readSecret(settings) ?? createKeyFile(settings));
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(owner));
  const body = Buffer.concat([cipher.update(text, 'utf8'), cipher.final()]);
  return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
}

/** Null when the key is lost or is another, or the text was altered. */
export function unseal(settings: KeySettings, owner: string, sealed: string): string | null {
  const secret = readSecret(settings);
  if (secret === undefined) return null;
  const bytes = Buffer.from(sealed, 'base64');
  const bodyStart = NONCE_BYTES + TAG_BYTES;
  try {
    const nonce = bytes.subarray(0, NONCE_BYTES);
    const decipher = createDecipheriv(CIPHER, deriveKey(secret), nonce, {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(owner)).setAuthTag(bytes.subarray(NONCE_BYTES, bodyStart));
    return Buffer.concat([decipher.update(bytes.subarray(bodyStart)), decipher.final()]).toString();
  } catch {
    return null;
  }
}

/** Where the key comes from, for messages. */
export function keySource(settings: KeySettings): string {
  return settings.secretKey ? 'HEADROOM_SECRET_KEY' : keyFile(settings);
}

/** Tells keys apart, and gives none away. It makes the key file if need be. */
export function keyIdOf(settings: KeySettings): string {
  const secret = readSecret(settings) ?? createKeyFile(settings);
  return Buffer.from(hkdfSync('sha256', secret, '', 'headroom key id', 6)).toString('hex');
}

function keyFile({ dataDir }: KeySettings): string {
  return join(dataDir, 'secret.key');
}

function readSecret(settings: KeySettings): string | undefined {
  if (settings.secretKey) return settings.secretKey;
  const path = keyFile(settings);
  return existsSync(path) ? readFileSync(path, 'utf8').trim() : undefined;
}

/** A link appears whole or not at all, so two processes that both try agree on one key. */
function createKeyFile(settings: KeySettings): string {
  const path = keyFile(settings);
  const draft = `${path}.${randomUUID()}`;
  try {
    mkdirSync(settings.dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${randomBytes(32).toString('base64')}\n`, { mode: 0o600, flush: true });
    linkSync(draft, path);
    syncToDisk(settings.dataDir);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (!existsSync(path))
      throw conflict(
        `HEADROOM_SECRET_KEY is not set, and ${path} cannot be made (${code}).`,
        'HEADROOM_SECRET_KEY',
      );
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
  return readFileSync(path, 'utf8').trim();
}

function deriveKey(secret: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, '', 'headroom credentials', 32));
}
