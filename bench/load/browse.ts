import { setTimeout as sleep } from 'node:timers/promises';
import { range } from '@/lib/model/collections';
import { seededRandom } from '@/lib/model/random';
import { runtime } from '@/lib/platform/runtime';
import { SYSTEM } from '@/lib/services/access';
import { stopSearch } from '@/lib/services/plans/create';
import { percentile } from '../timing';
import { underChurn } from './changes';
import type { Figure } from './figures';
import type { Rig } from './rig';
import { askForPlan, type SitePage } from './site';
import { CLUSTER, fetcherFor } from './visit';

const USERS = 20;
const SECONDS = 45;
const THINK_MS = { least: 2000, most: 8000 };
/** As often as an open tab asks while operations are running. */
const TASKS_EVERY_MS = 700;

/** Users open pages, weighted as `pages` says, while VMs change and the planner searches. */
export async function* timeBrowsing(rig: Rig, pages: SitePage[]): AsyncGenerator<Figure> {
  const fetchAs = {
    admin: await fetcherFor(rig, 'admin'),
    reviewer: await fetcherFor(rig, 'reviewer'),
    tenant: await fetcherFor(rig, 'tenant'),
  };
  for (const { role, path } of pages) await fetchAs[role](path);
  const mix = pages.flatMap((page) => range(0, page.weight).map(() => page));
  const end = Date.now() + 1000 * SECONDS;
  const waits: number[] = [];

  async function browse(user: number): Promise<void> {
    const random = seededRandom(user);
    await sleep(random.between(0, THINK_MS.most));
    while (Date.now() < end) {
      const { role, path } = random.pick(mix);
      waits.push(await fetchAs[role](path));
      await sleep(random.between(THINK_MS.least, THINK_MS.most));
    }
  }

  async function pollTasks(user: number): Promise<void> {
    await sleep((user * TASKS_EVERY_MS) / USERS);
    while (Date.now() < end) {
      await fetchAs.admin('/api/tasks');
      await sleep(TASKS_EVERY_MS);
    }
  }

  const users = range(0, USERS);
  await underChurn(() =>
    Promise.all([keepSolving(end), ...users.map(browse), ...users.map(pollTasks)]),
  );
  console.error(`${waits.length} pages were opened.`);
  yield { name: `${USERS} users, median`, value: percentile(waits, 0.5), unit: 'ms' };
  yield { name: `${USERS} users, p95`, value: percentile(waits, 0.95), unit: 'ms', target: 300 };
}

/** A search may end early, with a proof, so the next is asked for at once. */
async function keepSolving(end: number): Promise<void> {
  while (Date.now() < end) {
    const id = await askForPlan(60);
    const isSolving = () => runtime().db.plan.count({ where: { id, solvedAt: null } });
    while (Date.now() < end && (await isSolving())) await sleep(250);
    await stopSearch(SYSTEM, CLUSTER, id);
  }
}
