import { generateKeyPairSync } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { readSettings } from '@/lib/platform/settings';
import { startIdentityProvider } from '@/test/identity-provider';
import { ADMIN, actorOf, useRuntime } from '@/test/services';
import { authenticate } from '../api/authenticate';
import { createKey } from '../api/keys';
import { listNotifications } from '../notifications/inbox';
import { createFirstAdmin, isSetupToken, issueSetupToken } from './first-admin';
import { warnOfLapses } from './lapse';
import { link } from './links';
import { recoverAdmin } from './reset-password';
import { signIn } from './sessions';
import { beginOwnLink, beginSignOn, finishSignOn } from './single-sign-on';
import { createUser, listUsers, unlinkUser, updateUser } from './users';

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
  Object.assign(provider, { accessToken: null, authMethods: null });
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
async function visitProvider(claims, flow = beginSignOn()) {
  provider.person = claims;
  const { url, proof } = await flow;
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

const PASSWORD = 'correct horse battery';

async function localUser(name, role) {
  const made = { name, email: `${name}@test.example`, role };
  return { ...made, id: await createUser(ADMIN, { ...made, password: PASSWORD }) };
}

async function edit(id, changes) {
  const { version, ...user } = (await listUsers(ADMIN)).find((each) => each.id === id);
  await updateUser(ADMIN, id, { ...user, ...changes }, version);
}

const outcomeOf = (attempt) =>
  attempt.then(
    () => 'works',
    ({ message }) => message,
  );

/** Gives a function that tries the new key. */
async function keyOf(owner) {
  const secret = await createKey(owner, { name: 'script', role: 'tenant', days: 730 });
  const headers = new Headers({ authorization: `Bearer ${secret}` });
  return () => outcomeOf(authenticate(headers, 'rest'));
}

function passDays(days) {
  vi.setSystemTime(Date.now() + days * DAY_MS);
  onTestFinished(() => vi.useRealTimers());
}

test('the highest mapped group gives the role, and a stranger leaves no trace', async () => {
  expect(await signOn(person('both', ['deputies', 'cloud-ops']))).toMatchObject({ role: 'admin' });
  expect(await signOn(person('one', 'deputies'))).toMatchObject({ role: 'reviewer' });
  expect(await signOn(person('stranger', ['students']))).toBe('unknown');
  expect(await listUsers(ADMIN)).toHaveLength(2);

  configure({ HEADROOM_OIDC_UNKNOWN_USERS: 'tenant' });
  expect(await signOn(person('stranger', ['students']))).toMatchObject({ role: 'tenant' });
});

test('operators and viewers come by their groups, and follow a change of them', async () => {
  configure({ HEADROOM_OIDC_OPERATOR_GROUPS: 'on-call', HEADROOM_OIDC_VIEWER_GROUPS: 'helpdesk' });
  expect(await signOn(person('shift', ['helpdesk', 'on-call']))).toMatchObject({
    role: 'operator',
  });
  expect(await signOn(person('shift', ['helpdesk']))).toMatchObject({ role: 'viewer' });
});

test('groups may sit in a nested claim', async () => {
  configure({ HEADROOM_OIDC_GROUPS_CLAIM: 'realm_access.roles' });
  const claims = { realm_access: { roles: ['committee'] } };
  expect(await signOn(person('nested', ['cloud-ops'], claims))).toMatchObject({ role: 'reviewer' });
});

test('roles in the access token count, once it is verified', async () => {
  configure({ HEADROOM_OIDC_GROUPS_CLAIM: 'realm_access.roles' });
  const claims = { realm_access: { roles: ['committee'] } };
  provider.accessToken = { claims };
  const { cookies } = await signOn(person('member'));

  const { privateKey: key } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  for (const token of [
    { claims, key },
    { claims: { ...claims, sub: 'another' } },
    { claims: { ...claims, iss: 'https://another.example' } },
  ]) {
    provider.accessToken = token;
    expect(await signOn(person('member'))).toBe('provider');
  }
  expect(await actorOf(cookies)).toMatchObject({ role: 'reviewer' });

  // Entra's are for Microsoft Graph, and nobody else can verify them.
  provider.accessToken = { claims: {}, key };
  configure({ HEADROOM_OIDC_UNKNOWN_USERS: 'tenant' });
  expect(await signOn(person('other', [], { groups: undefined }))).toMatchObject({
    role: 'tenant',
  });
});

test('groups that the provider withholds refuse the sign-in, and change nothing', async () => {
  await localUser('spare', 'admin');
  const admin = await signOn(person('busy', ['cloud-ops']));
  const tryKey = await keyOf(admin);
  const pointer = {
    groups: undefined,
    _claim_names: { groups: 'src1' },
    _claim_sources: { src1: { endpoint: 'https://graph.example/getMemberObjects' } },
  };
  expect(await signOn(person('busy', [], pointer))).toBe('too-many-groups');
  expect(await actorOf(admin.cookies)).toMatchObject({ role: 'admin' });
  expect(await tryKey()).toBe('works');
});

test.each([
  [['client_secret_basic', 'client_secret_post'], '', 'client_secret_post'],
  [['client_secret_basic'], '', 'client_secret_basic'],
  [['client_secret_basic', 'client_secret_post'], 'client_secret_basic', 'client_secret_basic'],
])('offered %j, and set to %j, the secret goes by %s', async (offered, setting, used) => {
  provider.authMethods = offered;
  configure({ HEADROOM_OIDC_AUTH_METHOD: setting });
  expect(await signOn(person('ops', ['cloud-ops']))).toMatchObject({ role: 'admin' });
  expect(provider.authMethodUsed).toBe(used);
});

test('a refusal for want of a group ends sessions, keys and the password', async () => {
  const { email } = await localUser('leaver', 'tenant');
  const leaver = await signOn(person('leaver', ['committee']));
  const tryKey = await keyOf(leaver);
  expect(await signOn(person('leaver'))).toBe('unknown');
  expect(await actorOf(leaver.cookies)).toBeNull();
  await expect(signIn(email, PASSWORD)).rejects.toThrow('lapsed');
  expect(await listUsers(ADMIN)).toMatchObject([{ role: 'tenant' }]);

  expect(await signOn(person('leaver', ['committee']))).toMatchObject({ role: 'reviewer' });
  expect(await actorOf(leaver.cookies)).toBeNull();
  expect(await tryKey()).toContain('revoked');
});

test('the last administrator is shut out likewise, and the command line lets them back', async () => {
  const { email, cookies } = await signOn(person('only', ['cloud-ops']));
  expect(await signOn(person('only'))).toBe('unknown');
  expect(await actorOf(cookies)).toBeNull();
  await recoverAdmin(ADMIN, email, PASSWORD);
  expect(await actorOf(await signIn(email, PASSWORD))).toMatchObject({ role: 'admin' });
});

test('an edited role does not outlive the groups', async () => {
  await localUser('spare', 'admin');
  const { id } = await signOn(person('edited', ['committee']));
  await edit(id, { role: 'admin' });
  expect(await signOn(person('edited'))).toBe('unknown');
  await edit(id, { role: 'admin' });
  expect(await signOn(person('edited'))).toBe('unknown');
  expect(await listUsers(ADMIN)).toMatchObject([
    { id, role: 'tenant', isLinked: true, hasPassword: false },
    { name: 'spare', isLinked: false, hasPassword: true },
  ]);
});

test('where everyone is admitted, only a role given outside the groups stands', async () => {
  configure({ HEADROOM_OIDC_UNKNOWN_USERS: 'tenant' });
  await localUser('spare', 'admin');
  const { id } = await signOn(person('edited', ['committee']));
  await edit(id, { role: 'admin' });
  expect(await signOn(person('edited'))).toMatchObject({ role: 'tenant' });
  await edit(id, { role: 'reviewer' });
  expect(await signOn(person('edited'))).toMatchObject({ role: 'reviewer' });
});

test.each([true, undefined])(
  "whoever is given a leaver's address (verified: %s) stays out of their account",
  async (verified) => {
    const admin = await localUser('admin', 'admin');
    const { id, email } = await signOn(person('leaver', ['committee']));
    const newcomer = person('newcomer', ['committee'], { email, email_verified: verified });
    expect([await signOn(newcomer), await signOn(newcomer)]).toEqual(['taken', 'taken']);
    expect(await listNotifications(admin)).toMatchObject([
      { title: `Someone else tried to sign in as ${email}`, href: `/users?edit=${id}` },
    ]);

    await expect(edit(id, { email: admin.email })).rejects.toMatchObject({ field: 'email' });
    await edit(id, { email: 'former@test.example' });
    const admitted = await signOn(newcomer);
    expect(admitted).toMatchObject({ email });
    expect(admitted.id).not.toBe(id);
  },
);

test('of two people who come at once with one address, one gets its user', async () => {
  const { email } = await localUser('shared', 'tenant');
  const first = await visitProvider(person('first', [], { email }));
  const second = await visitProvider(person('second', [], { email }));
  const outcomes = await Promise.all(
    [first, second].map(({ search, proof }) => finishSignOn(search, proof)),
  );
  expect(outcomes.flatMap(({ refusal }) => refusal ?? [])).toEqual(['taken']);
});

test('a disabled user is not linked to whoever has its address', async () => {
  const { id } = await localUser('gone', 'tenant');
  await edit(id, { disabled: true });
  expect(await signOn(person('gone', ['committee']))).toBe('disabled');
  expect(await listUsers(ADMIN)).toMatchObject([{ isLinked: false, role: 'tenant' }]);
});

test('of two stored subjects the first is the owner, until an administrator unlinks', async () => {
  const { id, email } = await signOn(person('first', ['committee']));
  await link(runtime().db, id, { issuer: runtime().settings.oidc.issuer, subject: 'second' });
  const second = person('second', ['committee'], { email });
  expect(await signOn(second)).toBe('taken');
  const { cookies } = await signOn(person('first', ['committee']));

  await unlinkUser(ADMIN, id);
  expect(await actorOf(cookies)).toBeNull();
  expect(await signOn(second)).toMatchObject({ id });
});

test('a user of an earlier provider is found by address, unless they had lapsed', async () => {
  const [stayer, leaver] = [
    await localUser('stayer', 'tenant'),
    await localUser('leaver', 'tenant'),
  ];
  const { db } = runtime();
  for (const { id, name } of [stayer, leaver])
    await link(db, id, { issuer: 'https://earlier.example', subject: name });
  await db.user.update({ where: { id: leaver.id }, data: { lapsesAt: new Date() } });
  expect(await signOn(person('stayer'))).toMatchObject({ id: stayer.id });
  expect(await signOn(person('leaver'))).toBe('taken');
});

test('a new person needs an address, but not a verified one', async () => {
  const unverified = person('new', ['committee'], { email_verified: false });
  expect(await signOn(unverified)).toMatchObject({ role: 'reviewer' });
  expect(await signOn(person('blank', ['committee'], { email: undefined }))).toBe('no-email');
});

test('a signed-in user links their own account with their password, whatever the address', async () => {
  const [admin, other] = [await localUser('admin', 'admin'), await localUser('other', 'tenant')];
  const atEntra = person('entra', [], { email: 'work@test.example', email_verified: undefined });
  async function linkAs(asker, signedIn = asker) {
    const { search, proof } = await visitProvider(atEntra, beginOwnLink(asker, PASSWORD));
    return (await finishSignOn(search, proof, signedIn)).refusal;
  }
  await expect(beginOwnLink(admin, 'not the password')).rejects.toMatchObject({ field: 'current' });
  expect([await linkAs(other, admin), await linkAs(admin, null)]).toEqual(['expired', 'expired']);
  const unasked = await visitProvider(atEntra);
  expect(await finishSignOn(unasked.search, unasked.proof, admin)).toEqual({ refusal: 'unknown' });

  expect(await linkAs(admin)).toBeUndefined();
  expect(await signOn(atEntra)).toMatchObject({ id: admin.id, role: 'admin' });
  expect(await linkAs(other)).toBe('linked-elsewhere');
});

test('keys and a password lapse after 30 days without single sign-on, with a week of notice', async () => {
  const [linked, local] = [await localUser('linked', 'tenant'), await localUser('local', 'tenant')];
  await signOn(person('linked'));
  const [tryKey, tryLocalKey] = [await keyOf(linked), await keyOf(local)];
  async function after(days) {
    passDays(days);
    await warnOfLapses();
    const warnings = (await listNotifications(linked)).length;
    return [warnings, await tryKey(), await outcomeOf(signIn(linked.email, PASSWORD))];
  }
  expect(await after(22)).toEqual([0, 'works', 'works']);
  expect(await after(1)).toEqual([1, 'works', 'works']);
  expect(await after(6)).toEqual([1, 'works', 'works']);
  const cookies = await signIn(linked.email, PASSWORD);
  const lapsed = expect.stringContaining('lapsed');
  expect(await after(1)).toEqual([1, lapsed, lapsed]);
  expect(await actorOf(cookies)).toBeNull();
  expect(await tryLocalKey()).toBe('works');

  await signOn(person('linked'));
  expect(await after(0)).toEqual([1, 'works', 'works']);
  expect(await after(100), 'time with the server off is no notice').toEqual([2, 'works', 'works']);
});

test('nothing lapses where single sign-on has been switched off', async () => {
  const tryKey = await keyOf(await signOn(person('former', ['committee'])));
  runtime().settings.oidc = undefined;
  for (const days of [30, 30]) {
    passDays(days);
    await warnOfLapses();
  }
  expect(await tryKey()).toBe('works');
});

test('the set-up link works for as long as there is no administrator', async () => {
  const token = await issueSetupToken();
  await signOn(person('early', ['committee']));
  const first = { name: 'First', email: 'first@test.example', password: PASSWORD };
  expect(await actorOf(await createFirstAdmin(token, first))).toMatchObject({ role: 'admin' });

  await runtime().db.user.deleteMany();
  const unused = await issueSetupToken();
  await signOn(person('ops', ['cloud-ops']));
  expect(await isSetupToken(unused)).toBe(false);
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
