import { type KeyStatus, roleInForce, statusOfKey } from '@/lib/model/api-key';
import { HeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { hashOfSecret, labelOfKey } from './keys';

/** Last use is recorded no more often, or every read would be a write. */
const LAST_USE_MS = 60_000;

const REFUSALS: Record<Exclude<KeyStatus, 'active'>, string> = {
  revoked: 'This API key has been revoked.',
  expired: 'This API key has expired.',
  suspended: 'This API key was restored from a backup. An administrator must enable it.',
  'owner disabled': "This API key's owner is disabled.",
  lapsed: 'This API key has lapsed. It works again once its owner has used single sign-on.',
};

export interface Caller {
  actor: Actor;
  key: { id: string; name: string; prefix: string; expiresAt: Date };
}

/**
 * Finds who sent a request. Cookies count for nothing here, so another site cannot borrow a session.
 * The key and its owner are read afresh, so a change to either takes effect at once.
 */
export async function authenticate(headers: Headers, door: 'rest' | 'metrics'): Promise<Caller> {
  const [, secret] = /^Bearer +(\S+)$/i.exec(headers.get('authorization') ?? '') ?? [];
  if (!secret) throw refusal('Send an API key in the header "Authorization: Bearer KEY".');
  const { db } = runtime();
  const key = await db.apiKey.findUnique({
    where: { hash: hashOfSecret(secret) },
    include: { user: true },
  });
  if (!key) throw refusal('This is not a known API key.');
  const now = new Date();
  const status = statusOfKey(key, now);
  if (status !== 'active') throw refusal(REFUSALS[status]);
  if (key.role === 'metrics' && door !== 'metrics')
    throw new HeadroomError('forbidden', 'This API key may only read /metrics.');

  const { id, name, prefix, expiresAt, lastUsedAt, user } = key;
  if (!lastUsedAt || now.getTime() - lastUsedAt.getTime() > LAST_USE_MS)
    await db.apiKey.updateMany({ where: { id }, data: { lastUsedAt: now } });
  const role = roleInForce(key.role, user.role);
  if (!role)
    throw new HeadroomError(
      'forbidden',
      "This API key's role is no longer one that its owner has.",
    );
  return {
    actor: { id: user.id, name: user.name, email: user.email, role, apiKey: labelOfKey(key) },
    key: { id, name, prefix, expiresAt },
  };
}

function refusal(message: string): HeadroomError {
  return new HeadroomError('unauthenticated', message);
}
