import { z } from 'zod';
import { cached, checksum, compareNames, sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { prepareRules } from '../flavor-tally';
import { drawOf, type Stock, stocksOf } from './pools';

export const SCOPE_KINDS = ['cluster', 'aggregate', 'flavor'] as const;

/** The use and room of some hosts: all, an aggregate's, or those that suit a flavor. */
export const scopeFiguresSchema = z.object({
  kind: z.enum(SCOPE_KINDS),
  /** Empty for the cluster. */
  name: z.string(),
  /** Differs once the hosts are others, which moves use but is not demand. */
  members: z.number(),
  pools: z.record(z.string(), z.object({ used: z.number(), room: z.number() })),
  /** Partly known hosts may have more room. */
  isPartlyKnown: z.boolean(),
  flavor: z
    .object({
      vms: z.number(),
      slots: z.number(),
      /** Where all the hosts that suit it are set aside: for whom. */
      onlyFor: z.array(z.string()),
      /** The hosts that are kept for certain projects have room for it, which `slots` leaves out. */
      hasRoomSetAside: z.boolean().default(false),
    })
    .optional(),
});
export type ScopeFigures = z.output<typeof scopeFiguresSchema>;

export interface Scope {
  figures: ScopeFigures;
  hosts: HostState[];
}

type StocksOf = (host: HostState) => Map<string, Stock>;

export function scopesOf(state: ClusterState): Scope[] {
  const kept = new Map<HostState, Map<string, Stock>>();
  const stocks: StocksOf = (host) => cached(kept, host, () => stocksOf(state, host));
  const aggregates = state.catalog.aggregates.map(({ name, hosts }) => {
    const members = hosts.flatMap((each) => state.findHost(each) ?? []);
    return groupScope('aggregate', name, members, stocks);
  });
  return [
    groupScope('cluster', '', state.hosts, stocks),
    ...aggregates.filter(({ hosts }) => hosts.length > 0),
    ...state.catalog.flavors.flatMap((flavor) => flavorScope(state, flavor, stocks) ?? []),
  ];
}

/** A host that is out of service has no room, and its VMs still count. */
function groupScope(
  kind: 'cluster' | 'aggregate',
  name: string,
  all: HostState[],
  stocks: StocksOf,
): Scope {
  const hosts = all.filter(({ spec }) => spec.known !== 'name');
  const pools: ScopeFigures['pools'] = {};
  for (const host of hosts) {
    for (const [pool, { used, capacity }] of stocks(host)) {
      if (capacity + used === 0) continue;
      addTo(pools, pool, used, host.spec.status === 'enabled' ? Math.max(0, capacity - used) : 0);
    }
  }
  const isPartlyKnown = hosts.length < all.length;
  return { hosts, figures: { kind, name, members: checksumOf(hosts), pools, isPartlyKnown } };
}

/** Null for a flavor that cannot be created, or that no host could ever take. */
function flavorScope(state: ClusterState, flavor: Flavor, stocks: StocksOf): Scope | null {
  const rules = attempt(() => prepareRules(state, flavor));
  if (rules.error) return null;
  const { counter, isolation, isInDoubt, projectsOf } = rules.value;
  const suited = state.hosts.filter((host) => counter.suits(host));
  const open = suited.filter((host) => isolation?.(host) !== 0);
  const hosts = open.length > 0 ? open : suited;
  const isPartlyKnown = !state.isFullyKnown && state.hosts.some(isInDoubt);
  if (hosts.length === 0 && !isPartlyKnown) return null;

  const pools: ScopeFigures['pools'] = {};
  let slots = 0;
  for (const host of hosts) {
    const slotsHere = counter.roomOn(host).slots;
    slots += slotsHere;
    const draws = Array.from(drawOf(state, host, counter.request.shape), ([pool, draw]) => {
      const { used = 0, capacity = 0 } = stocks(host).get(pool) ?? {};
      return { pool, draw, used, times: Math.floor(Math.max(0, capacity - used) / draw) };
    });
    // What scattered room costs is taken off the tightest pool. A host with no slot gives none.
    const tightest = Math.min(...draws.map(({ times }) => times));
    for (const { pool, draw, used, times } of draws)
      addTo(pools, pool, used, draw * (times === tightest || slotsHere === 0 ? slotsHere : times));
  }
  const onlyFor = open.length > 0 ? [] : hosts.flatMap(({ profile }) => projectsOf(profile));
  return {
    hosts,
    figures: {
      kind: 'flavor',
      name: flavor.name,
      members: checksumOf(hosts),
      pools,
      isPartlyKnown,
      flavor: {
        vms: sum(state.hosts, ({ used }) => used.flavors.get(flavor.name) ?? 0),
        slots: Math.min(slots, counter.clusterRoom.slots),
        onlyFor: [...new Set(onlyFor)].sort(compareNames),
        hasRoomSetAside:
          open.length > 0 &&
          suited.some((host) => isolation?.(host) === 0 && counter.roomOn(host).slots > 0),
      },
    },
  };
}

function addTo(pools: ScopeFigures['pools'], pool: string, used: number, room: number): void {
  pools[pool] ??= { used: 0, room: 0 };
  pools[pool].used += used;
  pools[pool].room += room;
}

function checksumOf(hosts: HostState[]): number {
  return checksum(
    hosts
      .map(({ name }) => name)
      .sort()
      .join('\n'),
  );
}
