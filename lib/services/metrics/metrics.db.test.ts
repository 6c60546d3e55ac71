import { expect, test } from 'vitest';
import { runtime } from '@/lib/platform/runtime';
import { RUNNING_VM, storeExampleCluster } from '@/test/api/world';
import { alterHost, end } from '@/test/plans';
import { ADMIN, step, useRuntime } from '@/test/services';
import { checkAlerts } from '../alerts/check';
import { setApprovalRequired } from '../approvals/decide';
import { deleteCluster } from '../inventory/clusters';
import { advanceMaintenance } from '../maintenance/advance';
import { createRun, startRun } from '../maintenance/control';
import { viewCluster } from '../store/read-cluster';
import { stopVm } from '../vms/lifecycle';
import { migrateVm } from '../vms/move';
import { readMetrics } from './read-metrics';

useRuntime();

/** The series of one cluster, and those of none, without the prefix and the cluster's label. */
async function scrape(cluster) {
  const lines = (await readMetrics(ADMIN)).text
    .split('\n')
    .filter((line) => line.startsWith('headroom_'));
  const own = lines.filter((line) => line.includes(cluster) || !line.includes('cluster='));
  const short = own.map((line) =>
    line.replace(new RegExp(`^headroom_|cluster="${cluster}",?`, 'g'), ''),
  );
  return Object.fromEntries(
    short.map((line) => line.split(' ')).map(([key, value]) => [key, Number(value)]),
  );
}

test('findings, alerts, approvals and maintenance are counted', async () => {
  const name = await storeExampleCluster();
  const { row } = await viewCluster(ADMIN, name);
  const downHosts = 'finding_evidence{finding="vms-on-down-host",severity="serious"}';
  const before = await scrape(name);
  expect(before).toMatchObject({
    'alerts{kind="host-down"}': 0,
    'maintenance_runs{state="running"}': 0,
  });
  expect(before).not.toHaveProperty([downHosts]);

  const run = await createRun(ADMIN, name, { reason: 'Kernel', hosts: ['cmp-03'] });
  await advanceMaintenance(run);
  await startRun(ADMIN, name, run);
  await setApprovalRequired(ADMIN, name, true);
  await expect(stopVm(ADMIN, name, RUNNING_VM)).rejects.toMatchObject({ code: 'needs-approval' });
  await alterHost(name, 'cmp-01', { status: 'down' });
  await checkAlerts(row.id);
  expect(await scrape(name)).toMatchObject({
    [downHosts]: 1,
    'alerts{kind="host-down"}': 1,
    'approvals_waiting{}': 1,
    'maintenance_runs{state="running"}': 1,
    'maintenance_hosts{phase="waiting"}': 1,
  });
});

test('the figures follow the cluster, name no host, and go with it', async () => {
  const name = await storeExampleCluster();
  const before = await scrape(name);
  expect(before).toMatchObject({
    'hosts{status="enabled"}': 3,
    'flavor_slots{flavor="c2.4",class="standard"}': 4,
    'flavor_slots{flavor="c2.16",class="standard"}': 0,
    'flavor_pooled_slots{flavor="c2.16",class="standard"}': 1,
    'resource_used{resource="dedicated-cpus"}': 40,
    'resource_used_bytes{resource="memory"}': 64 * 2 ** 30,
    'cpu_allocation_ratio{kind="global"}': 1,
    'operations_total{kind="migrate",outcome="succeeded"}': 0,
  });
  expect(before['fragmentation_ratio{}']).toBeGreaterThan(0.5);
  expect(Object.keys(before).filter((key) => /cmp-|sync_/.test(key))).toEqual([]);

  const id = await migrateVm(ADMIN, name, RUNNING_VM, { from: 'cmp-01', to: 'cmp-02' });
  const waiting = 'jobs{queue="advance-operation",state="waiting"}';
  const during = await scrape(name);
  expect(during['operations_in_flight{kind="migrate"}']).toBe(1);
  expect(during[waiting]).toBeGreaterThan(before[waiting]);
  await step(id);
  await end({ id });
  const { row } = await viewCluster(ADMIN, name);
  const syncedAt = new Date(Date.now() - 600_000);
  await runtime().db.connection.create({
    data: {
      clusterId: row.id,
      sealedAccess: '',
      facts: { platform: 'openstack', url: 'http://127.0.0.1', login: 'admin', ca: null },
      syncMinutes: 1440,
      syncedAt,
      error: 'No',
    },
  });
  const after = await scrape(name);
  expect(after).toMatchObject({
    'operations_in_flight{kind="migrate"}': 0,
    'operations_total{kind="migrate",outcome="succeeded"}': 1,
    'migrated_bytes_total{}': 8 * 2 ** 30,
    'sync_failing{}': 1,
  });
  expect(after['sync_age_seconds{}']).toBeGreaterThanOrEqual(600);

  await deleteCluster(ADMIN, name, { confirmed: true });
  expect((await readMetrics(ADMIN)).text).not.toContain(name);
});
