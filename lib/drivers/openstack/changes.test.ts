import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { carryOut, commandFor, follow, named } from '@/test/drivers';
import { useLab } from '@/test/openstack-tapes';
import { createServer, otherClient } from '@/test/openstack-tapes/actors';

const lab = await useLab('changes');
const nova = otherClient(lab);
const cloud = lab.connect();
const readAt = await nova.get('/').then(lab.cloudTime);
const whole = await cloud.read(null);

/** Hides what the lab's other users did just before, which the overlap would bring in. */
function hideChanges() {
  lab.answer(/servers\/detail.*changes-since/, () => ({ body: { servers: [] } }));
}

describe('a read of changes', () => {
  it("asks from a minute before the last read, by the cloud's clock, and for no more", async () => {
    hideChanges();
    const changes = await cloud.read(whole.cursor);
    expect(changes).toMatchObject({
      hasAllVms: false,
      vms: [],
      hosts: whole.hosts,
      projects: whole.projects,
    });
    const since = lab.requests
      .map(({ url }) => url.searchParams.get('changes-since'))
      .find(Boolean);
    expect(Math.abs(readAt - 60_000 - Date.parse(since))).toBeLessThan(10_000);
    expect(lab.sent(/topology|inventories|auth\/tokens/)).toEqual([]);
  });

  it('reads the members of a group that has gone', async () => {
    hideChanges();
    lab.answer(/os-server-groups/, () => ({ body: { server_groups: [] } }));
    const { vms } = await cloud.read(whole.cursor);
    expect(vms.map(({ name, group }) => [name, group]).sort()).toEqual([
      ['upf-1', null],
      ['upf-2', null],
    ]);
  });

  it('reads everything once a project has a new name', async () => {
    lab.alter(/v3\/projects$/, ({ projects }) =>
      Object.assign(named(projects, 'web'), { name: 'shop' }),
    );
    const { hasAllVms, vms } = await cloud.read(whole.cursor);
    expect(hasAllVms).toBe(true);
    expect(named(vms, 'db-1').project).toBe('shop');
  });

  it.each([
    ['is unreadable', () => 'nonsense'],
    ['is old', (cursor) => JSON.stringify({ ...cursor, at: cursor.at - 7_200_000 })],
    ['knew other hosts', (cursor) => JSON.stringify({ ...cursor, hosts: ['cmp-01'] })],
  ])('reads everything if the cursor %s', async (_case, spoil) => {
    expect((await cloud.read(spoil(JSON.parse(whole.cursor)))).hasAllVms).toBe(true);
  });

  it("sees a server come, move at someone else's wish, and go", async () => {
    const options = { priority: 'low', zone: 'az-a', group: 'upf-apart', project: 'telco' };
    const vm = await createServer(
      lab,
      cloud,
      'guest',
      named(whole.flavors, 'gp.small'),
      'cmp-03',
      options,
    );
    const created = await cloud.read(whole.cursor);
    expect(named(created.vms, 'guest')).toMatchObject({
      ...options,
      id: vm.cloudId,
      state: 'running',
    });
    expect(created.createdBy).toEqual({ [vm.cloudId]: 'create-guest' });

    const path = `/servers/${vm.cloudId}`;
    await nova.send('PUT', `${path}/metadata/lab_migration_seconds`, {
      meta: { lab_migration_seconds: '60' },
    });
    const move = commandFor('migrate', vm, 'cmp-05');
    await nova.send('POST', `${path}/action`, {
      'os-migrateLive': { host: 'cmp-05', block_migration: 'auto' },
    });
    await sleep(3 * lab.pauseMs);
    const moving = await cloud.read(created.cursor);
    expect(named(moving.vms, 'guest')).toMatchObject({
      cloudState: 'migrating',
      placement: { host: 'cmp-03' },
      claim: { host: 'cmp-05' },
    });

    await follow(cloud, move, { ...lab, beforeLook: () => cloud.abort(move) });
    await carryOut(cloud, commandFor('delete', vm), lab);
    const after = await cloud.read(moving.cursor);
    expect(after.deletedVmIds).toContain(vm.cloudId);
    expect(after.vms.map(({ name }) => name)).not.toContain('guest');
  });
});
