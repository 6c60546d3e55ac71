import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { runtime } from '@/lib/platform/runtime';
import { allowActions, connectNewCluster } from '@/lib/services/connections/connect';
import { viewConnection } from '@/lib/services/connections/view';
import { getItem } from '@/lib/services/inventory/catalog';
import { saveHost } from '@/lib/services/inventory/hosts';
import { requestSync } from '@/lib/services/sync/request';
import { syncCluster } from '@/lib/services/sync/sync-cluster';
import { startVms } from '@/lib/services/vms/start';
import { allowedCpus, confirmedLabForm, LAB_HOSTS } from '../labs/kvm';
import { ADMIN, operationsIn, stateOf, step } from '../services';

/** The nodes of a lab host have CPUs 0-3 and 4-7. */
const SPLIT = { dedicatedSet: '5-7', sharedSet: '0-3' };

/** The lab as a connected cluster that may act. The test does the jobs' work. */
export async function connectLab(split = SPLIT) {
  const name = `kvm-${randomUUID()}`;
  await connectNewCluster(ADMIN, name, await confirmedLabForm());
  await allowActions(ADMIN, name, true);
  const { id } = await runtime().db.cluster.findUniqueOrThrow({ where: { name } });

  const site = {
    name,
    state: () => stateOf(name),
    vm: async (uuid) => (await stateOf(name)).vm(uuid),

    async sync() {
      await requestSync(ADMIN, name, 'full');
      await syncCluster(id);
      const connection = await viewConnection(ADMIN, name);
      expect(connection.status.error).toBeNull();
      return connection;
    },

    async editHost(host, fields) {
      const { item, revision } = await getItem(ADMIN, name, 'hosts', host);
      await saveHost(ADMIN, name, { ...item, ...fields }, revision, true);
    },

    /** Follows an operation until it has ended, or `isFarEnough`. */
    async follow(begun, isFarEnough = () => false) {
      const operationId = await begun;
      for (;;) {
        const operation = await step(operationId);
        if (operation.finishedAt || (await isFarEnough(operation))) return operation;
        await sleep(1500);
      }
    },

    async succeed(begun) {
      const operation = await site.follow(begun);
      expect(operation.state, operation.error).toBe('succeeded');
      return operation;
    },

    async start(uuid) {
      await startVms(ADMIN, name, [uuid]);
      const [begun] = await operationsIn(name, { finishedAt: null });
      return site.succeed(begun.id);
    },

    /** Gives the VM's pins, having held them against the kernel's. */
    async checkedPins(uuid) {
      const { host, cells } = (await site.vm(uuid)).placement;
      const pins = cells.flatMap((cell) => cell.pins);
      for (const [vcpu, cpu] of pins.entries())
        expect(await allowedCpus(host, uuid, vcpu)).toBe(String(cpu));
      return formatCpuSet(pins);
    },
  };
  await site.sync();
  for (const host of LAB_HOSTS) await site.editHost(host, split);
  return site;
}
