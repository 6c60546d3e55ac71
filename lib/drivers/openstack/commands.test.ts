import { describe, expect, it } from 'vitest';
import { isHeadroomError } from '@/lib/model/errors';
import { flavor, pinned } from '@/test/builders';
import { carryOut, commandFor, follow } from '@/test/drivers';
import { loginAs, useLab } from '@/test/openstack-tapes';
import { createCommand, createServer, otherClient } from '@/test/openstack-tapes/actors';

const lab = await useLab('commands');
const nova = otherClient(lab);
const cloud = lab.connect();

const SMALL = flavor(1, 2, {}, { name: 'gp.small' });
const PINNED = pinned(2, 4, {}, { name: 'pin.small', cloudId: '107' });
const WRITES = /^(POST|PUT|DELETE) \/compute/;

const run = (kind, vm, to?) => carryOut(cloud, commandFor(kind, vm, to), lab);
const refusal = (text) => ({ name: 'HeadroomError', message: expect.stringContaining(text) });

describe('creating a server', () => {
  it('finds it by its mark when the reply is lost, and sends nothing twice', async () => {
    const command = createCommand('lost', PINNED, 'cmp-03', { priority: 'high' });
    lab.alter(/^POST \S+\/servers /, () => 'hang up');
    expect(isHeadroomError(await cloud.send(command).catch((error) => error))).toBe(false);

    const { state, report } = await follow(lab.connect(), command, lab);
    expect(state).toBe('succeeded');
    expect(report.placement).toMatchObject({ host: 'cmp-03', cells: [{ pins: { length: 2 } }] });
    expect(lab.sent(WRITES)).toEqual([expect.stringMatching(/"host":"cmp-03".*"priority":"high"/)]);

    // A sync may have given the VM its id by now.
    const vm = { ...command.vm, ...report };
    expect((await cloud.observe({ ...command, vm })).state).toBe('succeeded');
    expect((await run('delete', vm)).state).toBe('succeeded');
    expect((await run('delete', vm)).state).toBe('succeeded');
  });

  it('reports the server that Nova leaves in error on a full host', async () => {
    const command = createCommand('unlucky', PINNED, 'cmp-04');
    const outcome = await carryOut(cloud, command, lab);
    expect(outcome).toMatchObject({
      state: 'failed',
      error: expect.stringContaining('No valid host was found.'),
      report: {
        state: 'stopped',
        placement: null,
        cloudState: 'in error',
        cloudId: expect.any(String),
      },
    });
    expect((await run('delete', { ...command.vm, ...outcome.report })).state).toBe('succeeded');
  });

  it('waits a while for one that left no trace, then fails it', async () => {
    lab.answer(/servers\/detail/, () => ({ body: { servers: [] } }));
    const command = createCommand('ghost', SMALL, 'cmp-05');
    expect((await cloud.observe(command)).state).toBe('running');
    const sentAt = new Date(Date.now() - 200_000);
    expect((await cloud.observe({ ...command, sentAt })).state).toBe('failed');
    await expect(cloud.send({ ...command, sentAt })).rejects.toMatchObject(refusal('not sent'));
    expect(lab.sent(WRITES)).toEqual([]);
  });

  it.each([
    ['an unknown host', {}, 'cmp-99', {}, 'cmp-99'],
    ['no image', { image: null }, 'cmp-05', {}, 'Choose an image'],
    ['a zone that names a host', {}, 'cmp-05', { zone: 'az-a:cmp-05' }, 'colon'],
    [
      'a project without a role',
      {},
      'cmp-05',
      { project: 'service' },
      'admin role in project service',
    ],
    ['an unknown project', {}, 'cmp-05', { project: 'nowhere' }, 'no project named nowhere'],
  ])('refuses %s', async (_case, changes, host, options, text) => {
    const sending = lab.connect(changes).send(createCommand('refused', SMALL, host, options));
    await expect(sending).rejects.toMatchObject(refusal(text));
  });
});

describe('commands on a server', () => {
  let vm = null;
  const path = () => `/servers/${vm.cloudId}`;

  it('reports a failed copy, though every event of it says Success', async () => {
    vm = await createServer(lab, cloud, 'subject', PINNED, 'cmp-03');
    await nova.send('PUT', `${path()}/metadata/lab_migration_fail`, {
      meta: { lab_migration_fail: 'true' },
    });
    expect(await run('migrate', vm, 'cmp-02')).toMatchObject({
      state: 'failed',
      error: 'The migration failed, and subject is on cmp-03.',
      report: { state: 'running', placement: vm.placement },
    });
    await nova.send('DELETE', `${path()}/metadata/lab_migration_fail`);
  });

  it('gives the reason for a refused destination', async () => {
    const { error } = await run('migrate', vm, 'cmp-05');
    expect(error).toMatch(/^Nova refused cmp-05 as the destination.*No valid host was found/);
  });

  it('sends nothing on an outdated picture', async () => {
    const elsewhere = { ...vm, placement: { host: 'cmp-01', cells: [] } };
    await expect(run('migrate', elsewhere, 'cmp-02')).rejects.toMatchObject(
      refusal('no longer on cmp-01'),
    );
    const stopped = { ...vm, state: 'stopped' };
    await expect(run('migrate', stopped, 'cmp-02')).rejects.toMatchObject(
      refusal('would restart it'),
    );
    expect(lab.sent(WRITES)).toEqual([]);
  });

  it("passes on Nova's own refusal, and honours a lock", async () => {
    await expect(run('start', vm, 'cmp-03')).rejects.toMatchObject(refusal('HTTP 409'));
    await nova.send('POST', `${path()}/action`, { lock: null });
    await expect(run('delete', vm)).rejects.toMatchObject(refusal('locked'));
    await nova.send('POST', `${path()}/action`, { unlock: null });
  });

  it('takes a server that it may not see for neither deleted nor refused', async () => {
    const member = lab.connect({ login: loginAs('tina', 'telco') });
    const error = await member.observe(commandFor('stop', vm)).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'Error', message: expect.stringContaining('HTTP 403') });
  });

  it('moves a stopped server cold, confirms once, and reads its new pins', async () => {
    vm = { ...vm, ...(await run('stop', vm)).report };
    expect((await run('migrate', vm, 'cmp-04')).error).toContain('Nova refused cmp-04');
    const { state, report } = await run('migrate', vm, 'cmp-02');
    expect(state).toBe('succeeded');
    expect(report).toMatchObject({
      state: 'stopped',
      placement: { host: 'cmp-02', cells: [{ pins: { length: 2 } }] },
    });
    expect(report.cloudState).toBeUndefined();
    expect(lab.sent(/confirmResize/)).toHaveLength(1);
    vm = { ...vm, ...report };
  });

  it('calls a command unknown if Nova accepted it and has no record, or is stuck', async () => {
    const sentAt = new Date(Date.now() - 200_000);
    const command = commandFor('start', vm, 'cmp-02', { sentAt, receipt: 'req-unheard-of' });
    expect((await cloud.observe(command)).state).toBe('unknown');

    lab.alter(/^GET \S+\/servers\/[^/]+ /, ({ server }) => {
      Object.assign(server, {
        'OS-EXT-STS:task_state': 'powering-off',
        updated: '2020-01-01T00:00:00Z',
      });
    });
    expect(await cloud.observe(commandFor('stop', vm, null, { sentAt }))).toEqual({
      state: 'unknown',
      error: 'Nova has shown the server as busy (powering off) for over an hour.',
    });
  });

  it('says so when the server has been deleted meanwhile', async () => {
    await run('delete', vm);
    expect(await cloud.observe(commandFor('start', vm, 'cmp-02'))).toMatchObject({
      state: 'failed',
      report: { placement: null, cloudState: 'deleted' },
    });
    await expect(run('start', vm, 'cmp-02')).rejects.toMatchObject(refusal('does not exist'));
  });
});

describe('evicting', () => {
  // The lab's image service takes no snapshot, so the steps of shelving are played on a real server.
  it('shelves and offloads a server, and a start unshelves it on the chosen host', async () => {
    const vm = await createServer(lab, cloud, 'spot', SMALL, 'cmp-05');
    const instanceActions = [];
    const shown = {};
    const steps = {
      shelve: () => ['shelved', 'cmp-05'],
      shelveOffload: () => ['shelved_offloaded', null],
      unshelve: ({ host }) => ['active', host],
    };
    const { server } = await nova.get(`/servers/${vm.cloudId}`);
    lab.answer(/shelve/, ({ body }) => {
      const [[action, details]] = Object.entries(body);
      [shown['OS-EXT-STS:vm_state'], shown['OS-EXT-SRV-ATTR:host']] = steps[action](details);
      const start_time = new Date(lab.cloudTime() + instanceActions.length).toISOString();
      instanceActions.push({ action, request_id: action, user_id: server.user_id, start_time });
      return { status: 202 };
    });
    lab.answer(/os-instance-actions\?/, () =>
      shown.isOver ? undefined : { body: { instanceActions } },
    );
    lab.alter(
      /^GET \S+\/servers\/[^/]+ /,
      (body) => shown.isOver || Object.assign(body.server, shown),
    );

    const evicted = await run('evict', vm);
    expect(evicted).toMatchObject({
      state: 'succeeded',
      report: { state: 'stopped', placement: null },
    });
    expect(evicted.report.cloudState).toBeUndefined();
    const started = await run('start', { ...vm, ...evicted.report }, 'cmp-06');
    expect(started).toMatchObject({
      state: 'succeeded',
      report: { placement: { host: 'cmp-06' } },
    });
    expect(instanceActions.map(({ action }) => action)).toEqual(Object.keys(steps));

    shown.isOver = true;
    await run('delete', vm);
  });
});
