import { createHmac } from 'node:crypto';
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { DAY_MS, MINUTE_MS } from '@/lib/model/dates';
import { runtime } from '@/lib/platform/runtime';
import { user } from '@/test/allocations';
import { cluster, flavor, host, pinned, pinnedHost, start } from '@/test/builders';
import { fragmented } from '@/test/fragmented';
import { startLocalServer } from '@/test/local-server';
import { plannedRun } from '@/test/maintenance';
import { advance, alterHost, alterVm, arrive, planFor, removeVm, runOut } from '@/test/plans';
import { connected } from '@/test/scripted-cloud';
import { ADMIN, later, stateOf, store, useRuntime, useSmtpServer } from '@/test/services';
import { listNotifications } from '../notifications/inbox';
import { replan } from '../plans/create';
import { runAll } from '../plans/run';
import { viewCluster } from '../store/read-cluster';
import { migrateVm } from '../vms/move';
import { checkAlerts } from './check';
import { deliverAlerts } from './deliver';
import {
  addDestination,
  deleteDestination,
  listDeliveries,
  listDestinations,
  testDestination,
} from './destinations';
import { saveAlertRules } from './rules';
import { listAlerts } from './view';

vi.mock('@/lib/drivers/open-cloud');
useRuntime();

async function clear() {
  await runtime().db.delivery.deleteMany();
  await runtime().db.destination.deleteMany();
}
beforeEach(clear);
afterEach(clear);

/** Checks, and gives the titles of the cluster's open alerts of a kind. */
async function openOf(name, kind) {
  await checkAlerts((await viewCluster(ADMIN, name)).row.id);
  const open = await listAlerts(ADMIN, 'open');
  return open
    .filter((each) => each.cluster === name && each.kind === kind)
    .map(({ title }) => title)
    .sort();
}

async function setRules(name, rules) {
  await saveAlertRules(ADMIN, name, rules, (await viewCluster(ADMIN, name)).row.settingsRevision);
}

describe('conditions', () => {
  test('slots fall below the threshold, and a flavor that never fitted is no news', async () => {
    const name = await store(
      cluster([pinnedHost('a')], { flavors: [pinned(4), pinned(2), pinned(64)] }),
    );
    expect(await openOf(name, 'few-slots')).toEqual([]);
    const { id } = await arrive(name, pinned(4));
    expect(await openOf(name, 'few-slots')).toEqual(['p4.1 has 1 slot left']);
    await setRules(name, { leastSlots: 3, leastSlotsByFlavor: { 'p4.1': 0 } });
    expect(await openOf(name, 'few-slots')).toEqual(['p2.1 has 2 slots left']);
    await alterHost(name, 'a', { status: 'disabled' });
    expect(await openOf(name, 'few-slots')).toEqual(['p2.1 has 2 slots left']);
    await alterHost(name, 'a', { status: 'enabled' });
    await removeVm(name, id);
    expect(await openOf(name, 'few-slots')).toEqual([]);
  });

  test('a migration, which holds two places, and a host of unknown layout raise none', async () => {
    const state = cluster([pinnedHost('a'), pinnedHost('b')], { flavors: [pinned(4)] });
    for (const [id, on] of [
      ['v', 'a'],
      ['w', 'a'],
    ])
      start(state, pinned(4), { id, on });
    const name = await store(state);
    await migrateVm(ADMIN, name, 'v', { from: 'a', to: 'b' });
    expect(await openOf(name, 'few-slots')).toEqual([]);
    expect(await openOf((await connected()).name, 'few-slots')).toEqual([]);
  });

  test('a serious finding', async () => {
    const state = cluster([pinnedHost('a')]);
    const [first, second] = ['v', 'w'].map((id) => start(state, pinned(2), { id }));
    const name = await store(state);
    await alterVm(name, 'w', { placement: first.placement });
    expect(await openOf(name, 'serious-finding')).toHaveLength(1);
    await alterVm(name, 'w', { placement: second.placement });
    expect(await openOf(name, 'serious-finding')).toEqual([]);
  });

  test('a sync that keeps failing, and not one that fails once', async () => {
    const { name, cloud, sync } = await connected();
    const seen = [];
    for (const fails of [true, true, false, true, true, true, false]) {
      if (fails) cloud.read.mockRejectedValueOnce(new Error('Nova failed (HTTP 500).'));
      await sync();
      seen.push((await openOf(name, 'sync-failing')).length);
    }
    expect(seen).toEqual([0, 0, 0, 0, 0, 1, 0]);
  });

  test('a failed plan, until it is planned again', async () => {
    const name = await store(fragmented(3));
    const plan = await planFor(name, { kind: 'drain', hosts: ['h1'] });
    await runAll(ADMIN, name, plan.id);
    await runOut(plan, name, { outcome: () => 'failed' });
    await advance(plan, name);
    expect(await openOf(name, 'plan-failed')).toEqual(['"Drain h1" has failed']);
    await replan(ADMIN, name, plan.id);
    expect(await openOf(name, 'plan-failed')).toEqual([]);
  });

  test('a failed plan, until another has done its job', async () => {
    const name = await store(fragmented(3));
    const drain = () => planFor(name, { kind: 'drain', hosts: ['h1'] });
    const first = await drain();
    await runAll(ADMIN, name, first.id);
    await runOut(first, name, { outcome: () => 'failed' });
    await advance(first, name);
    const second = await drain();
    expect(await openOf(name, 'plan-failed')).toHaveLength(1);
    await runAll(ADMIN, name, second.id);
    await runOut(second, name);
    await advance(second, name);
    expect(await openOf(name, 'plan-failed')).toEqual([]);
  });

  test('a run waits for someone, unless a person has paused it', async () => {
    const name = await store(cluster([host('a'), host('b')]));
    const run = await plannedRun(name, { hosts: ['a'], maxHostsOut: 1 });
    await run.start();
    await run.pause();
    const ready = 'a is ready for "Patch"';
    expect(await openOf(name, 'waiting')).toEqual([ready]);
    await run.start();
    later(31 * MINUTE_MS);
    await run.proceed();
    expect(await openOf(name, 'waiting')).toEqual(['"Patch" needs someone', ready]);
    await run.finish();
    expect(await openOf(name, 'waiting')).toEqual([]);
  });

  test('a kind that is switched off ends, and is not raised', async () => {
    const name = await store(cluster([host('a', { status: 'down' })]));
    expect(await openOf(name, 'host-down')).toEqual(['a is down']);
    await setRules(name, { off: ['host-down'] });
    expect(await openOf(name, 'host-down')).toEqual([]);
  });
});

describe('delivery', () => {
  const TOKEN = 'T0K3N-in-the-path';

  async function receiver(answer = () => ({})) {
    const server = await startLocalServer((request) => answer(request));
    onTestFinished(server.close);
    const { id, secret } = await addDestination(ADMIN, { address: `${server.url}/hooks/${TOKEN}` });
    return { ...server, id, secret, events: () => server.requests.map(({ body }) => body.event) };
  }

  async function report(name, status, hosts = ['a']) {
    for (const each of hosts) await alterHost(name, each, { status });
    const { id } = (await viewCluster(ADMIN, name)).row;
    await Promise.all([checkAlerts(id), checkAlerts(id)]);
  }

  const twoHosts = () => store(cluster([host('a'), host('b')]));
  const log = () => listDeliveries(ADMIN, { take: 1000 });

  test('switching a kind off is no all-clear', async () => {
    const [hook, name] = [await receiver(), await twoHosts()];
    await report(name, 'down');
    await setRules(name, { off: ['host-down'] });
    await report(name, 'down');
    await deliverAlerts(hook.id);
    expect(hook.requests.at(-1).body).toMatchObject({
      event: 'alert.ended',
      switchedOff: true,
      title: `No longer watched on ${name}: a is down`,
      text: expect.stringContaining('Nothing is known to have improved.'),
    });
  });

  test('once at its beginning and once at its end, to the bell, mail and a signed webhook', async () => {
    const [hook, inbox, name] = [await receiver(), await useSmtpServer(), await twoHosts()];
    const [operator, viewer] = [await user('operator'), await user('viewer')];
    const list = await addDestination(ADMIN, { address: 'team@test.example' });
    for (const status of ['down', 'down', 'enabled', 'enabled']) await report(name, status);
    for (const recipient of [hook.id, list.id, operator.id, hook.id])
      await deliverAlerts(recipient);

    const titles = [`${name}: a is down`, `Ended on ${name}: a is down`];
    expect(hook.requests.map(({ body }) => body.title)).toEqual(titles);
    const [began, ended] = hook.requests.map(({ body }) => body.alerts[0]);
    expect(ended).toEqual({ ...began, endedAt: expect.any(String) });
    for (const { text, headers } of hook.requests) {
      const signature = createHmac('sha256', hook.secret).update(text).digest('hex');
      expect(headers['x-headroom-signature']).toBe(`sha256=${signature}`);
    }
    for (const address of ['team@test.example', operator.email]) {
      const own = inbox.mails.filter(({ recipients }) => recipients.includes(address));
      expect(own.map(({ subject }) => subject)).toEqual(titles);
    }
    expect((await listNotifications(operator)).map(({ title }) => title)).toEqual(
      titles.toReversed(),
    );
    expect(await listNotifications(viewer)).toEqual([]);
  });

  test('hosts that fall together make one message', async () => {
    const [hook, name] = [await receiver(), await twoHosts()];
    await report(name, 'down', ['a', 'b']);
    await deliverAlerts(hook.id);
    expect(hook.requests.map(({ body }) => [body.title, body.alerts.length])).toEqual([
      [`${name}: 2 hosts are down`, 2],
    ]);
  });

  test('a receiver that is down for a day loses nothing, and keeps the order', async () => {
    let reply = 'hang up';
    const [hook, name] = [await receiver(() => reply), await twoHosts()];
    for (const status of ['down', 'enabled', 'down']) await report(name, status);
    await deliverAlerts(hook.id);
    await deliverAlerts(hook.id);
    expect(hook.requests).toHaveLength(1);
    later(DAY_MS);
    reply = { status: 503, body: { error: 'a secret in the reply' } };
    await deliverAlerts(hook.id);
    expect(await listDestinations(ADMIN)).toMatchObject([
      { pending: 3, error: 'The webhook failed (HTTP 503).' },
    ]);

    later(6 * MINUTE_MS);
    reply = {};
    await deliverAlerts(hook.id);
    expect(hook.events().slice(2)).toEqual(['alert.began', 'alert.ended', 'alert.began']);
    expect(hook.requests[2].body.id).toBe(hook.requests[0].body.id);
    expect((await log()).map(({ state, tries }) => [state, tries])).toEqual([
      ['delivered', 1],
      ['delivered', 1],
      ['delivered', 3],
    ]);
  });

  test('after a week it is given up, and the log says so', async () => {
    const [hook, name] = [await receiver(() => ({ status: 404 })), await twoHosts()];
    await report(name, 'down');
    later(8 * DAY_MS);
    await deliverAlerts(hook.id);
    expect(await log()).toMatchObject([
      { state: 'failed', error: 'The webhook refused (HTTP 404).' },
    ]);
  });

  test("no redirect is followed, and nothing stored holds the address or a reply's body", async () => {
    const elsewhere = await receiver();
    const headers = { location: elsewhere.url };
    const hook = await receiver(() => ({ status: 307, headers, body: { said: 'in the reply' } }));
    expect(await testDestination(ADMIN, hook.id)).toContain('points to another address');
    expect(await testDestination(ADMIN, elsewhere.id)).toBeNull();
    expect(elsewhere.events()).toEqual(['test']);

    await deleteDestination(ADMIN, elsewhere.id);
    const { db } = runtime();
    const stored = [db.destination, db.delivery, db.auditEntry].map((table) => table.findMany());
    const text = JSON.stringify(await Promise.all(stored));
    for (const secret of [TOKEN, hook.secret, 'in the reply']) expect(text).not.toContain(secret);
  });

  test('names stay text in a chat', async () => {
    const hook = await receiver();
    const state = cluster([host('a')]);
    start(state, flavor(1), { name: '``` <!channel> @all [x](http://test.example) &amp;' });
    const name = await store(state);
    await report(name, 'down');
    await deliverAlerts(hook.id);
    const [heading, quoted, link, ...more] = hook.requests[0].body.text.split('```');
    expect([heading, more]).toEqual(['Alert: Host down\n', []]);
    expect(quoted).toContain("''' &lt;!channel&gt; @all [x](http://test.example) &amp;amp;");
    expect(link.trim()).toBe(`${runtime().settings.url}/clusters/${name}/hosts/a`);
    expect(hook.requests[0].body.alerts[0].text).toContain(
      (await stateOf(name)).vms.values().next().value.name,
    );
  });

  test('a mail address is refused where no mail can be sent', async () => {
    await expect(addDestination(ADMIN, { address: 'team@test.example' })).rejects.toThrow(
      'HEADROOM_SMTP_URL',
    );
  });
});
