import { expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { cluster, pinned, pinnedHost, start } from '@/test/builders';
import { ADMIN, reloaded, stateOf, store, useRuntime } from '@/test/services';
import { deleteCluster } from '../inventory/clusters';
import { viewCluster } from '../store/read-cluster';
import { changeCopy, copyCluster, OFFERED_CLUSTERS, viewWhatIf } from './copies';
import { compareCopy, countHostsNeeded } from './questions';

useRuntime();

async function original() {
  const state = cluster([pinnedHost('a'), pinnedHost('b')], {
    flavors: [pinned(4)],
    aggregates: [{ name: 'rack', hosts: ['a', 'b'] }],
    settings: { planning: { automatic: { enabled: true } } },
  });
  for (const on of ['a', 'a', 'b']) start(state, pinned(4), { on });
  return store(state);
}

async function copied() {
  const name = await original();
  return { name, copy: await copyCluster(ADMIN, name, `${name}-copy`) };
}

test('the copy of a connected cluster is simulated, at rest, and marked', async () => {
  const { db } = runtime();
  const name = await original();
  await db.cluster.update({ where: { name }, data: { driver: 'openstack', actionsAllowed: true } });
  const copy = await copyCluster(ADMIN, name, `${name}-copy`);

  const { row, state } = await viewCluster(ADMIN, copy);
  expect(row).toMatchObject({ driver: 'simulated', actionsAllowed: false });
  expect(state.settings.planning.automatic.enabled).toBe(false);
  expect(state.vms).toEqual((await stateOf(name)).vms);
  const open = await db.cluster.findMany({
    where: { name: { startsWith: name }, ...OFFERED_CLUSTERS },
  });
  expect(open).toMatchObject([{ name }]);
  await expect(copyCluster(ADMIN, name, copy)).rejects.toThrow('already a cluster named');
  await db.cluster.update({ where: { name }, data: { driver: 'simulated' } });
});

test('changes reach the copy alone, are listed, and show in the comparison', async () => {
  const { name, copy } = await copied();
  const { revision } = (await viewCluster(ADMIN, name)).row;
  await changeCopy(ADMIN, copy, { kind: 'add-hosts', like: 'a', count: 2 });
  await changeCopy(ADMIN, copy, { kind: 'remove-hosts', hosts: ['a'] });

  expect((await viewWhatIf(ADMIN, name)).copies).toMatchObject([
    {
      name: copy,
      changes: [
        'Added 2 hosts like a.',
        'Removed a. 2 VMs moved, and none was left without a host.',
      ],
    },
  ]);
  expect((await reloaded(copy)).catalog.aggregates[0].hosts).toEqual(['b', 'new-01', 'new-02']);
  const result = await compareCopy(ADMIN, copy, { starts: 4, leaving: 0 });
  expect([result.original.refusedAt, result.copy.refusedAt]).toEqual([[2, 3, 4], [4]]);
  expect((await viewCluster(ADMIN, name)).row.revision).toBe(revision);
});

test('only a copy can be changed, and a refused change leaves nothing', async () => {
  const { name, copy } = await copied();
  await expect(changeCopy(ADMIN, name, { kind: 'fail-hosts', hosts: ['a'] })).rejects.toThrow(
    'is not a what-if copy',
  );
  await expect(
    changeCopy(ADMIN, copy, { kind: 'fail-hosts', hosts: ['a', 'zz'] }),
  ).rejects.toMatchObject({ code: 'invalid', field: 'hosts' });
  expect((await stateOf(copy)).host('a').spec.status).toBe('enabled');
});

test('of two changes worked out from one state, the second is refused', async () => {
  const { copy } = await copied();
  const outcomes = await Promise.allSettled(
    ['a', 'b'].map((host) => changeCopy(ADMIN, copy, { kind: 'fail-hosts', hosts: [host] })),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
});

test('a copy outlives its original, and stays marked', async () => {
  const { name, copy } = await copied();
  await deleteCluster(ADMIN, name, { confirmed: true });
  expect((await viewWhatIf(ADMIN, copy)).copy).toMatchObject({ original: null });
  await expect(compareCopy(ADMIN, copy, {})).rejects.toThrow('original has been deleted');
  const question = { kinds: [{ like: 'a' }], demand: [{ flavor: 'p4.1', amount: 6 }] };
  expect(await countHostsNeeded(ADMIN, copy, question)).toMatchObject({
    sizing: { orders: [{ hosts: 3 }] },
  });
});
