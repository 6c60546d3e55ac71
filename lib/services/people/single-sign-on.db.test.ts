import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startIdentityProvider } from '@/test/identity-provider';
import { ADMIN, actorOf, useRuntime } from '@/test/services';
import { beginSignOn, finishSignOn } from './single-sign-on';
import { createUser, listUsers, updateUser } from './users';

useRuntime();

let provider = null;
beforeAll(async () => {
  provider = await startIdentityProvider(runtime().settings.url);
});
afterAll(() => provider.stop());

function configure(changes = {}) {
  runtime().settings.oidc = readSettings({ ...provider.settings, ...changes }, false).oidc;
}

beforeEach(async () => {
  configure();
  await runtime().db.user.deleteMany();
});

const person = (sub, groups = [], claims = {}) => ({
  sub,
  name: sub,
  email: `${sub}@test.example`,
  email_verified: true,
  groups,
  ...claims,
});

/** Follows the provider's redirects as a browser would, until they lead back to us. */
async function visitProvider(claims) {
  provider.person = claims;
  const { url, proof } = await beginSignOn();
  const jar = [];
  let next = new URL(url);
  while (next.origin === provider.settings.HEADROOM_OIDC_ISSUER) {
    const { headers } = await fetch(next, {
      redirect: 'manual',
      headers: { cookie: jar.join('; ') },
    });
    jar.unshift(...headers.getSetCookie().map((cookie) => cookie.split(';')[0]));
    next = new URL(headers.get('location'), next);
  }
  return { search: next.search, proof };
}

async function signOn(claims) {
  const { search, proof } = await visitProvider(claims);
  const { refusal, cookies } = await finishSignOn(search, proof);
  return refusal ?? { cookies, ...(await actorOf(cookies)) };
}

test('the highest mapped group gives the role, and a stranger leaves no trace', async () => {
  expect(await signOn(person('both', ['deputies', 'cloud-ops']))).toMatchObject({ role: 'admin' });
  expect(await signOn(person('one', 'deputies'))).toMatchObject({ role: 'reviewer' });
  expect(await signOn(person('stranger', ['students']))).toBe('unknown');
  expect(await listUsers(ADMIN)).toHaveLength(2);

  configure({ HEADROOM_OIDC_UNKNOWN_USERS: 'tenant' });
  expect(await signOn(person('stranger', ['students']))).toMatchObject({ role: 'tenant' });
});

test('groups may sit in a nested claim', async () => {
  configure({ HEADROOM_OIDC_GROUPS_CLAIM: 'realm_access.roles' });
  const claims = { realm_access: { roles: ['committee'] } };
  expect(await signOn(person('nested', ['cloud-ops'], claims))).toMatchObject({ role: 'reviewer' });
});

test('leaving the group takes the role away, from open sessions too', async () => {
  const { cookies } = await signOn(person('leaver', ['committee']));
  expect(await signOn(person('leaver'))).toBe('unknown');
  expect(await actorOf(cookies)).toMatchObject({ role: 'tenant' });
});

test('groups cannot remove the last administrator', async () => {
  const { cookies } = await signOn(person('only', ['cloud-ops']));
  expect(await signOn(person('only', ['committee']))).toBe('last-admin');
  expect(await actorOf(cookies)).toMatchObject({ role: 'admin' });
});

test('a user whom an administrator made needs no group, but a verified address', async () => {
  const made = { name: 'Made', email: 'made@test.example', role: 'reviewer' };
  const id = await createUser(ADMIN, made);
  for (const verified of [false, undefined]) {
    const claims = { email: made.email, email_verified: verified };
    expect(await signOn(person('other', ['committee'], claims))).toBe('email');
  }
  expect(await signOn(person('made'))).toMatchObject({ id, role: 'reviewer' });
  expect(await signOn(person('made', [], { email: 'new@test.example' }))).toMatchObject({ id });

  await updateUser(ADMIN, id, { ...made, disabled: true }, 1);
  expect(await signOn(person('made', ['cloud-ops']))).toBe('disabled');
});

test('a code works once, and only in the browser that asked for it', async () => {
  const other = await visitProvider(person('ops', ['cloud-ops']));
  const { search, proof } = await visitProvider(person('ops', ['cloud-ops']));
  expect(await finishSignOn(search, undefined)).toEqual({ refusal: 'expired' });
  expect(await finishSignOn(search, other.proof)).toEqual({ refusal: 'provider' });
  expect(await finishSignOn(search, proof)).toHaveProperty('cookies');
  expect(await finishSignOn(search, proof)).toEqual({ refusal: 'provider' });
});

test('a provider that refuses the person, or our secret, lets nobody in', async () => {
  expect(await signOn(null)).toBe('provider');
  configure({ HEADROOM_OIDC_CLIENT_SECRET: 'wrong' });
  expect(await signOn(person('ops', ['cloud-ops']))).toBe('provider');
});

test.each([
  [{ HEADROOM_OIDC_ISSUER: 'http://login.example' }, 'HEADROOM_OIDC_ISSUER'],
  [{ HEADROOM_OIDC_CLIENT_ID: '' }, 'HEADROOM_OIDC_CLIENT_ID'],
  [{ HEADROOM_OIDC_SCOPES: 'email,openid' }, 'HEADROOM_OIDC_SCOPES'],
])('the wrong setting %o names itself', (changes, name) => {
  expect(() => configure(changes)).toThrow(name);
});
