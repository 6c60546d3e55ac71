import { randomUUID } from 'node:crypto';
import { hashPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { conflict } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import type { Role } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';

/** better-auth's name for an account that signs in with a password. */
export const PASSWORD_PROVIDER = 'credential';

export const passwordSchema = z.string().min(12, 'Use at least 12 characters.').max(128);

export const newUserSchema = z.object({
  name: labelSchema,
  email: labelSchema.toLowerCase().pipe(z.email('This is not an email address.')),
  password: passwordSchema,
});

/** Hashing is slow by design, so it is done before the transaction that `insertUser` needs. */
export async function withHashedPassword<User extends { password: string }>({
  password,
  ...user
}: User) {
  return { ...user, passwordHash: await hashPassword(password) };
}

export async function insertUser(
  tx: Transaction,
  { passwordHash, ...user }: { name: string; email: string; role: Role; passwordHash: string },
): Promise<string> {
  const id = randomUUID();
  const { count } = await tx.user.createMany({ data: { id, ...user }, skipDuplicates: true });
  if (count === 0) throw conflict(`There is already a user ${user.email}.`, 'email');
  await tx.account.create({
    data: {
      id: randomUUID(),
      userId: id,
      accountId: id,
      providerId: PASSWORD_PROVIDER,
      password: passwordHash,
    },
  });
  return id;
}

/** Also ends the user's sessions, in case the old password had leaked. */
export async function replacePassword(
  tx: Transaction,
  userId: string,
  passwordHash: string,
): Promise<void> {
  await tx.account.updateMany({
    where: { userId, providerId: PASSWORD_PROVIDER },
    data: { password: passwordHash },
  });
  await tx.session.deleteMany({ where: { userId } });
}
