import { beforeEach, expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { solvePlan } from '@/lib/services/plans/solve';
import { type Client, client } from '@/test/api/client';
import { RUNNING_VM, storeExampleCluster } from '@/test/api/world';
import { runOut } from '@/test/plans';
import { settle, useRuntime } from '@/test/services';

useRuntime();

let name: string;
let admin: Client;
let call: Client['call'];
let ok: Client['ok'];
beforeEach(async () => {
  name = await storeExampleCluster();
  admin = await client();
  call = (method, path, body) => admin.call(method, `/clusters/${name}${path}`, body);
  ok = (method, path, body) => admin.ok(method, `/clusters/${name}${path}`, body);
});

test('the main job: explain, make room, run, start', async () => {
  const before = await ok('GET', '/vms/big/explanation');
  expect(before).toMatchObject({ fits: false, slots: 0 });
  expect(before.refusals[0]).toMatchObject({ curable: true });
  expect(before.remedies.map(({ kind }) => kind)).toContain('make-room');
  expect(await call('POST', '/vms/big/start')).toMatchObject({
    status: 409,
    error: { code: 'no-room' },
  });

  const { id, state } = await ok('POST', '/vms/big/make-room');
  expect(state).toBe('solving');
  await solvePlan(id);
  const plan = await ok('GET', `/plans/${id}`);
  expect(plan).toMatchObject({ state: 'ready', verdict: 'optimal', migrations: 2 });
  expect(plan.steps.at(-1)).toMatchObject({
    number: 3,
    kind: 'start',
    vmId: 'big',
    waitsFor: [1, 2],
  });

  expect(await ok('POST', `/plans/${id}/run`)).toMatchObject({ state: 'running' });
  await runOut(await runtime().db.plan.findUniqueOrThrow({ where: { id } }), name);
  expect(await ok('GET', `/plans/${id}`)).toMatchObject({ state: 'done' });
  const { items } = await ok('GET', `/operations?planId=${id}&state=succeeded`);
  expect(items.map(({ kind }) => kind)).toEqual(['start', 'migrate', 'migrate']);
  expect(await ok('GET', '/vms/big')).toMatchObject({
    state: 'running',
    placement: plan.steps[2].to,
  });

  await ok('POST', '/vms/big/stop');
  await settle(name, { byHand: true });
  const started = await ok('POST', '/vms/big/start');
  await settle(name, { byHand: true });
  expect(await ok('GET', `/operations/${started.id}`)).toMatchObject({ state: 'succeeded' });
});

test('a class that is not granted is refused, by every way to a new or started VM', async () => {
  const vm = { name: 'fast', project: 'web', flavor: 'c2.2' };
  const ways = [
    ['/vms', vm],
    ['/vms', { ...vm, start: true }],
    ['/launches', { ...vm, count: 2 }],
    ['/vms?project=web', { server: { name: 'fast', flavorRef: '42' } }],
  ];
  const message = 'Project web has not been granted the compute class.';
  const refusal = { status: 403, error: { message } };
  for (const way of ways) expect(await call('POST', ...way)).toMatchObject(refusal);
  expect((await ok('GET', '/vms?flavor=c2.2')).items).toEqual([]);
  expect(await ok('GET', '/explanation?flavor=c2.2&project=web')).toMatchObject({
    notAdmitted: message,
  });

  await ok('PATCH', '/projects/web', { classes: ['compute'] });
  for (const way of ways) await ok('POST', ...way);
  const [stopped] = (await ok('GET', '/vms?flavor=c2.2')).items.filter(({ claim }) => !claim);
  await ok('PATCH', '/projects/web', { classes: [] });
  for (const action of ['start', 'make-room'])
    expect(await call('POST', `/vms/${stopped.id}/${action}`)).toMatchObject(refusal);
});

test.each(['os:scheduler_hints', 'OS-SCH-HNT:scheduler_hints'])(
  "Nova's body, with %s",
  async (key) => {
    const server = {
      name: 'db',
      flavorRef: 'http://nova.example/flavors/c2.4',
      imageRef: 'i',
      min_count: 1,
    };
    const create = (hints, more = {}) =>
      call('POST', '/vms?project=web', { server: { ...server, ...more }, [key]: hints });
    expect((await create({ priority: 'high', group: 'group-uuid' })).body).toMatchObject({
      priority: 'high',
      group: 'spread',
      operation: { kind: 'start' },
      ignored: ['server.imageRef'],
    });
    expect((await create({ priority: 'low' })).error.message).toMatch(
      /low needs hw:cpu_policy=shared/,
    );

    const fieldOf = async (reply) => (await reply).error.field;
    expect(await fieldOf(create({ priority: 'HIGH' }))).toBe(`${key}.priority`);
    expect(await fieldOf(create({ same_host: ['x'] }))).toBe(`${key}.same_host`);
    expect(await fieldOf(create({}, { [key]: { priority: 'high' } }))).toBe(`server.${key}`);
    expect(await fieldOf(create({}, { host: 'cmp-01' }))).toBe('server.host');
    expect(await fieldOf(create({}, { max_count: 2 }))).toBe('server.max_count');
    expect(await fieldOf(create({}, { flavorRef: 7 }))).toBe('server.flavorRef');
    expect(await fieldOf(call('POST', '/vms', { server }))).toBe('project');
    expect((await create({}, { flavorRef: 'c2.16' })).error.code).toBe('no-room');
    expect((await ok('GET', '/vms?name=db')).items).toHaveLength(1);
  },
);

test('an edit keeps what it does not name, and is refused only if its own object has changed', async () => {
  const managers = [admin.owner.email];
  const { revision } = await ok('PATCH', '/projects/web', { managers, quota: { vms: 50 } });
  await ok('PATCH', '/projects/idle', { description: 'Another object.' });
  expect(await ok('PATCH', '/projects/web', { revision, quota: { vcpus: 99 } })).toMatchObject({
    managers,
    quota: { vms: 50, vcpus: 99 },
  });
  expect((await call('PATCH', '/projects/web', { revision, classes: [] })).error.code).toBe(
    'stale',
  );

  await ok('PATCH', '/planning', { perCluster: 9 });
  const { settings } = await ok('PATCH', '', { settings: { simulation: { usage: true } } });
  expect(settings.simulation).toEqual({ usage: true, copyMiBPerSecond: 1, failingHosts: [] });
  expect(await ok('GET', '/planning')).toMatchObject({ perCluster: 9 });
  expect((await call('PATCH', '/hosts/cmp-01', { dedicatedSet: '0-99' })).error.field).toBe(
    'dedicatedSet',
  );
});

test('a snapshot goes out and in again unchanged, and a dry run stores nothing', async () => {
  const { text, body } = await call('GET', '/snapshot');
  const copy = `/clusters/${name}-copy`;
  const { fingerprint } = await admin.ok('PUT', `${copy}/snapshot?dryRun=true`, text);
  expect((await admin.call('GET', copy)).status).toBe(404);
  await admin.ok('PUT', `${copy}/snapshot?fingerprint=${fingerprint}`, text);
  expect({ ...(await admin.ok('GET', `${copy}/snapshot`)), cluster: body.cluster }).toEqual(body);
});

test('operations of one instant are paged once each, while newer ones arrive and the last is deleted', async () => {
  const { vms } = await ok('POST', '/launches', {
    name: 'w',
    project: 'web',
    flavor: 'c2.4',
    count: 4,
  });
  const ids = vms
    .map(({ operation }) => operation.id)
    .sort()
    .reverse();
  const { db } = runtime();
  await db.operation.updateMany({
    where: { id: { in: ids } },
    data: { createdAt: new Date(1e12) },
  });
  const first = await ok('GET', '/operations?limit=2');
  await ok('POST', `/vms/${RUNNING_VM}/stop`);
  await db.operation.delete({ where: { id: first.items[1].id } });
  const second = await ok('GET', `/operations?limit=2&cursor=${first.nextCursor}`);
  expect([...first.items, ...second.items].map(({ id }) => id)).toEqual(ids);
  expect(second.nextCursor).toBeNull();
});
