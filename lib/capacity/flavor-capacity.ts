import { itemAt, slicesOf } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import { cpuOverload, overloadTest } from '@/lib/scheduler/filters/cpu-overload';
import { activeFilters } from '@/lib/scheduler/policy';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { cpuDrawOn } from './cpu-draw';
import {
  addPools,
  type FlavorCapacity,
  type FlavorRules,
  type FlavorSums,
  FlavorTally,
  noPools,
  POOLS,
  type Pools,
  prepareRules,
  unusableFlavor,
} from './flavor-tally';
import { capacityInForce } from './ratio-drift';

export interface FlavorsCapacity {
  flavors: FlavorCapacity[];
  /**
   * What stays free on enabled, fully known hosts even if each is filled with the flavor that uses
   * the most of it. Null without a flavor to judge by.
   */
  stranded: Pools | null;
}

/** A few milliseconds of counting. */
const HOSTS_A_SLICE = 100;

interface SliceCount {
  /** Those of its hosts, when they were counted. */
  stamps: object[];
  /** By usable flavor. */
  sums: FlavorSums[];
  stranded: Pools;
}

/**
 * Keeps each flavor's room by slices of the fleet. Asked about a later state of the cluster, it
 * counts again only the slices in which a host has changed.
 */
export class CapacityLedger {
  private readonly counts = new Map<number, SliceCount>();
  /** All that the counts rest on, besides their own hosts. */
  private terms = '';

  /** Does the work of `total` ahead, with a pause after each slice. The state may change meanwhile. */
  async prepare(state: ClusterState, pause: () => Promise<void>): Promise<void> {
    if (!judgesHostsApart(state)) return;
    const terms = this.adoptTerms(state);
    const { usable } = rulesOf(state);
    for (const [index, hosts] of slicesOf(state.hosts, HOSTS_A_SLICE).entries()) {
      if (this.terms !== terms) return;
      if (this.keptCount(index, hosts)) continue;
      this.counts.set(index, countHosts(state, hosts, usable));
      await pause();
    }
  }

  total(state: ClusterState): FlavorsCapacity {
    this.adoptTerms(state);
    const { attempts, usable } = rulesOf(state);
    const counts = slicesOf(state.hosts, HOSTS_A_SLICE).map((hosts, index) => {
      const count = this.keptCount(index, hosts) ?? countHosts(state, hosts, usable);
      this.counts.set(index, count);
      return count;
    });
    const stranded = noPools();
    for (const count of counts) addPools(stranded, count.stranded);

    const flavors = attempts.map(({ flavor, rules }) => {
      if (rules.error) return unusableFlavor(flavor, rules.error.message);
      const position = usable.indexOf(rules.value);
      const tally = new FlavorTally(rules.value);
      for (const { sums } of counts) tally.absorb(itemAt(sums, position));
      return tally.result();
    });
    return { flavors, stranded: usable.length > 0 ? stranded : null };
  }

  private adoptTerms(state: ClusterState): string {
    const terms = termsOf(state);
    if (terms !== this.terms || !judgesHostsApart(state)) this.counts.clear();
    this.terms = terms;
    return terms;
  }

  private keptCount(index: number, hosts: HostState[]): SliceCount | undefined {
    const count = this.counts.get(index);
    if (count?.stamps.length !== hosts.length) return undefined;
    return hosts.every(({ stamp }, position) => stamp === count.stamps[position])
      ? count
      : undefined;
  }
}

/** An opaque rule may judge a host by what runs on any other. */
function judgesHostsApart({ policy }: ClusterState): boolean {
  return activeFilters(policy).every(({ kind }) => kind !== 'opaque');
}

/**
 * Projects and groups are left out, since slot counts ignore quotas and groups. A new usage sample
 * changes no host's stamp, so the hosts that it closes are named here.
 */
function termsOf({ catalog, hosts, policy }: ClusterState): string {
  const { cluster, flavors, aggregates } = catalog;
  const overloaded = policy.filters.includes(cpuOverload.id)
    ? hosts.filter(overloadTest(policy))
    : [];
  return JSON.stringify([cluster, flavors, aggregates, overloaded.map(({ name }) => name)]);
}

/** Prepared anew each time, because the limits of the whole cluster move with every VM. */
function rulesOf(state: ClusterState) {
  const attempts = state.catalog.flavors.map((flavor) => ({
    flavor,
    rules: attempt(() => prepareRules(state, flavor)),
  }));
  return { attempts, usable: attempts.flatMap(({ rules }) => (rules.error ? [] : rules.value)) };
}

/** Host by host rather than flavor by flavor, so that each host is fetched from memory once. */
function countHosts(state: ClusterState, hosts: HostState[], rules: FlavorRules[]): SliceCount {
  const tallies = rules.map((each) => new FlavorTally(each));
  const stranded = noPools();
  for (const host of hosts) {
    const free = freeOn(state, host);
    const usable = tallyHost(host, free, tallies);
    if (host.spec.status !== 'enabled' || host.spec.known !== 'all') continue;
    for (const pool of POOLS) stranded[pool] += Math.max(0, free[pool] - usable[pool]);
  }
  return {
    stamps: hosts.map(({ stamp }) => stamp),
    sums: tallies.map(({ sums }) => sums),
    stranded,
  };
}

function freeOn({ policy }: ClusterState, host: HostState): Pools {
  const capacity = capacityInForce(host, policy);
  const free = noPools();
  for (const pool of POOLS) free[pool] = Math.max(0, capacity[pool] - host.used[pool]);
  return free;
}

/** Gives the most of each pool that one flavor could use. A pinned and a floating one share memory. */
function tallyHost(host: HostState, free: Pools, tallies: FlavorTally[]): Pools {
  let dedicatedCpus = 0;
  let sharedVcpus = 0;
  let pinnedMiB = 0;
  let floatingMiB = 0;
  for (const tally of tallies) {
    const slots = tally.add(host, free);
    const { shape } = tally;
    const draw = cpuDrawOn(host, shape);
    dedicatedCpus = Math.max(dedicatedCpus, slots * draw.dedicatedCpus);
    sharedVcpus = Math.max(sharedVcpus, slots * draw.sharedVcpus);
    if (draw.dedicatedCpus > 0) pinnedMiB = Math.max(pinnedMiB, slots * shape.memoryMiB);
    else floatingMiB = Math.max(floatingMiB, slots * shape.memoryMiB);
  }
  return { dedicatedCpus, sharedVcpus, memoryMiB: pinnedMiB + floatingMiB };
}
