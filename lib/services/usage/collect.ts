import { simulateUsage } from '@/lib/drivers/simulated/usage';
import { hasPower } from '@/lib/model/host';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '../access';
import { changeCluster } from '../store/cluster-change';

const KEEP_SIMULATED_MS = 6 * 3_600_000;

/** Adds a sample for each powered host of the clusters that ask for simulated usage. */
export async function collectUsage(): Promise<void> {
  const clusters = await runtime().db.cluster.findMany({
    where: { driver: 'simulated', settings: { path: ['simulation', 'usage'], equals: true } },
    select: { id: true },
  });
  for (const { id } of clusters) {
    await changeCluster(SYSTEM, { id }, async (change) => {
      const now = new Date();
      const powered = change.state.hosts.filter((host) => hasPower(host.spec.status));
      await change.tx.usageSample.deleteMany({
        where: {
          clusterId: id,
          simulated: true,
          at: { lt: new Date(now.getTime() - KEEP_SIMULATED_MS) },
        },
      });
      await change.addUsage(powered.map((host) => simulateUsage(host, now)));
    });
  }
}
