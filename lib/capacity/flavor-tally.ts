import { addCount, compareNames } from '@/lib/model/collections';
import type { Flavor } from '@/lib/model/flavor';
import type { Shape } from '@/lib/model/shape';
import { tenantIsolation, tenantsOf } from '@/lib/scheduler/filters/aggregate-metadata';
import { countedResources, labelOfCounted } from '@/lib/scheduler/filters/capacity';
import { knownHost } from '@/lib/scheduler/filters/known-host';
import { activeFilters } from '@/lib/scheduler/policy';
import { anyNewVm } from '@/lib/scheduler/request';
import type { Filter, HostCheck } from '@/lib/scheduler/rule';
import type { AggregateProfile } from '@/lib/scheduler/state/aggregate-profile';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { unmodelledForFlavor } from '@/lib/scheduler/unmodelled';
import { cpuDrawOn } from './cpu-draw';
import { doubtAbout } from './doubt';
import type { PooledRoom, PooledSums } from './pooled-room';
import { SlotCounter } from './slot-counter';

export const POOLS = ['dedicatedCpus', 'sharedVcpus', 'memoryMiB'] as const;
export type Pools = Record<(typeof POOLS)[number], number>;

export function noPools(): Pools {
  return { dedicatedCpus: 0, sharedVcpus: 0, memoryMiB: 0 };
}

export function addPools(total: Pools, more: Pools): void {
  for (const pool of POOLS) total[pool] += more[pool];
}

interface Limit {
  /** The id of a filter. */
  rule: string;
  label: string;
  /** On how many hosts it refuses one more. Null for a rule of the whole cluster. */
  hosts: number | null;
}

export interface FlavorCapacity {
  name: string;
  class: string;
  vcpus: number;
  memoryMiB: number;
  /** Starting this many succeeds, and one more fails. */
  slots: number;
  /** The slots that there would be if free room lay in one piece. */
  pooledSlots: number;
  /** Further slots, on hosts that are set aside for certain projects. */
  setAsideSlots: number;
  /** Those projects. */
  setAsideFor: string[];
  /** The hosts that could take the flavor if they were empty. */
  suitedHosts: number;
  /** Hosts that might take it, but of which too little is known to count. */
  unknownHosts: number;
  /** Nova's filters that we lack, and that could refuse it. With any, `slots` is the most there can be. */
  unmodelled: string[];
  /** The commonest first. Where no host suits the flavor, these are the rules that bar it. */
  limits: Limit[];
  /** What is left of the pools that it uses, once its hosts are full of it. */
  stranded: Pools;
  /** Why no such VM can be created at all. */
  problem: string | null;
}

export function unusableFlavor(flavor: Flavor, problem: string | null): FlavorCapacity {
  const { name, vcpus, memoryMiB } = flavor;
  return {
    name,
    slots: 0,
    class: flavor.class,
    vcpus,
    memoryMiB,
    pooledSlots: 0,
    setAsideSlots: 0,
    setAsideFor: [],
    suitedHosts: 0,
    unknownHosts: 0,
    unmodelled: [],
    limits: [],
    stranded: noPools(),
    problem,
  };
}

/** What it takes to judge a flavor's room on any host. */
export interface FlavorRules {
  flavor: Flavor;
  counter: SlotCounter;
  isolation: HostCheck | null;
  projectsOf(profile: AggregateProfile): string[];
  isInDoubt(host: HostState): boolean;
  unmodelled: string[];
}

/** Throws for a flavor of which no VM can be created. */
export function prepareRules(state: ClusterState, flavor: Flavor): FlavorRules {
  const counter = new SlotCounter(state, anyNewVm(state, flavor), [tenantIsolation]);
  const isIsolating = activeFilters(state.policy).includes(tenantIsolation);
  return {
    flavor,
    counter,
    isolation: isIsolating ? tenantIsolation.prepare(counter.request, state) : null,
    projectsOf: (profile) =>
      tenantsOf(profile, state.settings).map(
        (id) => state.catalog.projects.find(({ cloudId }) => cloudId === id)?.name ?? id,
      ),
    isInDoubt: doubtAbout(state, counter.request),
    unmodelled: unmodelledForFlavor(state, flavor),
  };
}

/** What a tally has added up. Unlike the tally, it keeps no state of a cluster alive. */
export interface FlavorSums {
  slots: number;
  setAsideSlots: number;
  /** Of the hosts that have those slots. */
  setAsideProfiles: Set<AggregateProfile>;
  unknownHosts: number;
  suited: PooledSums;
  stranded: Pools;
  limits: Map<Filter, number>;
  bars: Map<Filter, number>;
}

/** Adds up one flavor's room as the hosts go by. */
export class FlavorTally {
  readonly shape: Shape;

  private readonly suited: PooledRoom;
  private readonly limits = new Map<Filter, number>();
  private readonly bars = new Map<Filter, number>();
  private readonly stranded = noPools();
  private readonly setAsideProfiles = new Set<AggregateProfile>();
  private slots = 0;
  private setAsideSlots = 0;
  private unknownHosts = 0;

  constructor(private readonly rules: FlavorRules) {
    this.shape = rules.counter.request.shape;
    this.suited = rules.counter.newPool();
  }

  /** Gives the host's slots, whichever project they are for. */
  add(host: HostState, free: Pools): number {
    const { counter, isolation, isInDoubt } = this.rules;
    const { slots, limit } = counter.roomOn(host);
    if (slots === 0 && (limit?.kind === 'eligibility' || !counter.suits(host))) {
      const isUnknown = isInDoubt(host);
      if (isUnknown) this.unknownHosts++;
      if (limit) addCount(this.bars, isUnknown ? knownHost : limit, 1);
      return 0;
    }
    if (isolation?.(host) === 0) {
      this.setAsideSlots += slots;
      if (slots > 0) this.setAsideProfiles.add(host.profile);
      return slots;
    }
    this.slots += slots;
    this.suited.add(host);
    if (limit) addCount(this.limits, limit, 1);
    const { stranded, shape } = this;
    const { dedicatedCpus, sharedVcpus } = cpuDrawOn(host, shape);
    if (dedicatedCpus > 0) stranded.dedicatedCpus += free.dedicatedCpus - slots * dedicatedCpus;
    if (sharedVcpus > 0) stranded.sharedVcpus += free.sharedVcpus - slots * sharedVcpus;
    stranded.memoryMiB += free.memoryMiB - slots * shape.memoryMiB;
    return slots;
  }

  get sums(): FlavorSums {
    const { slots, setAsideSlots, setAsideProfiles, unknownHosts, stranded, limits, bars } = this;
    const suited = this.suited.sums;
    return { slots, setAsideSlots, setAsideProfiles, unknownHosts, stranded, limits, bars, suited };
  }

  /** Adds the sums of the same flavor on other hosts. */
  absorb(other: FlavorSums): void {
    this.slots += other.slots;
    this.setAsideSlots += other.setAsideSlots;
    for (const profile of other.setAsideProfiles) this.setAsideProfiles.add(profile);
    this.unknownHosts += other.unknownHosts;
    this.suited.absorb(other.suited);
    addPools(this.stranded, other.stranded);
    for (const [filter, hosts] of other.limits) addCount(this.limits, filter, hosts);
    for (const [filter, hosts] of other.bars) addCount(this.bars, filter, hosts);
  }

  result(): FlavorCapacity {
    const { clusterRoom } = this.rules.counter;
    const slots = Math.min(this.slots, clusterRoom.slots);
    const byRule = this.suited.hosts > 0 ? this.limits : this.bars;
    const limits = Array.from(byRule, ([filter, hosts]) => this.limitOf(filter, hosts));
    limits.sort((a, b) => (b.hosts ?? 0) - (a.hosts ?? 0));
    if (clusterRoom.limit && slots < this.slots)
      limits.unshift(this.limitOf(clusterRoom.limit, null));
    const projects = [...this.setAsideProfiles].flatMap(this.rules.projectsOf);
    return {
      ...unusableFlavor(this.rules.flavor, null),
      slots,
      pooledSlots: Math.max(slots, this.suited.slots),
      setAsideSlots: Math.min(this.setAsideSlots, clusterRoom.slots - slots),
      setAsideFor: [...new Set(projects)].sort(compareNames),
      suitedHosts: this.suited.hosts,
      unknownHosts: this.unknownHosts,
      unmodelled: this.rules.unmodelled,
      limits,
      stranded: this.stranded,
    };
  }

  private limitOf(filter: Filter, hosts: number | null): Limit {
    const label = filter === countedResources ? labelOfCounted(this.shape) : filter.label;
    return { rule: filter.id, label, hosts };
  }
}

/** Some host suits the flavor, and it is known that none has room. */
export function hasRunOut({
  suitedHosts,
  slots,
  setAsideSlots,
  unknownHosts,
}: FlavorCapacity): boolean {
  return suitedHosts > 0 && slots + setAsideSlots + unknownHosts === 0;
}
