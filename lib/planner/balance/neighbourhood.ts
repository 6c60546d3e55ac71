import { groupBy } from '@/lib/model/collections';
import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { amountOn, hasRoom } from '../problem/dimensions';
import { admits, type Resident } from '../problem/problem';
import type { Levels } from './levels';

interface Leaver {
  resident: Resident;
  from: Place;
  amounts: number[];
  /** For its own host alone. */
  relief: number;
}

interface Shift {
  leaver: Leaver;
  to: Place;
}

/** Moves that are judged together, in the order in which they run. */
interface Option {
  shifts: Shift[];
  relief: number;
}

/** What a move must gain: about a VM of 2% of a host, moved across a gap of 7 points. */
const LEAST_RELIEF = 0.002;
/** How many VMs with a worthwhile option are compared before the best is taken. */
const LEAVERS_COMPARED = 12;
const WORK_PER_OPTION = 0.05;

/** The moves, swaps and chains of two that would even out the board as it stands. */
export class Neighbourhood {
  /** The VMs that may move, those whose leaving helps most first. */
  private readonly leavers: Leaver[];
  private readonly refuges = new Map<Leaver, { to: Place; relief: number }[]>();

  constructor(
    private readonly board: Board,
    private readonly levels: Levels,
    private readonly budget: Budget,
  ) {
    const leavers = board.places.flatMap((from) =>
      from.movable.map((resident) => {
        const amounts = levels.amountsOf(resident.vm);
        return { resident, from, amounts, relief: levels.relief(from, null, amounts) };
      }),
    );
    budget.spend(leavers.length);
    this.leavers = leavers.filter(({ relief }) => relief > -Infinity).sort(mostHelpfulFirst);
  }

  bestMove(): Shift[] | null {
    return this.bestAmong(this.leavers, (leaver) =>
      this.destinationsOf(leaver, LEAST_RELIEF - leaver.relief).map(({ to, relief }) => ({
        shifts: [{ leaver, to }],
        relief: leaver.relief + relief,
      })),
    );
  }

  bestPair(): Shift[] | null {
    const byHost = groupBy(this.leavers, ({ from }) => from);
    const helpful = this.leavers.filter(({ from }) => this.levels.isAboveMean(from));
    return this.bestAmong(helpful, (leaver) => {
      this.budget.spend(WORK_PER_OPTION * this.leavers.length);
      const options: Option[] = [];
      for (const [to, others] of byHost) {
        if (to === leaver.from || !admits(to.site, leaver.resident.seat.kind)) continue;
        for (const other of others) this.addPairs(leaver, other, options);
      }
      return options;
    });
  }

  /** Makes the moves, all or none. An even cluster is not worth a preference. */
  play(shifts: Shift[]): boolean {
    const [shift, ...rest] = shifts;
    if (!shift) return true;
    const { board } = this;
    const { leaver, to } = shift;
    return leaver.resident.seat.kind.seatsOn(to.site.host).some((seat) => {
      if (!hasRoom(to.free, seat.needs)) return false;
      this.budget.spend(WORK_PER_MOVE);
      return board.attempt(
        () =>
          board.move(leaver.resident, leaver.from, to, seat) &&
          board.moves.at(-1)?.trades.length === 0 &&
          this.play(rest),
      );
    });
  }

  /** The leaver takes the other VM's place, and that one goes to the leaver's host or to a third. */
  private addPairs(leaver: Leaver, other: Leaver, options: Option[]): void {
    const { levels } = this;
    const replacing = levels.relief(other.from, leaver.amounts, other.amounts);
    const arrival = { leaver, to: other.from };

    const swapping = replacing + levels.relief(leaver.from, other.amounts, leaver.amounts);
    if (swapping >= 2 * LEAST_RELIEF && admits(leaver.from.site, other.resident.seat.kind)) {
      const back = { leaver: other, to: leaver.from };
      if (hasRoomFor(leaver, other.from))
        options.push({ shifts: [arrival, back], relief: swapping });
      if (hasRoomFor(other, leaver.from))
        options.push({ shifts: [back, arrival], relief: swapping });
    }

    const refuge = this.refugesOf(other).find(({ to }) => to !== leaver.from);
    const chaining = leaver.relief + replacing + (refuge?.relief ?? -Infinity);
    if (refuge && chaining >= 2 * LEAST_RELIEF && fitsInsteadOf(leaver, other)) {
      options.push({ shifts: [{ leaver: other, to: refuge.to }, arrival], relief: chaining });
    }
  }

  /** The two best hosts for a VM that must give way, since one may be the host that it gives way to. */
  private refugesOf(leaver: Leaver) {
    let refuges = this.refuges.get(leaver);
    if (!refuges) {
      const all = this.budget.isOver() ? [] : this.destinationsOf(leaver, -Number.MAX_VALUE);
      refuges = all.sort((a, b) => b.relief - a.relief).slice(0, 2);
      this.refuges.set(leaver, refuges);
    }
    return refuges;
  }

  /** The hosts with room for a VM, whose own strain its arrival would lower by `least` or more. */
  private destinationsOf(leaver: Leaver, least: number): { to: Place; relief: number }[] {
    const { places } = this.board;
    this.budget.spend(WORK_PER_OPTION * places.length);
    const destinations: { to: Place; relief: number }[] = [];
    for (const to of places) {
      if (to === leaver.from || !admits(to.site, leaver.resident.seat.kind)) continue;
      const relief = this.levels.relief(to, leaver.amounts, null);
      if (relief >= least && hasRoomFor(leaver, to)) destinations.push({ to, relief });
    }
    return destinations;
  }

  private bestAmong(leavers: Leaver[], optionsOf: (leaver: Leaver) => Option[]): Shift[] | null {
    const { board, budget } = this;
    let best: Option | null = null;
    let compared = 0;
    for (const leaver of leavers) {
      if (compared === LEAVERS_COMPARED || budget.isOver()) break;
      const options = optionsOf(leaver);
      const toBeat: number = best?.relief ?? -Infinity;
      const better = options
        .filter(({ relief }) => relief > toBeat)
        .sort((a, b) => b.relief - a.relief)
        .find(({ shifts }) => !budget.isOver() && board.trial(() => this.play(shifts)));
      best = better ?? best;
      if (best && options.length > 0) compared++;
    }
    return best?.shifts ?? null;
  }
}

function hasRoomFor({ resident }: Leaver, { site, free }: Place): boolean {
  return resident.seat.kind.seatsOn(site.host).some(({ needs }) => hasRoom(free, needs));
}

function fitsInsteadOf({ resident }: Leaver, other: Leaver): boolean {
  const { site, free } = other.from;
  const { takes } = other.resident.seat;
  return resident.seat.kind
    .seatsOn(site.host)
    .some(({ needs }) =>
      needs.every(({ axis, amount }) => amount <= (free[axis] ?? 0) + amountOn(takes, axis)),
    );
}

/** The id settles ties, so that the order of VMs in a snapshot changes no plan. */
function mostHelpfulFirst(a: Leaver, b: Leaver): number {
  return (
    b.relief - a.relief ||
    a.resident.burden - b.resident.burden ||
    (a.resident.vm.id < b.resident.vm.id ? -1 : 1)
  );
}
