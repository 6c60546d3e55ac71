import { type Exemptions, FailureReserve, findExemptions } from '@/lib/capacity/failure/reserve';
import { itemAt, sum } from '@/lib/model/collections';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { mostEmptied, mostFreedWithReserve } from '../bounds/counting';
import type { Budget } from '../budget';
import type { Shortfall } from '../plan';
import type { Draft } from '../search/draft';
import type { DraftHost, Move } from '../search/draft-host';
import type { Mover } from '../search/mover';
import { dropSpareMoves, type Evaluation, type Objective, SEARCH_SHARE } from './objective';
import { reservePending } from './pending';
import { SlotTally } from './slot-tally';

const MOST_TRIES_A_HOST = 3;

/** Consolidating: the most hosts that are empty, and that no reserve needs. */
export class MostEmptyHosts implements Objective {
  /** Null if none is to be kept, or if time ran out before it was known what it must cover. */
  private readonly failureReserve: FailureReserve | null;
  /** Hosts whose room the failure reserve has been short of. They take VMs only as a last resort. */
  private readonly atStake = new Set<DraftHost>();
  /** The slots for the flavor of the stated reserve, whose VMs are the problem's pending ones. */
  private readonly reserveSlots: SlotTally | null;
  private readonly movesPerHost: number;
  /** What the failure reserve last said, and the draft's mark at the time. */
  private lastCheck = { mark: -1, isFull: false, off: null as Set<HostState> | null };

  constructor(
    private readonly draft: Draft,
    private readonly keepsFailureReserve: boolean,
    private readonly budget: Budget,
  ) {
    const { state, pending, hosts, task } = draft.problem;
    const meter = budget.portion(this.searchShare);
    const exemptions = keepsFailureReserve ? findExemptions(state, meter) : null;
    this.failureReserve = exemptions && new FailureReserve(state, exemptions, meter);
    this.reserveSlots = pending.length > 0 ? new SlotTally(draft, itemAt(pending, 0).kind) : null;
    const meanVms = sum(hosts, ({ movable }) => movable.length) / Math.max(1, hosts.length);
    this.movesPerHost = 1 + Math.min(task.moveLimit, 2 * meanVms);
  }

  /** Each point of the curve takes a check of the failure reserve. */
  get searchShare(): number {
    return this.keepsFailureReserve ? 0.85 : SEARCH_SHARE;
  }

  shortfallAt(value: number): Shortfall | null {
    const isByReserve = value === this.mostWithReserve && value < mostEmptied(this.draft.problem);
    return isByReserve ? { kind: 'failure-room' } : (this.failureReserve?.lastLoss ?? null);
  }

  get exemptions(): Exemptions | undefined {
    return this.failureReserve?.exemptions;
  }

  bound(): number {
    return Math.min(mostEmptied(this.draft.problem), this.mostWithReserve);
  }

  private get mostWithReserve(): number {
    const coversAll = this.exemptions?.hosts.length === 0;
    return coversAll ? mostFreedWithReserve(this.draft.problem) : Infinity;
  }

  repair(mover: Mover, window: readonly DraftHost[]): void {
    const { draft } = this;
    if (draft.reservations.length < draft.problem.pending.length) {
      const inUse = draft.hosts.filter((host) => !host.isFreed);
      reservePending(mover, inUse);
      reservePending(mover, draft.hosts);
    }
    this.emptyHosts(mover, window);
    if (dropSpareMoves(draft, window)) this.emptyHosts(mover, window);
  }

  promiseOf({ initial }: DraftHost): number {
    return initial.canBeFreed ? -initial.movable.length : -Infinity;
  }

  estimate(): Evaluation | null {
    return this.evaluateBy({ isFull: false });
  }

  evaluate(): Evaluation | null {
    return this.evaluateBy({ isFull: true });
  }

  /** Where the full check finds the failure reserve lost, gives up hosts until it holds, and looks for others. */
  finish(mover: Mover): void {
    const { draft } = this;
    while (!mover.budget.isOver() && this.estimate() && !this.evaluate()) {
      for (let last = draft.moves.at(-1); last && !this.estimate(); last = draft.moves.at(-1)) {
        for (const move of last.from.contents.departures.toReversed()) draft.revert(move);
      }
      this.emptyHosts(mover, draft.hosts);
    }
  }

  canStopAfter({ from }: Move): boolean {
    return !this.keepsFailureReserve || (from.isFreed && !this.budget.isOver());
  }

  worthOf({ value }: Evaluation): number {
    return value * this.movesPerHost;
  }

  private evaluateBy({ isFull }: { isFull: boolean }): Evaluation | null {
    const { draft } = this;
    const empty = this.emptyBeyondReserve()?.sort((a, b) => a.index - b.index);
    if (!empty) return null;
    const hosts = empty.map(({ state }) => state);
    const isUntouched = draft.moves.length === 0;
    if (!this.keepsFailureReserve || (isUntouched && hosts.length === 0))
      return evaluationOf(hosts);
    const off = this.beyondFailureReserve(hosts, isFull);
    if (off) return evaluationOf(hosts.filter((host) => off.has(host)));
    // With no move and no host off, the cluster has all that it had.
    return isUntouched ? evaluationOf([]) : null;
  }

  private beyondFailureReserve(empty: HostState[], isFull: boolean): Set<HostState> | null {
    const { failureReserve, lastCheck } = this;
    const { mark } = this.draft.changes;
    if (lastCheck.mark === mark && (lastCheck.isFull || !isFull)) return lastCheck.off;
    const off = isFull ? failureReserve?.spare(empty) : failureReserve?.estimateSpare(empty);
    this.lastCheck = { mark, isFull, off: off ?? null };
    return this.lastCheck.off;
  }

  /** The empty hosts, less the fewest that must stay on for the stated reserve. Null if it has no room. */
  private emptyBeyondReserve(): DraftHost[] | null {
    const { draft, reserveSlots } = this;
    const wanted = draft.problem.pending.length;
    const empty = draft.hosts.filter((host) => host.isFreed);
    if (!reserveSlots || draft.reservations.length === wanted) return empty;
    if (reserveSlots.total < wanted) return null;
    let lacking = wanted - sum(draft.hosts, (host) => (host.isFreed ? 0 : reserveSlots.on(host)));
    const spared: DraftHost[] = [];
    for (const host of empty.sort((a, b) => reserveSlots.on(b) - reserveSlots.on(a))) {
      if (lacking <= 0) spared.push(host);
      lacking -= reserveSlots.on(host);
    }
    return spared;
  }

  private emptyHosts(mover: Mover, window: readonly DraftHost[]): void {
    const { draft } = this;
    const candidates = window
      .filter(({ initial, contents }) => initial.canBeFreed && !contents.isExpendable)
      .map((host) => ({ host, cost: mover.blur(movesToEmpty(host) + tieBreakOf(host)) }))
      .sort((a, b) => a.cost - b.cost);
    let value: number | undefined;
    for (const { host } of candidates) {
      if (mover.budget.isOver()) return;
      if (host.movable.length === 0 || movesToEmpty(host) > draft.movesLeft) continue;
      value ??= this.estimate()?.value ?? -1;
      if (this.free(mover, host, value)) value++;
    }
  }

  /** Empties a host if that raises the value. Where the failure reserve objects, it tries other destinations. */
  private free(mover: Mover, host: DraftHost, before: number): boolean {
    const { draft, failureReserve, atStake } = this;
    if (!failureReserve) return draft.attempt(() => this.vacate(mover, host));
    for (let tries = 0; tries < MOST_TRIES_A_HOST && !mover.budget.isOver(); tries++) {
      let isVacated = false;
      const gains = draft.attempt(() => {
        isVacated = mover.shunning(
          (other) => Number(atStake.has(other)),
          () => this.vacate(mover, host),
        );
        return isVacated && (this.estimate()?.value ?? -1) > before;
      });
      if (gains || !isVacated) return gains;
      const suspect = draft.hosts.find(({ state }) => state === failureReserve.hostAtStake);
      if (!suspect || atStake.has(suspect)) return false;
      atStake.add(suspect);
    }
    return false;
  }

  private vacate(mover: Mover, host: DraftHost): boolean {
    const { draft } = this;
    const { reservations } = host.contents;
    if (!mover.evict(host.movable, host)) return false;
    if (reservations.length === 0) return true;
    const reserved = draft.reservations.length;
    for (const reservation of reservations) draft.cancel(reservation);
    const inUse = draft.hosts.filter((other) => !other.isFreed);
    reservePending(mover, inUse);
    return draft.reservations.length >= reserved;
  }
}

function evaluationOf(spared: HostState[]): Evaluation {
  return { value: spared.length, breaches: 0, spared: spared.map(({ name }) => name) };
}

/** A VM that the plan has brought can be sent elsewhere instead, at no further move. */
function movesToEmpty({ contents }: DraftHost): number {
  return contents.movable.length - contents.arrivals.length;
}

/** Below one move: of two hosts with as many VMs, the one with less memory to copy goes first. */
function tieBreakOf({ movable }: DraftHost): number {
  const burden = sum(movable, (resident) => resident.burden);
  return 1 - 1 / (1 + Math.log1p(burden));
}
