import type { Random } from '@/lib/model/random';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { preparePreferences } from '../preferences';
import type { Vector } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import { admits, type Resident } from '../problem/problem';
import type { Draft } from './draft';
import type { DraftHost, Move } from './draft-host';
import { cheapestEviction, type Eviction } from './evictions';
import { Gaps } from './gaps';

/** A seat, and the VMs that must leave to free it. */
export interface Opening extends Eviction {
  host: DraftHost;
  seat: Seat;
}

export interface Style {
  /** The longest ejection chain. 0 allows only direct moves. */
  depth: number;
  /** Blurs every choice by up to this share. Without it, the cheapest is always taken. */
  noise?: { random: Random; share: number };
}

/* Guessed costs, in moves. */
const CHAIN_COST = 2.3;
const REDIRECTION_COST = 0.1;
/** For a VM far heavier than the one that it makes room for. Heavy VMs use up the rare wide gaps. */
const BURDEN_COST = 0.6;

/** Outweighs any difference in fit. */
const DRAWBACK_PENALTY = 1e7;
const CHAIN_HOSTS_COMPARED = 4;
/** Past this many refusals by the scheduler, a VM is taken to have no gap. */
const MOST_REFUSALS = 40;

/** Moves VMs to the tightest gap that fits them, and opens gaps by ejection chains. */
export class Mover {
  private readonly gaps: Gaps;
  /** Hosts that take no VM for now. */
  private readonly closed = new Set<DraftHost>();

  /** A host takes a VM only if none with fewer drawbacks does. */
  private drawbacksOf: (host: DraftHost) => number = () => 0;

  constructor(
    readonly draft: Draft,
    readonly budget: Budget,
    public style: Style,
  ) {
    this.gaps = new Gaps(draft, budget);
  }

  /** A cost, or with noise a slightly higher one. */
  blur(cost: number): number {
    const { noise } = this.style;
    return noise ? cost * (1 + noise.share * noise.random.next()) : cost;
  }

  /** Runs `work` while the hosts take no VM. */
  closing<T>(hosts: readonly DraftHost[], work: () => T): T {
    const open = hosts.filter((host) => !this.closed.has(host));
    for (const host of open) this.closed.add(host);
    const result = work();
    for (const host of open) this.closed.delete(host);
    return result;
  }

  shunning<T>(drawbacksOf: (host: DraftHost) => number, work: () => T): T {
    const before = this.drawbacksOf;
    this.drawbacksOf = drawbacksOf;
    const result = work();
    this.drawbacksOf = before;
    return result;
  }

  /** Moves the VMs off a host, all or none. */
  evict(residents: readonly Resident[], from: DraftHost, depth = this.style.depth): boolean {
    return this.closing([from], () =>
      this.draft.attempt(() =>
        this.largestFirst(residents).every((resident) => this.relocate(resident, from, depth)),
      ),
    );
  }

  largestFirst(residents: readonly Resident[]): readonly Resident[] {
    if (residents.length < 2) return residents;
    return residents
      .map((resident) => ({ resident, size: this.blur(resident.burden) }))
      .sort((a, b) => b.size - a.size)
      .map(({ resident }) => resident);
  }

  /** The cheapest way found to free a seat for such a VM within a host's `room`. */
  opening(kind: Kind, host: DraftHost, room: Vector, depth = this.style.depth): Opening | null {
    if (!admits(host, kind)) return null;
    const seats = kind.seatsOn(host.state);
    this.budget.spend(1 + (seats.length * host.movable.length) / 8);
    const costOf = (resident: Resident) => this.costToEvict(resident, host, kind, depth);
    let best: Opening | null = null;
    for (const seat of seats) {
      const eviction = cheapestEviction(room, seat.needs, host.movable, costOf);
      if (!eviction || (best && best.cost <= eviction.cost)) continue;
      best = { host, seat, residents: eviction.residents, cost: eviction.cost };
    }
    return best;
  }

  private costToEvict(resident: Resident, host: DraftHost, heir: Kind, depth: number): number {
    const { kind } = resident.seat;
    const hasGap = this.gaps.exists(kind, host);
    if (!hasGap && (depth === 0 || kind === heir)) return Infinity;
    const own = arrivalOf(resident, host) ? REDIRECTION_COST : 1;
    const moves = hasGap ? own : own + CHAIN_COST - 1;
    return this.blur(moves + (BURDEN_COST * resident.burden) / (resident.burden + heir.burden));
  }

  /** A VM that the plan has moved already goes straight from its first host, if it still can. */
  private relocate(resident: Resident, from: DraftHost, depth: number): boolean {
    const { draft } = this;
    // A chain may have taken it away.
    if (!from.movable.includes(resident)) return true;
    const arrival = arrivalOf(resident, from);
    if (!arrival || draft.dependentsOf(arrival).length > 0) return this.send(resident, from, depth);
    draft.revert(arrival);
    return this.closing([arrival.from], () => this.send(arrival.resident, arrival.from, depth));
  }

  private send(resident: Resident, from: DraftHost, depth: number): boolean {
    if (this.draft.movesLeft <= 0) return false;
    if (this.sendDirectly(resident, from)) return true;
    return depth > 0 && !this.budget.isOver() && this.sendByChain(resident, from, depth - 1);
  }

  private sendDirectly(resident: Resident, from: DraftHost): boolean {
    const { state } = this.draft.problem;
    const groupAllows = this.draft.checks.groupTest(resident.vm);
    const tradesOn = preparePreferences(state, resident.vm);
    const refused = new Set<DraftHost>();
    const penaltyOn = (host: DraftHost): number => {
      if (this.closed.has(host) || refused.has(host)) return Infinity;
      if (groupAllows && !groupAllows(host.state)) return Infinity;
      const drawbacks = (tradesOn?.(host.state).length ?? 0) + this.drawbacksOf(host);
      return DRAWBACK_PENALTY * drawbacks + this.blur(1) - 1;
    };
    while (refused.size < MOST_REFUSALS) {
      const gap = this.gaps.tightest(resident.seat.kind, penaltyOn);
      if (!gap) return false;
      if (this.moveTo(resident, from, gap.host, gap.seat)) return true;
      refused.add(gap.host);
    }
    return false;
  }

  private sendByChain(resident: Resident, from: DraftHost, depth: number): boolean {
    const { draft } = this;
    const { kind } = resident.seat;
    const groupAllows = draft.checks.groupTest(resident.vm);
    const distortion = (host: DraftHost) =>
      this.closed.has(host) || groupAllows?.(host.state) === false
        ? Infinity
        : this.blur(this.blur(1)) ** 2;
    const openings = this.gaps
      .nearMisses(kind, CHAIN_HOSTS_COMPARED, distortion)
      .flatMap((host) => (host.spare && this.opening(kind, host, host.spare, depth)) ?? [])
      .sort((a, b) => a.cost - b.cost);
    return openings.some(({ host, seat, residents }) =>
      draft.attempt(
        () => this.evict(residents, host, depth) && this.moveTo(resident, from, host, seat),
      ),
    );
  }

  private moveTo(resident: Resident, from: DraftHost, to: DraftHost, seat: Seat): boolean {
    const { draft } = this;
    this.budget.spend(WORK_PER_MOVE);
    return (
      draft.movesLeft > 0 && to.spare !== null && draft.move(resident, from, to, seat, to.spare)
    );
  }
}

/** The move that brought a VM to its host, if the plan did. */
function arrivalOf(resident: Resident, host: DraftHost): Move | undefined {
  for (const move of host.contents.arrivals) {
    if (move.moved === resident) return move;
  }
  return undefined;
}
