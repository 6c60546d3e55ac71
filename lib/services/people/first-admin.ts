import { createHash, randomBytes } from 'node:crypto';
import { HeadroomError, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { createKey } from '../api/keys';
import { audit } from '../audit';
import { insertUser, newUserSchema, withHashedPassword } from './passwords';
import { beginSession } from './sessions';
import { countAdmins } from './users';

const KEY = 'setup-token';

/** Only the hash is stored, so reading the database does not give the link away. */
function stored(token: string): { key: string; value: string } {
  return { key: KEY, value: createHash('sha256').update(token).digest('hex') };
}

export async function hasUsers(): Promise<boolean> {
  return (await runtime().db.user.count()) > 0;
}

/** Others may have come by single sign-on before the first administrator. */
export async function needsAdmin(): Promise<boolean> {
  return (await countAdmins(runtime().db)) === 0;
}

/** A one-time token for creating the first administrator. It replaces any earlier one. */
export async function issueSetupToken(): Promise<string> {
  const token = randomBytes(24).toString('base64url');
  const row = stored(token);
  await runtime().db.installation.upsert({ where: { key: KEY }, create: row, update: row });
  return token;
}

export async function isSetupToken(token: string): Promise<boolean> {
  const isLatest = (await runtime().db.installation.count({ where: stored(token) })) > 0;
  return isLatest && needsAdmin();
}

/** Spends the token, and gives the cookies of the new administrator's session. */
export async function createFirstAdmin(token: string, input: unknown): Promise<string[]> {
  return beginSession((await spendToken(token, input)).id);
}

const FIRST_KEY = { name: 'set-up', role: 'admin', days: 30 };

/** The same for a script, which gets an API key in place of a session. */
export async function createFirstAdminWithKey(
  token: string,
  input: unknown,
): Promise<{ email: string; key: string }> {
  const admin = await spendToken(token, input);
  return { email: admin.email, key: await createKey(admin, FIRST_KEY) };
}

async function spendToken(token: string, input: unknown): Promise<Actor> {
  const spent = new HeadroomError('forbidden', 'This link has been used or replaced.');
  if (!(await isSetupToken(token))) throw spent;
  const user = await withHashedPassword(parseInput(newUserSchema, input, 'body'));
  return runtime().db.$transaction(async (tx) => {
    const { count } = await tx.installation.deleteMany({ where: stored(token) });
    if (count === 0 || (await countAdmins(tx)) > 0) throw spent;
    const id = await insertUser(tx, { ...user, role: 'admin' });
    await audit(tx, SYSTEM, {
      action: 'user.create',
      summary: `Created the first administrator, ${user.email}`,
    });
    return { id, name: user.name, email: user.email, role: 'admin' };
  });
}
