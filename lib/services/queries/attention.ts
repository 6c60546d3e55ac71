import { hasRunOut } from '@/lib/capacity/flavor-tally';
import { describeLimits } from '@/lib/capacity/report-words';
import type { Condition } from '@/lib/model/alert';
import { sum } from '@/lib/model/collections';
import { inCluster } from '@/lib/model/paths';
import type { Actor } from '@/lib/model/user';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { describePlan } from '@/lib/planner/review/answer';
import { downHosts } from '../alerts/capacity-conditions';
import { rulesOf } from '../alerts/rules';
import type { Watch } from '../alerts/watch';
import { failedPlans, waitingWork } from '../alerts/work-conditions';
import { viewStanding } from '../plans/view-standing';
import { viewCluster } from '../store/read-cluster';
import { countFailures } from '../tickets/failures';
import { daysAgo } from '../usage/retention';
import { viewCapacity } from './capacity';

type Matter = Pick<Condition, 'title' | 'text' | 'path'>;

export interface Attention {
  kind: 'host-down' | 'failed-requests' | 'plan-failed' | 'run-out' | 'waiting';
  items: (Omit<Matter, 'path'> & { href: string })[];
}

/** What needs someone now, the gravest first. It is read afresh, whichever alerts are switched on. */
export async function listAttention(actor: Actor, cluster: string): Promise<Attention[]> {
  const loaded = await viewCluster(actor, cluster);
  const read = (watch: Watch) => watch(loaded, { rules: rulesOf(loaded.row), open: [] });
  const found: [Attention['kind'], Matter[]][] = [
    ['host-down', await read(downHosts)],
    ['failed-requests', await failedRequests(loaded.row.id)],
    ['plan-failed', await read(failedPlans)],
    ['run-out', await flavorsRunOut(actor, cluster)],
    ['waiting', [...(await read(waitingWork)), ...(await recommendedPlans(actor, cluster))]],
  ];
  return found
    .filter(([, matters]) => matters.length > 0)
    .map(([kind, matters]) => ({
      kind,
      items: matters.map(({ title, text, path }) => ({
        title,
        text,
        href: inCluster(cluster, path),
      })),
    }));
}

async function failedRequests(clusterId: string): Promise<Matter[]> {
  const causes = await countFailures(clusterId, daysAgo(1));
  if (causes.length === 0) return [];
  const total = sum(causes, ({ failures }) => failures);
  const title = `${count(total, 'request')} found no host in the last 24 hours`;
  const text = `${listNames(
    causes.map(({ label, failures }) => `${label} (${formatNumber(failures)})`),
    3,
  )}.`;
  return [{ title, text, path: 'failures' }];
}

async function flavorsRunOut(actor: Actor, cluster: string): Promise<Matter[]> {
  const { flavors } = await viewCapacity(actor, cluster);
  return flavors.filter(hasRunOut).map((flavor) => ({
    title: `No host has room for ${flavor.name}`,
    text: `${describeLimits(flavor)}.${flavor.pooledSlots > 0 ? ' Moving VMs may make room.' : ''}`,
    path: `fit?${new URLSearchParams({ flavor: flavor.name })}`,
  }));
}

async function recommendedPlans(actor: Actor, cluster: string): Promise<Matter[]> {
  const { plans } = await viewStanding(actor, cluster);
  return [plans.starts, plans.goal].flatMap((plan) => {
    if (!plan?.result.steps.length) return [];
    const { title, request, result, review } = plan;
    const text = describePlan(request.goal, result, review);
    return { title: `"${title}" is recommended`, text, path: 'plans' };
  });
}
