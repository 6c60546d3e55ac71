import { hashPassword } from 'better-auth/crypto';
import { z } from 'zod';
import { conflict, notFound, parseInput, stale } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { type Actor, ROLE_LABELS, ROLES } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { User } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { requireAdmin } from '../access';
import { audit } from '../audit';
import {
  insertUser,
  newUserSchema,
  passwordSchema,
  replacePassword,
  withHashedPassword,
} from './passwords';

export interface UserView extends Actor {
  disabled: boolean;
  /** What an edit form must send back. */
  version: number;
  projects: string[];
}

const createSchema = newUserSchema.extend({ role: z.enum(ROLES) });

const updateSchema = z.object({
  name: labelSchema,
  role: z.enum(ROLES),
  disabled: z.boolean(),
  /** Left out to keep the password. */
  password: passwordSchema.optional(),
});

export async function listUsers(actor: Actor): Promise<UserView[]> {
  requireAdmin(actor);
  const users = await runtime().db.user.findMany({
    include: { memberships: true },
    orderBy: { email: 'asc' },
  });
  return users.map(({ id, name, email, role, disabled, version, memberships }) => ({
    id,
    name,
    email,
    role,
    disabled,
    version,
    projects: memberships.map((membership) => membership.projectName),
  }));
}

export async function createUser(actor: Actor, input: unknown): Promise<string> {
  requireAdmin(actor);
  const schema = runtime().settings.oidc ? createSchema.partial({ password: true }) : createSchema;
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
  requireAdmin(actor);
  const { password, ...fields } = parseInput(updateSchema, input);
  const passwordHash = password && (await hashPassword(password));
  await changeUser(id, async (tx, user) => {
    if (user.version !== version) throw stale(user.email);
    const roleFromGroups = user.roleFromGroups && fields.role === user.role;
    await tx.user.update({
      where: { id },
      data: { ...fields, roleFromGroups, version: version + 1 },
    });
    if (passwordHash) await replacePassword(tx, id, passwordHash);
    if (fields.disabled) await tx.session.deleteMany({ where: { userId: id } });
    const facts = [
      ROLE_LABELS[fields.role],
      fields.disabled && 'disabled',
      password && 'new password',
    ];
    await audit(tx, actor, {
      action: 'user.update',
      summary: `Changed ${user.email}: ${facts.filter(Boolean).join(', ')}`,
    });
  });
}

export async function deleteUser(actor: Actor, id: string): Promise<void> {
  requireAdmin(actor);
  await changeUser(id, async (tx, user) => {
    await tx.user.delete({ where: { id } });
    await audit(tx, actor, { action: 'user.delete', summary: `Deleted ${user.email}` });
  });
}

/** Changes a user, unless that would leave no administrator. */
export async function changeUser(
  id: string,
  work: (tx: Transaction, user: User) => Promise<void>,
): Promise<void> {
  await runtime().db.$transaction(async (tx) => {
    // Without the lock, two administrators could each remove the other.
    await tx.$queryRaw`SELECT id FROM "User" WHERE role = 'admin' OR id = ${id} ORDER BY id FOR UPDATE`;
    const user = await tx.user.findUnique({ where: { id } });
    if (!user) throw notFound('That user');
    await work(tx, user);
    if (
      user.role === 'admin' &&
      (await tx.user.count({ where: { role: 'admin', disabled: false } })) === 0
    ) {
      throw conflict(`${user.email} is the last administrator.`);
    }
  });
}
