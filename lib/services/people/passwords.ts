import { randomUUID } from 'node:crypto';
import { hashPassword, verifyPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { conflict } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import type { Role } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { User } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';

/** better-auth's name for an account that signs in with a password. */
export const PASSWORD_PROVIDER = 'credential';

export const passwordSchema = z.string().min(12, 'Use at least 12 characters.').max(128);

export const newUserSchema = z.object({
  name: labelSchema,
  email: labelSchema
    .toLowerCase()
    .pipe(z.email('This is not an email address.'))
    .meta({ format: 'email' }),
  password: passwordSchema,
});

/** Hashing is slow by design, so it is done before the transaction that `insertUser` needs. */
export async function withHashedPassword<Entered extends { password?: string }>({
  password,
  ...user
}: Entered) {
  return { ...user, passwordHash: password && (await hashPassword(password)) };
}

/** A user with no password signs in by other means. */
export async function insertUser(
  tx: Transaction,
  { passwordHash, ...user }: { name: string; email: string; role: Role; passwordHash?: string },
): Promise<string> {
  const id = randomUUID();
  const { count } = await tx.user.createMany({ data: { id, ...user }, skipDuplicates: true });
  if (count === 0) throw conflict(`There is already a user ${user.email}.`, 'email');
  if (passwordHash) await replacePassword(tx, id, passwordHash);
  return id;
}

/** Also ends the user's sessions, in case the old password had leaked. */
export async function replacePassword(
  tx: Transaction,
  userId: string,
  passwordHash: string,
): Promise<void> {
  const account = { providerId: PASSWORD_PROVIDER, accountId: userId };
  await tx.account.upsert({
    where: { providerId_accountId: account },
    create: { id: randomUUID(), userId, ...account, password: passwordHash },
    update: { password: passwordHash },
  });
  await tx.session.deleteMany({ where: { userId } });
}

export async function hasPassword(userId: string): Promise<boolean> {
  const where = { userId, providerId: PASSWORD_PROVIDER };
  return (await runtime().db.account.count({ where })) > 0;
}

/** The enabled user who has this address and password. */
export async function ownerOfPassword(address: string, password: string): Promise<User | null> {
  const email = newUserSchema.shape.email.safeParse(address).data;
  if (!email || !passwordSchema.safeParse(password).success) return null;
  const account = await runtime().db.account.findFirst({
    where: { providerId: PASSWORD_PROVIDER, user: { email, disabled: false } },
    include: { user: true },
  });
  if (!account?.password) {
    // As slow as a real check, so that the time does not tell which addresses exist.
    await hashPassword(password);
    return null;
  }
  return (await verifyPassword({ hash: account.password, password })) ? account.user : null;
}
