import { isAPIError } from 'better-auth/api';
import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { HeadroomError, invalid, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { audit } from '../audit';
import { PASSWORD_PROVIDER, passwordSchema, replacePassword } from './passwords';

/** Reads the user afresh each time, so a changed role or a disabled user takes effect at once. */
export async function actorFor(headers: Headers): Promise<Actor | null> {
  const { auth, db } = runtime();
  const session = await auth.api.getSession({ headers });
  if (!session) return null;
  return db.user.findFirst({
    where: { id: session.user.id, disabled: false },
    select: { id: true, name: true, email: true, role: true },
  });
}

/** Gives the `Set-Cookie` headers that begin the session. */
export async function signIn(email: string, password: string): Promise<string[]> {
  const { auth, db } = runtime();
  const refusal = new HeadroomError(
    'invalid',
    'The email address or password is wrong, or the user is disabled.',
  );
  try {
    const { headers, response } = await auth.api.signInEmail({
      body: { email: email.trim(), password },
      returnHeaders: true,
    });
    const { count } = await db.session.deleteMany({
      where: { userId: response.user.id, user: { disabled: true } },
    });
    if (count > 0) throw refusal;
    return headers.getSetCookie();
  } catch (error) {
    throw isAPIError(error) ? refusal : error;
  }
}

/** Gives the `Set-Cookie` headers that end the session. */
export async function signOut(headers: Headers): Promise<string[]> {
  const result = await runtime().auth.api.signOut({ headers, returnHeaders: true });
  return result.headers.getSetCookie();
}

/** Ends all of the user's sessions, and gives the cookies of a new one. */
export async function changeOwnPassword(actor: Actor, input: unknown): Promise<string[]> {
  const { db } = runtime();
  const { current, password } = parseInput(
    z.object({ current: z.string(), password: passwordSchema }),
    input,
  );
  const account = await db.account.findFirst({
    where: { userId: actor.id, providerId: PASSWORD_PROVIDER },
  });
  if (
    !account?.password ||
    !(await verifyPassword({ hash: account.password, password: current }))
  ) {
    throw invalid('That is not your current password.', 'current');
  }
  const passwordHash = await hashPassword(password);
  await db.$transaction(async (tx) => {
    await replacePassword(tx, actor.id, passwordHash);
    await audit(tx, actor, { action: 'user.password', summary: 'Changed their own password' });
  });
  return signIn(actor.email, password);
}
