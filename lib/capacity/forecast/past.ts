import type { Stay } from '@/lib/model/cloud-history';
import { addCount, cached, groupBy } from '@/lib/model/collections';
import { DAY_MS } from '@/lib/model/dates';
import { attempt } from '@/lib/model/errors';
import { requirementsOf } from '@/lib/model/requirements';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { PoolPoint } from './forecast';
import { drawOf } from './pools';
import type { Scope, ScopeFigures } from './scopes';
import { WINDOW_DAYS } from './trend';

/** With so many deletions on record, a time before them that has none was purged, not quiet. */
const TELLING_DELETIONS = 10;

/** A VM's coming or going. */
interface Event {
  at: number;
  sign: 1 | -1;
  stay: Stay;
}

/**
 * The days before `now`, oldest first, worked out backwards from the present by the VMs that have
 * come and gone. `stays` has every VM that did so within the window.
 */
export function pastOf(
  state: ClusterState,
  scopes: Scope[],
  stays: Stay[],
  now: Date,
): PoolPoint[] {
  const events = stays.flatMap((stay): Event[] => [
    { at: stay.createdAt, sign: 1, stay },
    ...(stay.deletedAt === null ? [] : [{ at: stay.deletedAt, sign: -1, stay } as const]),
  ]);
  const byDaysBack = groupBy(events, ({ at }) => Math.max(1, Math.ceil((+now - at) / DAY_MS)));
  const source = stays.some(({ deletedAt }) => deletedAt !== null) ? 'cloud' : 'no-deletions';
  const since = earliestKnown(state, stays);

  const points: PoolPoint[] = [];
  let figures = scopes.map((scope) => scope.figures);
  for (let back = 1; back <= WINDOW_DAYS && +now - back * DAY_MS >= since; back++) {
    const gains = gainsOf(state, byDaysBack.get(back) ?? []);
    figures = figures.map((later, index) => before(later, scopes[index]?.hosts ?? [], gains));
    points.unshift({ at: new Date(+now - back * DAY_MS), source, scopes: figures });
  }
  return points;
}

/** Before the first VM there was no cloud, and before the first deletion on record nothing is sure. */
function earliestKnown({ vms }: ClusterState, stays: Stay[]): number {
  const earliest = (times: number[]) => times.reduce((a, b) => Math.min(a, b), Infinity);
  const deletions = stays.flatMap(({ deletedAt }) => deletedAt ?? []);
  const placed = [...vms.values()].filter(({ placement }) => placement).length;
  const hasOlderVms = placed > stays.length - deletions.length;
  return Math.max(
    hasOlderVms ? 0 : earliest(stays.map(({ createdAt }) => createdAt)),
    deletions.length >= TELLING_DELETIONS ? earliest(deletions) : 0,
  );
}

/** What one day has added. */
interface Gains {
  byHost: Map<HostState, Map<string, number>>;
  vmsByFlavor: Map<string, number>;
}

function gainsOf(state: ClusterState, events: Event[]): Gains {
  const gains: Gains = { byHost: new Map(), vmsByFlavor: new Map() };
  for (const { sign, stay } of events) {
    addCount(gains.vmsByFlavor, stay.flavor.name, sign);
    const host = state.findHost(stay.host);
    const shape = attempt(() => requirementsOf(stay));
    if (!host || shape.error) continue;
    const pools = cached(gains.byHost, host, () => new Map<string, number>());
    for (const [pool, amount] of drawOf(state, host, shape.value))
      addCount(pools, pool, sign * amount);
  }
  return gains;
}

function before(later: ScopeFigures, hosts: HostState[], gains: Gains): ScopeFigures {
  const gained = new Map<string, number>();
  for (const host of hosts)
    for (const [pool, amount] of gains.byHost.get(host) ?? []) addCount(gained, pool, amount);
  const pools = Object.entries(later.pools).map(([pool, { used, room }]) => {
    const gain = gained.get(pool) ?? 0;
    return [pool, { used: used - gain, room: room + gain }];
  });
  const { flavor, name } = later;
  return {
    ...later,
    pools: Object.fromEntries(pools),
    flavor: flavor && { ...flavor, vms: flavor.vms - (gains.vmsByFlavor.get(name) ?? 0) },
  };
}
