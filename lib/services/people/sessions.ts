import { hashPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { invalid, parseInput } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import { runtime } from '@/lib/platform/runtime';
import { audit } from '../audit';
import { limitAttempts } from './attempts';
import { ownerOfPassword, passwordSchema, replacePassword } from './passwords';

/** Reads the user afresh each time, so a changed role or a disabled user takes effect at once. */
export async function actorFor(headers: Headers): Promise<Actor | null> {
  const session = await runtime().auth.api.getSession({ headers });
  if (!session || session.user.disabled) return null;
  const { id, name, email, role } = session.user;
  return { id, name, email, role };
}

/** For a user who has proved who they are. Gives the `Set-Cookie` headers. */
export async function beginSession(userId: string, hours = 7 * 24): Promise<string[]> {
  const { headers } = await runtime().auth.api.beginSession({
    body: { userId, seconds: hours * 3600 },
    returnHeaders: true,
  });
  return headers.getSetCookie();
}

/** Gives the `Set-Cookie` headers that begin the session. */
export async function signIn(email: string, password: string): Promise<string[]> {
  const userId = await limitAttempts(email.trim(), async () => {
    const id = await ownerOfPassword(email, password);
    if (id) return id;
    throw invalid('The email address or password is wrong, or the user is disabled.');
  });
  return beginSession(userId);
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
  await limitAttempts(actor.email, async () => {
    if (!(await ownerOfPassword(actor.email, current)))
      throw invalid('That is not your current password.', 'current');
  });
  const passwordHash = await hashPassword(password);
  await db.$transaction(async (tx) => {
    await replacePassword(tx, actor.id, passwordHash);
    await audit(tx, actor, { action: 'user.password', summary: 'Changed their own password' });
  });
  return beginSession(actor.id);
}
