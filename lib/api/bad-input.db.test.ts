import { beforeAll, describe, expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { type Client, client, OPERATIONS, send } from '@/test/api/client';
import { DEEP, spoiledBodies } from '@/test/api/spoil';
import { addressOf, RUNNING_VM, storeExampleCluster } from '@/test/api/world';
import { useRuntime } from '@/test/services';

useRuntime();

let admin: Client;
let at: Record<string, string>;
beforeAll(async () => {
  admin = await client();
  at = { cluster: await storeExampleCluster(), vm: RUNNING_VM, project: 'web' };
});

function expectNamed({ status, error }, field, what) {
  const seen = { status, code: error?.code, field: error?.field };
  // A fault inside a field, as in a list of lists, is named more closely.
  const inside = new RegExp(`^${field.replaceAll('.', '\\.')}(\\.|$)`);
  expect
    .soft(seen, what.slice(0, 200))
    .toEqual({ status: 400, code: 'invalid', field: expect.stringMatching(inside) });
  expect.soft(error?.message).toContain(error?.field);
}

describe.each(OPERATIONS)('$id', (operation) => {
  const { method, parameters, body } = operation;
  const takesFiles = operation.requestBody && !body;
  const names = (place) => parameters.filter((each) => each.in === place);
  const call = (address, ...rest) => admin.call(method, address, ...rest);

  test('names a bad parameter', async () => {
    for (const { name } of names('path')) {
      for (const bad of ['a%00b', '%ff', '%ED%A0%80', '9'.repeat(400)])
        expectNamed(
          await call(addressOf(operation, { ...at, [name]: bad }), body?.example),
          name,
          bad,
        );
    }
    for (const { name, required, schema } of names('query')) {
      const numbers = schema.type === 'integer' ? ['0', '-1', '1.5', '1e99', 'NaN', ''] : [];
      for (const bad of ['a\0b', 'x'.repeat(2000), ...numbers, ...(required ? [undefined] : [])]) {
        const address = addressOf(operation, at, { [name]: bad });
        expectNamed(await call(address, body?.example), name, address);
      }
      expectNamed(await call(`${addressOf(operation, at)}&${name}=1&${name}=2`), name, 'twice');
    }
    expectNamed(await call(addressOf(operation, at, { nonsense: 1 })), 'nonsense', 'unknown');
    for (const { name } of names('header'))
      expectNamed(
        await call(addressOf(operation, at), body?.example, { [name]: 'a b' }),
        name,
        name,
      );
  });

  if (method !== 'GET') {
    test('names the bad field of a body, and changes nothing', async () => {
      const address = addressOf(operation, at);
      const audited = await runtime().db.auditEntry.count();
      for (const bad of ['{"name":', 'name=x', '\0', Buffer.from([0x22, 0xff, 0x22])])
        expectNamed(await call(address, bad), 'body', String(bad));
      const schema = body?.schema ?? { type: 'object', additionalProperties: false };
      for (const { field, text } of spoiledBodies(schema))
        expectNamed(await call(address, text), takesFiles ? 'body' : field, text);
      const declared = { 'content-length': String(2 ** 30) };
      expect((await call(address, '{}', declared)).error).toMatchObject({ code: 'too-large' });
      expect(await runtime().db.auditEntry.count()).toBe(audited);
    });
  }

  // Files make their cluster.
  if (names('path').length > 0 && !takesFiles) {
    test('has no fault for what does not exist', async () => {
      for (const { name } of names('path').filter((each) => each.name !== 'step')) {
        const isCreated = operation.id === 'importSnapshot';
        const reply = await call(
          addressOf(operation, { ...at, [name]: 'constructor%25' }),
          body?.example,
        );
        expect(reply.status, name).toBe(isCreated ? 200 : 404);
        if (isCreated) await admin.ok('DELETE', '/clusters/constructor%25?confirm=true');
      }
    });
  }
});

test('bad bodies reach into unions, lists and maps', () => {
  const fields = OPERATIONS.flatMap(({ body }) =>
    body ? Array.from(spoiledBodies(body.schema), ({ field }) => field) : [],
  );
  expect(fields).toEqual(
    expect.arrayContaining([
      'goal.reserve.count',
      'cells.0.cores.0.0',
      'extraSpecs.key',
      'os:scheduler_hints.priority',
    ]),
  );
});

test('a body that does not say its length is cut off at the limit', async () => {
  const endless = new ReadableStream({ pull: (stream) => stream.enqueue(new Uint8Array(65_536)) });
  expect(await admin.call('POST', '/clusters', endless)).toMatchObject({
    status: 413,
    error: { field: 'body' },
  });
});

test('a bad item of a snapshot is named, and nothing is imported', async () => {
  const file = { format: 'headroom-snapshot', version: 1, cluster: { name: 'x' } };
  for (const list of ['hosts', 'aggregates', 'flavors', 'projects', 'groups', 'vms', 'usage']) {
    for (const item of [DEEP, 'null', '{"name":"a\\u0000b"}']) {
      const text = JSON.stringify({ ...file, [list]: ['item'] }).replace('"item"', item);
      expect(await admin.call('PUT', '/clusters/never/snapshot', text)).toMatchObject({
        status: 400,
        error: { field: item === DEEP ? 'body' : expect.stringMatching(`^${list}\\.0`) },
      });
    }
  }
  expect((await admin.call('GET', '/clusters/never')).status).toBe(404);
});

test('a forged cursor is refused', async () => {
  const forged = [
    2 ** 40,
    { createdAt: '0000-01-01T00:00:00Z', id: 'x' },
    { createdAt: '2026-01-01T00:00:00Z', id: '\0' },
  ];
  for (const path of ['/audit', `/clusters/${at.cluster}/operations`, '/clusters']) {
    for (const position of forged) {
      const cursor = Buffer.from(JSON.stringify(position)).toString('base64url');
      expectNamed(await admin.call('GET', `${path}?cursor=${cursor}`), 'cursor', path);
    }
  }
});

test('an unknown path or method has the same shape of error', async () => {
  for (const path of ['/api/v1', '/nowhere', '/clusters/a/b/c/d/e/f'])
    expect(await admin.call('GET', path)).toMatchObject({
      status: 404,
      error: { code: 'not-found' },
    });
  const reply = await admin.call('DELETE', '/clusters');
  expect(reply).toMatchObject({ status: 405, error: { code: 'method-not-allowed' } });
  expect(reply.headers.get('allow')).toBe('GET, POST');
  expect((await send(null, 'POST', '/openapi.json')).status).toBe(405);
});
