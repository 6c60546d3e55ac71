import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { handleCallback } from '@/lib/api/callback';
import { postEvent } from '@/lib/drivers/http/webhook';
import { runtime } from '@/lib/platform/runtime';
import { cluster, flavor, host, start } from '@/test/builders';
import { startLocalServer } from '@/test/local-server';
import { hostsIn, plannedRun } from '@/test/maintenance';
import { alterVm } from '@/test/plans';
import { ADMIN, store, useRuntime } from '@/test/services';
import { viewCluster } from '../store/read-cluster';

useRuntime();
afterEach(() => vi.useRealTimers());

const secret = 'sixteen characters or more';
const signatureOf = (body) => `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

async function receiver(status = 202) {
  const calls = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    calls.push({
      ...JSON.parse(body),
      headers: request.headers,
      isSigned: request.headers['x-headroom-signature'] === signatureOf(body),
    });
    response.writeHead(status, { location: '/elsewhere' }).end('{"error": {"message": "private"}}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return { calls, url: `http://127.0.0.1:${server.address().port}/hook?key=hidden` };
}

async function started(url, maxHostsOut = 1) {
  const name = await store(cluster([host('a'), host('b')]));
  const run = await plannedRun(name, { hosts: ['a', 'b'], maxHostsOut, webhook: { url, secret } });
  await run.start();
  return run;
}

async function callBack(token, body) {
  const headers = { authorization: `Bearer ${token}` };
  return (
    await handleCallback(
      new Request('http://any/', { method: 'POST', headers, body: body && JSON.stringify(body) }),
    )
  ).status;
}

test('a token is good once, and for its own host', async () => {
  const { calls, url } = await receiver();
  const run = await started(url, 2);
  expect(calls).toMatchObject([
    { isSigned: true, event: 'host.hand-over.simulated', reason: 'Patch', wave: 1 },
    { isSigned: true },
  ]);
  const [
    {
      host: first,
      callback: { token },
    },
    { host: second },
  ] = calls;
  for (const wrong of ['', 'x', `${token}x`, `${run.id}.`]) expect(await callBack(wrong)).toBe(401);
  expect([await callBack(token), await callBack(token)]).toEqual([204, 401]);

  const view = await run.proceed();
  expect([hostsIn(view, 'done'), hostsIn(view, 'handed-over')]).toEqual([[first], [second]]);
  expect(calls).toHaveLength(2);
  const stored = JSON.stringify([
    view,
    await runtime().db.maintenanceRun.findUnique({ where: { id: run.id } }),
  ]);
  for (const hidden of [secret, 'hidden', calls[1].callback.token])
    expect(stored).not.toContain(hidden);
});

test('a token expires, and ends with its hand-over', async () => {
  const { calls, url } = await receiver();
  const run = await started(url);
  await run.again(calls[0].host);
  expect(await callBack(calls[0].callback.token)).toBe(401);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(calls[1].callback.expiresAt) });
  expect(await callBack(calls[1].callback.token)).toBe(401);
});

test('a receiver that reports a failure pauses the run', async () => {
  const { calls, url } = await receiver();
  const run = await started(url);
  expect(await callBack(calls[0].callback.token, { eror: 'x' })).toBe(400);
  expect(await callBack(calls[0].callback.token, { error: 'No space in /boot.' })).toBe(204);
  expect(await callBack(calls[0].callback.token)).toBe(401);
  expect(await run.proceed()).toMatchObject({
    state: 'paused',
    note: expect.stringContaining('No space in /boot.'),
    turns: [{ phase: 'handed-over' }],
  });
});

test('a VM that arrives while one host is handed over is moved before the next host is', async () => {
  const state = cluster(['a', 'b', 'c'].map((each) => host(each)));
  const { placement } = start(state, flavor(1), { id: 'late', on: 'c' });
  const name = await store(state);
  const hostOfLate = async () => (await viewCluster(ADMIN, name)).state.vm('late').placement.host;
  const seen = [];
  const hook = await startLocalServer(async ({ body }) => {
    seen.push([body.host, await hostOfLate()]);
    const other = body.host === 'a' ? 'b' : 'a';
    if (seen.length === 1)
      await alterVm(name, 'late', { placement: { ...placement, host: other } });
    return {};
  });
  onTestFinished(hook.close);
  const run = await plannedRun(name, {
    hosts: ['a', 'b'],
    maxHostsOut: 2,
    webhook: { url: hook.url, secret },
  });
  await run.start();
  expect(seen.sort()).toEqual([
    ['a', 'c'],
    ['b', 'c'],
  ]);
});

test.each([500, 302])('a reply of %i pauses the run, and nothing is sent twice', async (status) => {
  const { calls, url } = await receiver(status);
  const run = await started(url, 2);
  const { state, note } = await run.proceed();
  expect([state, calls.length]).toEqual(['paused', 1]);
  expect(note).not.toMatch(/private|hidden/);
});

test('the example receiver runs its command for a signed request, once, and calls back', async () => {
  const headroom = await receiver(204);
  const env = { ...process.env, WEBHOOK_SECRET: secret, PORT: '0' };
  const command = [process.execPath, '-e', 'process.exit(process.argv[1] === "good" ? 0 : 3)'];
  const child = spawn(process.execPath, ['deploy/maintenance-receiver.mjs', ...command], { env });
  onTestFinished(() => child.kill());
  const [url] = /http\S+/.exec(String((await once(child.stdout, 'data'))[0]));
  const eventFor = (name) => ({
    event: 'host.hand-over',
    host: name,
    sentAt: new Date(),
    callback: { url: headroom.url, token: name },
  });

  await expect(postEvent({ url, secret: 'another' }, eventFor('good'))).rejects.toThrow();
  for (const name of ['good', 'bad']) await postEvent({ url, secret }, eventFor(name));
  await expect(postEvent({ url, secret }, eventFor('good'))).rejects.toThrow();
  await vi.waitFor(() => expect(headroom.calls).toHaveLength(2), { timeout: 20_000 });
  const errors = Object.fromEntries(
    headroom.calls.map(({ headers, error }) => [headers.authorization, error]),
  );
  expect(errors).toEqual({
    'Bearer good': undefined,
    'Bearer bad': expect.stringContaining('status 3'),
  });
});
