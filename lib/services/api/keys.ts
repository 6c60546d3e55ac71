import { createHash, randomBytes } from 'node:crypto';
import { z } from 'zod';
import {
  KEY_ROLE_LABELS,
  KEY_ROLES,
  type KeyRole,
  type KeyStatus,
  keyRolesFor,
  LONGEST_KEY_DAYS,
  statusOfKey,
} from '@/lib/model/api-key';
import { DAY_MS, dateOf } from '@/lib/model/dates';
import { conflict, HeadroomError, notFound, parseInput } from '@/lib/model/errors';
import { labelSchema } from '@/lib/model/fields';
import { may } from '@/lib/model/permissions';
import type { Actor, Role } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { Prisma } from '@/lib/platform/database/generated/client';
import { runtime } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { audit } from '../audit';

/** Lets people and secret scanners know a key when they see one. */
const MARK = 'hrk_';
const PREFIX_LENGTH = MARK.length + 6;
const MOST_LIVE_KEYS = 50;

/** How long a revoked or expired key stays in the list. */
const LISTED_DAYS = 90;

export const newKeySchema = z.strictObject({
  name: labelSchema.max(64),
  role: z.enum(KEY_ROLES),
  days: z.int().min(1).max(LONGEST_KEY_DAYS),
});

export interface KeyView {
  id: string;
  name: string;
  prefix: string;
  role: KeyRole;
  owner: { email: string; role: Role };
  status: KeyStatus;
  expiresAt: Date;
  lastUsedAt: Date | null;
}

export function hashOfSecret(secret: string): string {
  return createHash('sha256').update(secret).digest('hex');
}

export function labelOfKey({ name, prefix }: { name: string; prefix: string }): string {
  return `${name} (${prefix})`;
}

/** Gives the secret. Only its hash is kept, so it cannot be shown again. */
export async function createKey(actor: Actor, input: unknown): Promise<string> {
  authorise(actor, 'self-service');
  const { name, role, days } = parseInput(newKeySchema, input);
  if (!keyRolesFor(actor.role).includes(role))
    throw new HeadroomError('forbidden', 'A key cannot do more than its owner may.', 'role');
  const secret = MARK + randomBytes(32).toString('hex');
  const key = {
    name,
    role,
    prefix: secret.slice(0, PREFIX_LENGTH),
    expiresAt: new Date(Date.now() + days * DAY_MS),
  };
  await runtime().db.$transaction(async (tx) => {
    const live = await tx.apiKey.count({
      where: { userId: actor.id, revokedAt: null, expiresAt: { gt: new Date() } },
    });
    if (live >= MOST_LIVE_KEYS) throw conflict(`You have ${live} keys. Revoke one first.`);
    await tx.apiKey.create({ data: { ...key, userId: actor.id, hash: hashOfSecret(secret) } });
    await audit(tx, actor, {
      action: 'key.create',
      summary: `Created the API key ${labelOfKey(key)}: ${KEY_ROLE_LABELS[role]}, until ${dateOf(key.expiresAt)}`,
    });
  });
  return secret;
}

/** Anyone may revoke their own key, and an administrator anyone's. */
export function revokeKey(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'self-service');
  return runtime().db.$transaction(async (tx) => {
    const where = { id, ...(!may(actor, 'administer') && { userId: actor.id }) };
    const isPossible = z.uuid().safeParse(id).success;
    const key = isPossible && (await tx.apiKey.findFirst({ where }));
    if (!key) throw notFound('That key');
    await revokeKeys(tx, actor, { id });
  });
}

/** Gives how many were not revoked already. */
export async function revokeKeys(
  tx: Transaction,
  by: Actor,
  which: { id: string } | { userId: string },
): Promise<number> {
  const keys = await tx.apiKey.updateManyAndReturn({
    where: { ...which, revokedAt: null },
    data: { revokedAt: new Date() },
    include: { user: true },
  });
  for (const key of keys) {
    await audit(tx, by, {
      action: 'key.revoke',
      summary: `Revoked the API key ${labelOfKey(key)} of ${key.user.email}`,
    });
  }
  return keys.length;
}

/** Not the owner's to decide: the key may have been taken from them after the backup was made. */
export async function enableKey(actor: Actor, id: string): Promise<void> {
  authorise(actor, 'administer');
  await runtime().db.$transaction(async (tx) => {
    const isPossible = z.uuid().safeParse(id).success;
    const key =
      isPossible && (await tx.apiKey.findFirst({ where: { id }, include: { user: true } }));
    if (!key) throw notFound('That key');
    if (key.revokedAt) throw conflict('That key has been revoked.');
    if (!key.suspended) return;
    await tx.apiKey.update({ where: { id }, data: { suspended: false } });
    await audit(tx, actor, {
      action: 'key.enable',
      summary: `Enabled the restored API key ${labelOfKey(key)} of ${key.user.email}`,
    });
  });
}

export function listOwnKeys(actor: Actor): Promise<KeyView[]> {
  authorise(actor, 'self-service');
  return findKeys({ userId: actor.id });
}

export async function listAllKeys(actor: Actor): Promise<KeyView[]> {
  authorise(actor, 'administer');
  return findKeys({});
}

async function findKeys(where: Prisma.ApiKeyWhereInput): Promise<KeyView[]> {
  const now = new Date();
  const recent = { gt: new Date(now.getTime() - LISTED_DAYS * DAY_MS) };
  const keys = await runtime().db.apiKey.findMany({
    where: { ...where, expiresAt: recent, OR: [{ revokedAt: null }, { revokedAt: recent }] },
    include: { user: true },
    orderBy: { createdAt: 'desc' },
  });
  return keys.map((key) => {
    const { id, name, prefix, role, expiresAt, lastUsedAt, user } = key;
    const owner = { email: user.email, role: user.role };
    return { id, name, prefix, role, expiresAt, lastUsedAt, owner, status: statusOfKey(key, now) };
  });
}

/** The address that people open, for examples that can be pasted. */
export function consoleUrl(): string {
  return runtime().settings.url;
}
