import { setTimeout as sleep } from 'node:timers/promises';
import { clusterPaths } from '@/components/paths';
import { runtime } from '@/lib/platform/runtime';
import { planById } from '@/lib/services/plans/recommend';
import { readCluster } from '@/lib/services/store/read-cluster';
import { underChurn } from './changes';
import type { Figure } from './figures';
import type { Rig } from './rig';
import { CLUSTER, visit } from './visit';

/** A cluster is looked at every 30 s, and a search that is under way may have to end first. */
const TARGET_SECONDS = 90;

/** Until the Plans page shows a recommendation, with steps, that was begun after the churn was. */
export async function* timeStanding({ tabs }: Rig): AsyncGenerator<Figure> {
  const { db } = runtime();
  const { row } = await readCluster({ name: CLUSTER });
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;

  const value = await underChurn(async () => {
    for (; seconds() < 2 * TARGET_SECONDS; await sleep(500)) {
      const standing = await db.recommendation.findFirst({
        where: { clusterId: row.id, revision: { gt: row.revision } },
      });
      const plan = await planById(db, standing?.goalPlanId);
      if (!plan?.result?.steps.length) continue;
      await visit(tabs.admin, clusterPaths(CLUSTER).plans);
      if (await tabs.admin.getByLabel(`Steps to: ${plan.title}`).count()) return seconds();
    }
    return Infinity;
  });
  await tabs.admin.goto('about:blank');
  yield { name: 'A new recommendation under churn', value, unit: 's', target: TARGET_SECONDS };
}
