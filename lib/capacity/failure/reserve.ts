import { attempt } from '@/lib/model/errors';
import { checkCreatable, newVm } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { SlotCounter } from '../slot-counter';
import { absorbsFailureOf } from './judge';

/** What the reserve would lose if one more host were powered off. */
export type ReserveLoss =
  { kind: 'failure-reserve'; host: string } | { kind: 'last-slot'; flavor: string };

/** What the cluster lacked before, so that the reserve need not keep it. */
export interface Exemptions {
  /** Those whose failure could not be absorbed. */
  hosts: string[];
  /** Those that had no slot. */
  flavors: string[];
}

/** The work, in about microseconds, that the checks may take. */
export interface Meter {
  spend(work: number): void;
  isOver(): boolean;
}

export const UNLIMITED: Meter = { spend: () => {}, isOver: () => false };

interface FlavorWithSlot {
  name: string;
  counter: SlotCounter;
  /** The host that last had a slot. */
  witness: HostState;
}

type Hosts = ReadonlySet<HostState>;

/** A full check that fails adds at most this many hosts to those that every estimate checks. */
const MOST_FOUND_AT_ONCE = 3;

/** Null if time runs out. */
export function findExemptions(state: ClusterState, meter: Meter): Exemptions | null {
  const absorbs = absorbsFailureOf(state, new Set(), meter);
  const hosts = state.hosts.filter((host) => !meter.isOver() && !absorbs(host));
  if (meter.isOver()) return null;
  const withSlot = new Set(flavorsWithSlot(state, []).map(({ name }) => name));
  return {
    hosts: hosts.map(({ name }) => name),
    flavors: [...state.flavors.keys()].filter((name) => !withSlot.has(name)),
  };
}

/**
 * N+1: the hosts that stay on can absorb the failure of any one of them, and each flavor keeps a
 * slot, the exemptions aside. The state's VMs may move between calls.
 */
export class FailureReserve {
  /** What last kept a host on, or made the state unacceptable. */
  lastLoss: ReserveLoss | null = null;
  private readonly flavors: FlavorWithSlot[];
  /** Constraint generation: the hosts whose failure has been the trouble, the latest first. */
  private critical: HostState[] = [];
  /** The ids of the VMs that each exempt host holds now. Any that comes later must be able to restart. */
  private readonly exemptVms = new Map<string, ReadonlySet<string>>();

  constructor(
    private readonly state: ClusterState,
    readonly exemptions: Exemptions,
    private readonly meter: Meter,
  ) {
    this.flavors = flavorsWithSlot(state, exemptions.flavors);
    for (const name of exemptions.hosts) {
      this.exemptVms.set(name, new Set(state.findHost(name)?.vmIds));
    }
  }

  /** The empty hosts that can be powered off. Null if the reserve is lost even with all on, or time runs out. */
  spare(empty: HostState[]): Set<HostState> | null {
    for (;;) {
      const off = this.estimateSpare(empty);
      const lost = off && this.unabsorbed(off);
      if (!lost) return null;
      if (lost.length === 0) return off;
      this.critical = [...lost, ...this.critical];
    }
  }

  /** As `spare`, but of the failures it checks only those that have been the trouble so far. */
  estimateSpare(empty: HostState[]): Set<HostState> | null {
    const off = new Set(empty);
    for (let loss = this.firstLoss(off); loss; loss = this.firstLoss(off)) {
      this.lastLoss = loss.words;
      const kept = fewestToKeep([...off], loss.isAvoided);
      if (!kept) return null;
      for (const host of kept) off.delete(host);
    }
    return off;
  }

  /** The host that has the most to do with the last loss: the one that failed, or last had the slot. */
  get hostAtStake(): HostState | undefined {
    const { lastLoss } = this;
    if (lastLoss?.kind !== 'last-slot') return this.critical[0];
    return this.flavors.find(({ name }) => name === lastLoss.flavor)?.witness;
  }

  private firstLoss(off: Hosts): { words: ReserveLoss; isAvoided(off: Hosts): boolean } | null {
    const flavor = this.flavors.find((each) => !this.hasSlot(each, off));
    if (flavor) {
      const words = { kind: 'last-slot', flavor: flavor.name } as const;
      return { words, isAvoided: (others) => this.hasSlot(flavor, others) };
    }
    const absorbs = this.judge(off);
    const host = this.critical.find((each) => !absorbs(each));
    if (!host) return null;
    this.critical = [host, ...this.critical.filter((other) => other !== host)];
    const words = { kind: 'failure-reserve', host: host.name } as const;
    return { words, isAvoided: (others) => this.judge(others)(host) };
  }

  private hasSlot(flavor: FlavorWithSlot, off: Hosts): boolean {
    const hasRoom = (host: HostState) => !off.has(host) && flavor.counter.ceilingOn(host) > 0;
    const witness = hasRoom(flavor.witness) ? flavor.witness : this.state.hosts.find(hasRoom);
    if (witness) flavor.witness = witness;
    return witness !== undefined;
  }

  /** A few hosts whose failure is not absorbed. Null if time runs out. */
  private unabsorbed(off: Hosts): HostState[] | null {
    const absorbs = this.judge(off);
    const lost: HostState[] = [];
    for (const host of this.state.hosts) {
      if (this.meter.isOver()) return null;
      if (!this.critical.includes(host) && !absorbs(host)) lost.push(host);
      if (lost.length === MOST_FOUND_AT_ONCE) break;
    }
    return lost;
  }

  private judge(off: Hosts): (host: HostState) => boolean {
    const absorbs = absorbsFailureOf(this.state, off, this.meter);
    return (host) => absorbs(host, this.exemptVms.get(host.name));
  }
}

function flavorsWithSlot(state: ClusterState, leftOut: string[]): FlavorWithSlot[] {
  return state.catalog.flavors.flatMap((flavor) => {
    const like = newVm('', flavor, { publicIp: false });
    if (flavor.retired || leftOut.includes(flavor.name)) return [];
    if (attempt(() => checkCreatable(state, like)).error) return [];
    const counter = new SlotCounter(state, like);
    const witness = state.hosts.find((host) => counter.ceilingOn(host) > 0);
    return witness ? { name: flavor.name, counter, witness } : [];
  });
}

/** Some of the hosts that are enough to keep on, none of them needlessly. Null if all are too few. */
function fewestToKeep(hosts: HostState[], isEnough: (off: Hosts) => boolean): HostState[] | null {
  if (hosts.length === 0 || !isEnough(new Set())) return null;
  const off = new Set<HostState>();
  // Halving: where few of many hosts are needed, most are let go in a few checks.
  function letGo(some: HostState[]): void {
    const wouldBeAll = off.size + some.length === hosts.length;
    const couldAllGo = !wouldBeAll && isEnough(new Set([...off, ...some]));
    if (couldAllGo) for (const host of some) off.add(host);
    if (couldAllGo || some.length === 1) return;
    const half = Math.ceil(some.length / 2);
    letGo(some.slice(half));
    letGo(some.slice(0, half));
  }
  letGo(hosts);
  return hosts.filter((host) => !off.has(host));
}
