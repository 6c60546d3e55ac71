import { hashPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { conflict, notFound, parseInput, stale } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { type Actor, ROLE_LABELS, ROLES } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { User } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { audit } from '../audit';
import { OIDC_PROVIDER } from './links';
import {
  insertUser,
  newUserSchema,
  PASSWORD_PROVIDER,
  passwordSchema,
  withHashedPassword,
} from './passwords';
import { resetPassword } from './reset-password';

export interface UserView extends Actor {
  disabled: boolean;
  /** What an edit form must send back. */
  version: number;
  projects: string[];
  hasPassword: boolean;
  /** To a person at the identity provider. */
  isLinked: boolean;
  roleFromGroups: boolean;
  lapsesAt: Date | null;
}

export const createUserSchema = newUserSchema.extend({ role: z.enum(ROLES) });

const updateSchema = z.object({
  name: labelSchema,
  /** Left out to keep the address. */
  email: newUserSchema.shape.email.optional(),
  role: z.enum(ROLES),
  disabled: z.boolean(),
  /** Left out to keep the password. */
  password: passwordSchema.optional(),
});

export async function listUsers(actor: Actor): Promise<UserView[]> {
  authorise(actor, 'administer');
  const users = await runtime().db.user.findMany({
    include: { memberships: true, accounts: { select: { providerId: true } } },
    orderBy: { email: 'asc' },
  });
  return users.map((user) => {
    const { id, name, email, role, disabled, version, roleFromGroups, lapsesAt } = user;
    const providers = user.accounts.map(({ providerId }) => providerId);
    return {
      id,
      name,
      email,
      role,
      disabled,
      version,
      projects: user.memberships.map(({ projectName }) => projectName),
      hasPassword: providers.includes(PASSWORD_PROVIDER),
      isLinked: providers.includes(OIDC_PROVIDER),
      roleFromGroups,
      lapsesAt,
    };
  });
}

export async function createUser(actor: Actor, input: unknown): Promise<string> {
  authorise(actor, 'administer');
  const schema = runtime().settings.oidc
    ? createUserSchema.partial({ password: true })
    : createUserSchema;
  const user = await withHashedPassword(parseInput(schema, input));
  return runtime().db.$transaction(async (tx) => {
    const id = await insertUser(tx, user);
    await audit(tx, actor, {
      action: 'user.create',
      summary: `Created ${user.email} as ${ROLE_LABELS[user.role]}`,
    });
    return id;
  });
}

export async function updateUser(
  actor: Actor,
  id: string,
  input: unknown,
  version: number,
): Promise<void> {
  authorise(actor, 'administer');
  const { password, ...fields } = parseInput(updateSchema, input);
  const passwordHash = password && (await hashPassword(password));
  await changeUser(id, async (tx, user) => {
    if (user.version !== version) throw stale(user.email);
    const { email = user.email } = fields;
    if (await tx.user.count({ where: { email, id: { not: id } } }))
      throw conflict(`There is already a user ${email}.`, 'email');
    await tx.user.update({ where: { id }, data: { ...fields, version: version + 1 } });
    if (passwordHash) await resetPassword(tx, actor, { id, email }, passwordHash);
    if (fields.disabled) await tx.session.deleteMany({ where: { userId: id } });
    const facts = [
      ROLE_LABELS[fields.role],
      email !== user.email && `new address ${email}`,
      fields.disabled && 'disabled',
      password && 'new password',
    ];
    await audit(tx, actor, {
      action: 'user.update',
      summary: `Changed ${user.email}: ${facts.filter(Boolean).join(', ')}`,
    });
  });
}

/** For a person whom the provider has made anew, or who no longer comes through it. */
export async function unlinkUser(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'administer');
  await changeUser(id, async (tx, user) => {
    await tx.account.deleteMany({ where: { userId: id, providerId: OIDC_PROVIDER } });
    await tx.session.deleteMany({ where: { userId: id } });
    await tx.user.update({
      where: { id },
      data: { confirmedAt: null, lapsesAt: null, version: { increment: 1 } },
    });
    await audit(tx, actor, {
      action: 'user.update',
      summary: `Unlinked ${user.email} from the identity provider`,
    });
  });
}

export async function deleteUser(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'administer');
  await changeUser(id, async (tx, user) => {
    await tx.user.delete({ where: { id } });
    await audit(tx, actor, { action: 'user.delete', summary: `Deleted ${user.email}` });
  });
}

/** Changes a user, unless that would leave no administrator. */
export function changeUser<T>(
  id: string,
  work: (tx: Transaction, user: User) => Promise<T>,
): Promise<T> {
  return runtime().db.$transaction(async (tx) => {
    // Without the lock, two administrators could each remove the other.
    await tx.$queryRaw`SELECT id FROM "User" WHERE role = 'admin' OR id = ${id} ORDER BY id FOR UPDATE`;
    const user = await tx.user.findUnique({ where: { id } });
    if (!user) throw notFound('That user');
    const result = await work(tx, user);
    if (user.role === 'admin' && (await countAdmins(tx)) === 0)
      throw conflict(`${user.email} is the last administrator.`);
    return result;
  });
}

export function countAdmins(tx: Transaction): Promise<number> {
  return tx.user.count({ where: { role: 'admin', disabled: false } });
}
