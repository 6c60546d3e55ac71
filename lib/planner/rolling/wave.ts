import type { HostState } from '@/lib/scheduler/state/host-state';
import type { DraftHost } from '../search/draft-host';
import type { Mover } from '../search/mover';
import { load } from '../search/script';
import type { LeftOut } from './plan';
import { firstUnabsorbed } from './reserve';
import { type Terms, vmsToLeave, vmsToStop } from './terms';

/** What speaks against a destination. A preference of the VM's that it meets less well counts as 1. */
const DRAWBACKS = { waiting: 4, nextInLine: 4, newerHypervisor: 2, scarce: 0.5 };

/** A wave that has a host tries this many more in vain, besides its own size, before it closes. */
const MOST_MISSES = 8;

/** Fills one wave: it empties hosts in their order, for as long as the limits allow. */
export class WaveBuilder {
  readonly hosts: DraftHost[] = [];
  /** Why the hosts that were tried are not in the wave. */
  readonly misses = new Map<HostState, LeftOut['why']>();
  private readonly newestWaiting: number;

  constructor(
    private readonly terms: Terms,
    readonly mover: Mover,
    /** The hosts whose turn is yet to come. A VM that goes to one has to move again. */
    private readonly waiting: ReadonlySet<HostState>,
    private readonly defers: boolean,
  ) {
    this.newestWaiting = Math.max(0, ...Array.from(waiting, versionOf));
  }

  /** The draft then holds the wave's moves. */
  fill(order: readonly HostState[]): void {
    const { draft } = this.mover;
    const byState = new Map(draft.hosts.map((host) => [host.state, host]));
    const candidates = order.flatMap((host) => byState.get(host) ?? []);
    // The full check of the reserve is slow, so it comes last, and a failure begins the wave anew.
    while (!draft.attempt(() => this.takeInTurn(candidates))) this.hosts.length = 0;
  }

  private get waitingHosts(): DraftHost[] {
    return this.mover.draft.hosts.filter(({ state }) => this.waiting.has(state));
  }

  private takeInTurn(candidates: readonly DraftHost[]): boolean {
    if (this.defers) this.mover.closing(this.waitingHosts, () => this.takeEach(candidates));
    this.takeEach(candidates);
    this.spillLargest();
    const unabsorbed = this.hosts.length > 0 && this.unabsorbed(this.hosts, this.terms.state.hosts);
    if (!unabsorbed) return true;
    if (this.terms.critical.includes(unabsorbed))
      throw new Error('The reserve was judged in two ways.');
    this.terms.critical.unshift(unabsorbed);
    return false;
  }

  private takeEach(candidates: readonly DraftHost[]): void {
    const { maxHostsOut } = this.terms.goal;
    let misses = 0;
    for (const [index, host] of candidates.entries()) {
      if (this.hosts.length === maxHostsOut) return;
      if (this.hosts.length > 0 && misses > maxHostsOut + MOST_MISSES) return;
      if (this.hosts.includes(host) || !this.limitsAllow(host.state)) continue;
      const nextInLine = candidates.slice(index + 1, index + maxHostsOut - this.hosts.length);
      const why = this.take(host, new Set(nextInLine));
      if (!why) continue;
      this.misses.set(host.state, why);
      // That is found out at no cost.
      if (why !== 'blocked') misses++;
    }
  }

  /** Where some VMs must go to waiting hosts, a few large ones free as much room as many small ones. */
  private spillLargest(): void {
    const { mover, hosts } = this;
    const { draft } = mover;
    const costOf = () =>
      draft.moves.length + draft.moves.filter(({ to }) => this.waiting.has(to.state)).length;
    const before = costOf();
    if (before === draft.moves.length) return;

    draft.attempt(() => {
      draft.clear();
      const smallestFirst = hosts
        .flatMap((host) => host.movable.map((resident) => ({ resident, host })))
        .sort((a, b) => a.resident.burden - b.resident.burden);
      mover.closing(this.waitingHosts, () => {
        for (const { resident, host } of smallestFirst)
          mover.shunning(
            (to) => this.drawbacksOf(host, to),
            () => mover.evict([resident], host, 0),
          );
      });
      const isEmptied = hosts.every((host) => this.empty(host, hosts, new Set()));
      return isEmptied && costOf() < before && !this.unabsorbed(hosts, this.terms.critical);
    });
  }

  private limitsAllow(host: HostState): boolean {
    const { maxHostsOutPerZone } = this.terms.goal;
    const others = this.hosts.map(({ state }) => state);
    const inZone = others.filter(({ profile }) => profile.zone === host.profile.zone);
    if (inZone.length >= (maxHostsOutPerZone ?? Infinity)) return false;
    const groups = this.groupsStoppedOn(host);
    return !others.some((other) =>
      this.groupsStoppedOn(other).some((each) => groups.includes(each)),
    );
  }

  /** Members of an anti-affinity group stand in for each other, so one host's are off at a time. */
  private groupsStoppedOn(host: HostState): string[] {
    const { state, stopped } = this.terms;
    return vmsToStop(host, stopped)
      .flatMap(({ group }) => group ?? [])
      .filter((group) => state.groups.get(group)?.policy.endsWith('anti-affinity'));
  }

  /** Null if the host has been emptied, and is in the wave. */
  private take(host: DraftHost, nextInLine: ReadonlySet<DraftHost>): LeftOut['why'] | null {
    if (vmsToLeave(host.state, this.terms.stopped).length > host.movable.length) return 'blocked';
    const wave = [...this.hosts, host];
    let isEmptied = false;
    const isTaken = this.mover.draft.attempt(() => {
      isEmptied = this.empty(host, wave, nextInLine);
      return isEmptied && !this.unabsorbed(wave, this.terms.critical);
    });
    if (!isTaken) return isEmptied ? 'reserve' : 'room';
    this.hosts.push(host);
    return null;
  }

  private empty(host: DraftHost, wave: DraftHost[], nextInLine: ReadonlySet<DraftHost>): boolean {
    const { mover } = this;
    const { draft } = mover;
    const drawbacksOf = (to: DraftHost) =>
      this.drawbacksOf(host, to) + DRAWBACKS.nextInLine * Number(nextInLine.has(to));
    const evict = () => mover.closing(wave, () => mover.evict(host.movable, host));
    if (!mover.shunning(drawbacksOf, evict) || host.contents.arrivals.length > 0) return false;
    return !draft.needsReplay || load(draft, draft);
  }

  private drawbacksOf({ state: from }: DraftHost, { state: to }: DraftHost): number {
    return (
      DRAWBACKS.waiting * Number(this.waiting.has(to)) +
      DRAWBACKS.newerHypervisor * Number(this.isStepUp(from, to)) +
      DRAWBACKS.scarce * this.terms.scarcity.of(to)
    );
  }

  /** There is no live way back from a newer hypervisor, and its room is all that its peers' VMs have. */
  private isStepUp(from: HostState, to: HostState): boolean {
    return versionOf(to) > versionOf(from) && this.newestWaiting > versionOf(from);
  }

  private unabsorbed(wave: DraftHost[], suspects: readonly HostState[]): HostState | undefined {
    const { state, uncovered } = this.terms;
    if (!uncovered) return undefined;
    return firstUnabsorbed(state, new Set(wave.map((host) => host.state)), uncovered, suspects);
  }
}

function versionOf({ spec }: HostState): number {
  return spec.hypervisorVersion ?? 0;
}
