import { describe, expect, it } from 'vitest';
import { flavor } from '@/test/builders';
import { loginAs, useLab } from '@/test/openstack-tapes';
import { createCommand } from '@/test/openstack-tapes/actors';

const lab = await useLab('check');
const check = (changes) => lab.connect(changes).check();
const problem = (kind, text) => ({
  ok: false,
  problem: kind,
  message: expect.stringContaining(text),
});

describe('checking a connection', () => {
  it.each(['', '/', '/v3', '/v3/'])('passes with "%s" after the address', async (ending) => {
    expect(await check({ url: lab.access.url + ending })).toEqual({
      ok: true,
      summary: 'Nova 2.93, 6 hosts, signed in as admin',
      choices: {
        images: expect.arrayContaining([{ id: lab.access.image, name: 'lab-linux' }]),
        networks: [{ id: lab.access.network, name: 'lab-net' }],
      },
    });
  });

  it('passes without Glance, which only a create needs', async () => {
    lab.answer(/\/image\//, () => ({ status: 503 }));
    expect(await check()).toMatchObject({ ok: true, choices: { images: undefined } });
  });

  it.each([
    ['tina', 'telco'],
    ['auditor', 'admin'],
  ])('finds that %s lacks rights', async (user, project) => {
    expect(await check({ login: loginAs(user, project) })).toEqual(problem('rights', 'admin role'));
  });

  it('finds a wrong login, and repeats no secret that Keystone quotes', async () => {
    const login = loginAs('nobody', 'admin', 'hunter2');
    expect(await check({ login })).toEqual(problem('login', 'Check the user'));
    lab.answer(/auth\/tokens/, () => ({ status: 500, body: { error: { message: 'hunter2' } } }));
    expect(JSON.stringify(await check({ login }))).not.toContain('hunter2');
  });

  it('finds a wrong address or region', async () => {
    const url = lab.access.url.replace('identity', 'image');
    expect(await check({ url })).toEqual(problem('address', 'is not Keystone'));
    expect(await check({ region: 'Mars' })).toEqual(problem('address', 'Its regions: RegionOne.'));
  });

  it('asks which region is meant, if there are several', async () => {
    expect((await check({ region: null, interface: 'internal' })).ok).toBe(true);
    lab.alter(/auth\/tokens/, ({ token }) => {
      for (const { endpoints } of token.catalog)
        endpoints.push({ ...endpoints[0], region_id: 'Two' });
    });
    expect(await check({ region: null })).toEqual(problem('address', 'RegionOne and Two'));
  });

  it('refuses a Nova that is too old', async () => {
    lab.alter(/v2\.1\/$/, ({ version }) => Object.assign(version, { version: '2.79' }));
    expect(await check()).toEqual(problem('address', 'needs 2.87'));
  });

  it.each([
    ['2.88', 'compute 2.88'],
    ['2.104', 'compute 2.100'],
  ])('speaks to a Nova that offers %s in %s', async (offered, spoken) => {
    lab.alter(/v2\.1\/$/, ({ version }) => Object.assign(version, { version: offered }));
    lab.answer(/os-services/, () => ({ status: 403 }));
    await check();
    expect(lab.requests.at(-1).headers['openstack-api-version']).toBe(spoken);
  });
});

describe('an application credential', () => {
  it('signs in, and creates servers only in its own project', async () => {
    const post = (path, body, headers = {}) =>
      fetch(`${lab.access.url}/v3${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify(body),
      });
    const { user, password, project } = lab.access.login;
    const identity = { methods: ['password'], password: { user: { ...user, password } } };
    const signedIn = await post('/auth/tokens', { auth: { identity, scope: { project } } });
    const path = `/users/${(await signedIn.json()).token.user.id}/application_credentials`;
    const headers = { 'x-auth-token': signedIn.headers.get('x-subject-token') };
    const secret = crypto.randomUUID();
    const made = await post(
      path,
      { application_credential: { name: 'headroom', secret } },
      headers,
    );
    const { id } = (await made.json()).application_credential;

    const login = { method: 'application-credential', credential: { id }, secret };
    expect((await check({ login })).ok).toBe(true);
    const sending = lab
      .connect({ login })
      .send(createCommand('web-9', flavor(1, 2, {}, { cloudId: '101' }), 'cmp-05'));
    await expect(sending).rejects.toThrow('only in its own project, admin');

    await fetch(`${lab.access.url}/v3${path}/${id}`, { method: 'DELETE', headers });
    expect(await check({ login })).toEqual(problem('login', 'has not expired'));
  });
});
