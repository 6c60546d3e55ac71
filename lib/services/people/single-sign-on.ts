import { randomUUID } from 'node:crypto';
import { isHeadroomError } from '@/lib/model/errors';
import { ROLE_LABELS, type Role } from '@/lib/model/user';
import type { Transaction } from '@/lib/platform/database/client';
import type { User } from '@/lib/platform/database/generated/client';
import { beginFlow, finishFlow, type Identity } from '@/lib/platform/oidc';
import { type OidcSettings, roleOfGroups } from '@/lib/platform/oidc-settings';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { audit } from '../audit';
import { insertUser, newUserSchema } from './passwords';
import { beginSession } from './sessions';
import { changeUser } from './users';

const OIDC_PROVIDER = 'oidc';

/** Groups are read only at sign-in, so this bounds how long a change to them goes unnoticed. */
const SESSION_HOURS = 12;

export type SignOnRefusal =
  'provider' | 'expired' | 'email' | 'unknown' | 'disabled' | 'last-admin';

type Refused = { refusal: SignOnRefusal };

export function hasSingleSignOn(): boolean {
  return runtime().settings.oidc !== undefined;
}

function callbackUrl(search = ''): string {
  return `${runtime().settings.url}/sign-in/oidc/callback${search}`;
}

export async function beginSignOn(): Promise<{ url: string; proof: string } | Refused> {
  const { oidc } = runtime().settings;
  if (!oidc) return { refusal: 'provider' };
  return beginFlow(oidc, callbackUrl()).catch(blameProvider);
}

/** `search` is the query that the provider sent the browser back with. */
export async function finishSignOn(
  search: string,
  proof: string | undefined,
): Promise<{ cookies: string[] } | Refused> {
  const { oidc } = runtime().settings;
  if (!oidc || !proof) return { refusal: 'expired' };
  const identity = await finishFlow(oidc, new URL(callbackUrl(search)), proof).catch(blameProvider);
  if ('refusal' in identity) return identity;
  const outcome = await admit(oidc, identity);
  if ('refusal' in outcome) {
    const { email, groups } = identity;
    runtime().log.warn({ email, groups, ...outcome }, 'Single sign-on was refused');
    return outcome;
  }
  return { cookies: await beginSession(outcome.id, SESSION_HOURS) };
}

function blameProvider(error: unknown): Refused {
  runtime().log.error(error, 'Single sign-on failed at the identity provider');
  return { refusal: 'provider' };
}

async function admit(settings: OidcSettings, identity: Identity): Promise<User | Refused> {
  const mapped = roleOfGroups(settings, identity.groups);
  const mayJoin = mapped !== undefined || settings.admitsUnknown;
  const user = await runtime().db.$transaction((tx) => findOrCreate(tx, identity, mayJoin));
  if ('refusal' in user) return user;
  if (user.disabled) return { refusal: 'disabled' };
  // A role that an administrator gave stands until a group gives another.
  if (mapped === undefined && !user.roleFromGroups) return user;
  try {
    await takeRole(user, mapped ?? 'tenant');
  } catch (error) {
    if (isHeadroomError(error, 'conflict')) return { refusal: 'last-admin' };
    throw error;
  }
  return mayJoin ? user : { refusal: 'unknown' };
}

async function findOrCreate(
  tx: Transaction,
  identity: Identity,
  mayJoin: boolean,
): Promise<User | Refused> {
  const account = { providerId: OIDC_PROVIDER, accountId: identity.key };
  const linked = await tx.user.findFirst({ where: { accounts: { some: account } } });
  if (linked) return linked;

  const email = newUserSchema.shape.email.safeParse(identity.email).data;
  if (!email || identity.isEmailVerified === false) return { refusal: 'email' };
  const namesake = await tx.user.findUnique({ where: { email } });
  // Some providers let people type any address, and that must not open another's account.
  if (namesake && !identity.isEmailVerified) return { refusal: 'email' };
  if (!namesake && !mayJoin) return { refusal: 'unknown' };

  const name = newUserSchema.shape.name.safeParse(identity.name).data ?? email;
  const userId = namesake?.id ?? (await insertUser(tx, { name, email, role: 'tenant' }));
  await tx.account.create({ data: { id: randomUUID(), userId, ...account } });
  await audit(tx, SYSTEM, {
    action: namesake ? 'user.update' : 'user.create',
    summary: `${email} signed in through the identity provider for the first time`,
  });
  return tx.user.findUniqueOrThrow({ where: { id: userId } });
}

async function takeRole({ id, email, ...user }: User, role: Role): Promise<void> {
  if (user.role === role && user.roleFromGroups) return;
  await changeUser(id, async (tx) => {
    const data = { role, roleFromGroups: true, version: { increment: 1 } };
    await tx.user.update({ where: { id }, data });
    await audit(tx, SYSTEM, {
      action: 'user.update',
      summary: `Changed ${email}: ${ROLE_LABELS[role]}, by their groups at the identity provider`,
    });
  });
}
