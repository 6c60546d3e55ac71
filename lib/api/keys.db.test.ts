import { expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { createKey, listOwnKeys, revokeKey } from '@/lib/services/api/keys';
import { user } from '@/test/allocations';
import { client } from '@/test/api/client';
import { ADMIN, useRuntime } from '@/test/services';
import { handleMetrics } from './handle';

useRuntime();

const changeOwner = ({ owner }, data) =>
  runtime().db.user.update({ where: { id: owner.id }, data });
const statusOf = async (caller, path) => (await caller.call('GET', path)).status;

async function scrape({ secret }) {
  const headers = { authorization: `Bearer ${secret}` };
  return (await handleMetrics(new Request('http://127.0.0.1/metrics', { headers }))).status;
}

test('the secret is stored nowhere, and the audit log names the key that acted', async () => {
  const { owner, secret, ok } = await client();
  const name = `audited-${owner.id}`;
  await ok('POST', '/clusters', { name });
  await ok('DELETE', `/clusters/${name}?confirm=true`);
  const prefix = secret.slice(0, 10);
  const { items } = await ok('GET', `/audit?q=${prefix}`);
  expect(items).toMatchObject([
    { action: 'cluster.delete', actor: owner.email, apiKey: `test (${prefix})` },
    { action: 'cluster.create', cluster: name },
    { action: 'key.create', apiKey: null },
  ]);
  const stored = [items, await runtime().db.apiKey.findMany(), await listOwnKeys(owner)];
  expect(JSON.stringify(stored)).not.toContain(secret.slice(10));
});

test('nobody makes a key above their own role, and a lesser key stays lesser', async () => {
  const refused = {
    tenant: ['admin', 'reviewer', 'metrics'],
    reviewer: ['admin', 'metrics', 'viewer'],
    operator: ['admin', 'reviewer'],
    viewer: ['admin', 'operator', 'tenant'],
  };
  for (const [ownerRole, roles] of Object.entries(refused)) {
    for (const role of roles) {
      const making = createKey(await user(ownerRole), { name: 'x', role, days: 1 });
      await expect(making).rejects.toMatchObject({ code: 'forbidden' });
    }
  }
  const lesser = await client('admin', { keyRole: 'tenant' });
  expect(await statusOf(lesser, '/clusters')).toBe(403);
  expect((await lesser.ok('GET', '/projects')).items).toEqual([]);

  const promoted = await client('tenant');
  await changeOwner(promoted, { role: 'admin' });
  expect(await statusOf(promoted, '/clusters')).toBe(403);
});

test("a change to the key's owner takes effect at the next call", async () => {
  const caller = await client();
  const metrics = await client('admin', { owner: caller.owner, keyRole: 'metrics' });
  expect([await statusOf(caller, '/clusters'), await scrape(metrics)]).toEqual([200, 200]);

  await changeOwner(caller, { role: 'reviewer' });
  expect(await caller.ok('GET', '/me')).toMatchObject({ role: 'reviewer' });
  expect([await statusOf(caller, '/clusters'), await scrape(metrics)]).toEqual([403, 403]);

  await changeOwner(caller, { disabled: true });
  expect([await statusOf(caller, '/me'), await scrape(metrics)]).toEqual([401, 401]);
  await changeOwner(caller, { disabled: false });
  expect(await statusOf(caller, '/me')).toBe(200);
  await runtime().db.user.delete({ where: { id: caller.owner.id } });
  expect(await statusOf(caller, '/me')).toBe(401);
});

test('a key expires', async () => {
  const { owner, call } = await client();
  await runtime().db.apiKey.updateMany({
    where: { userId: owner.id },
    data: { expiresAt: new Date() },
  });
  expect((await call('GET', '/me')).error.message).toBe('This API key has expired.');
  expect(await listOwnKeys(owner)).toMatchObject([{ status: 'expired' }]);
});

test('a key is revoked by its owner or an administrator, and by nobody else', async () => {
  for (const byOwner of [true, false]) {
    const caller = await client('tenant');
    const [{ id }] = await listOwnKeys(caller.owner);
    await expect(revokeKey(await user('reviewer'), id)).rejects.toMatchObject({
      code: 'not-found',
    });
    expect(await statusOf(caller, '/me')).toBe(200);
    await revokeKey(byOwner ? caller.owner : ADMIN, id);
    expect(await statusOf(caller, '/me')).toBe(401);
  }
});

test("a tenant's key does not gain a viewer's sight when its owner becomes one", async () => {
  const caller = await client('tenant');
  await changeOwner(caller, { role: 'viewer' });
  expect(await statusOf(caller, '/clusters')).toBe(403);

  const demoted = await client('operator');
  await changeOwner(demoted, { role: 'viewer' });
  expect(await demoted.ok('GET', '/me')).toMatchObject({ role: 'viewer' });
});
