import { beforeEach, expect, test } from 'vitest';
import { range } from '@/lib/model/collections';
import { runtime } from '@/lib/platform/runtime';
import { MOST_REMEMBERED } from '@/lib/services/api/idempotency';
import { type Client, client } from '@/test/api/client';
import { storeExampleCluster } from '@/test/api/world';
import { useRuntime } from '@/test/services';

useRuntime();

const VM = { name: 'once', project: 'web', flavor: 'c2.4' };

let admin: Client;
let base: string;
beforeEach(async () => {
  admin = await client();
  base = `/clusters/${await storeExampleCluster()}`;
});

const create = (key, body = VM, caller = admin) =>
  caller.call('POST', `${base}/vms`, body, { 'idempotency-key': key });
const created = async () => (await admin.ok('GET', `${base}/vms?name=once`)).items.length;
const remembered = () => ({ apiKey: { userId: admin.owner.id } });
const rewrite = (data) => runtime().db.idempotentRequest.updateMany({ where: remembered(), data });
const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000);

test('a repeat gets the first reply, even from another process, and does nothing', async () => {
  const first = await create('a');
  runtime().shared.clear();
  const again = await create('a');
  expect([again.status, again.text]).toEqual([201, first.text]);
  expect([first, again].map(({ headers }) => headers.get('idempotent-replayed'))).toEqual([
    null,
    'true',
  ]);
  expect(await created()).toBe(1);
});

test('of many racing requests one runs', async () => {
  const replies = await Promise.all(range(0, 12).map(() => create('a')));
  const answers = new Set(replies.map(({ error, body }) => error?.code ?? body.id));
  answers.delete('in-progress');
  expect([...answers]).toEqual([(await create('a')).body.id]);
  expect(await created()).toBe(1);
});

test("another body or address under the key is refused, but another caller's key is their own", async () => {
  await create('a');
  const mismatch = { status: 422, error: { code: 'idempotency-mismatch' } };
  expect(await create('a', { ...VM, flavor: 'c2.6' })).toMatchObject(mismatch);
  const headers = { 'idempotency-key': 'a' };
  expect(await admin.call('POST', '/clusters/other/vms', VM, headers)).toMatchObject(mismatch);
  expect(await created()).toBe(1);
  await create('a', VM, await client());
  expect(await created()).toBe(2);
});

test('a malformed request does not use its key up', async () => {
  expect((await create('a', {})).status).toBe(400);
  expect((await create('a')).status).toBe(201);
});

test('a request that died before its answer was stored is never run again', async () => {
  await create('a');
  await rewrite({ status: null, body: null });
  expect((await create('a')).error.code).toBe('in-progress');
  await rewrite({ createdAt: hoursAgo(1) });
  expect((await create('a')).error.code).toBe('outcome-unknown');
  expect(await created()).toBe(1);
});

test('what is remembered is bounded in number and in time', async () => {
  await create('a');
  const { db } = runtime();
  const { apiKeyId } = await db.idempotentRequest.findFirstOrThrow({ where: remembered() });
  await db.$executeRaw`
    INSERT INTO "IdempotentRequest" ("apiKeyId", key, fingerprint)
    SELECT ${apiKeyId}, n::text, '' FROM generate_series(2, ${MOST_REMEMBERED}::int) n`;
  expect((await create('b')).status).toBe(429);
  expect((await create('a')).status).toBe(201);
  expect(await created()).toBe(1);

  await rewrite({ createdAt: hoursAgo(25) });
  expect((await create('b')).status).toBe(201);
  expect(await db.idempotentRequest.count({ where: remembered() })).toBe(1);
});

test('a secret is not kept for a repeat', async () => {
  const { call } = await client();
  const request = [
    'POST',
    '/keys',
    { name: 'once', role: 'metrics', days: 1 },
    { 'idempotency-key': 'k' },
  ];
  const { key } = (await call(...request)).body;
  expect((await call(...request)).error.message).toContain('shown only once');
  expect(JSON.stringify(await runtime().db.idempotentRequest.findMany())).not.toContain(key);
});
