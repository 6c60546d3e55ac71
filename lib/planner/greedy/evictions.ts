import { itemAt } from '@/lib/model/collections';
import { amountOn, type Charge, type Vector } from '../problem/dimensions';
import type { Seat } from '../problem/kind';
import type { Resident } from '../problem/problem';

export interface Eviction {
  residents: Resident[];
  cost: number;
}

interface Candidate {
  resident: Resident;
  /** The part of each shortage that the VM's leaving would end. */
  relief: number[];
  cost: number;
  merit: number;
}

/** Past this many steps, the cheapest set so far stands. */
const MOST_STEPS = 200;

function shortOf(free: Vector, needs: readonly Charge[]): Charge[] {
  return needs
    .map(({ axis, amount }) => ({ axis, amount: amount - (free[axis] ?? 0) }))
    .filter(({ amount }) => amount > 0);
}

/** No fewer of `seats` must leave before `needs` fits. Infinity if all of them are too few. */
export function leastEvictions(free: Vector, needs: readonly Charge[], seats: Seat[]): number {
  let least = 0;
  for (const { axis, amount } of shortOf(free, needs)) {
    const sizes = seats.map((seat) => amountOn(seat.takes, axis)).sort((a, b) => b - a);
    let freed = 0;
    const last = sizes.findIndex((size) => {
      freed += size;
      return freed >= amount;
    });
    if (last < 0) return Infinity;
    least = Math.max(least, last + 1);
  }
  return least;
}

/** The cheapest set of residents found whose leaving lets `needs` fit, or null. */
export function cheapestEviction(
  free: Vector,
  needs: readonly Charge[],
  residents: readonly Resident[],
  costOf: (resident: Resident) => number,
): Eviction | null {
  const shortages = shortOf(free, needs);
  const candidates: Candidate[] = [];
  for (const resident of residents) {
    const cost = costOf(resident);
    if (cost === Infinity) continue;
    const relief = shortages.map(
      ({ axis, amount }) => amountOn(resident.seat.takes, axis) / amount,
    );
    const help = relief.reduce((total, part) => total + Math.min(1, part), 0);
    if (help > 0) candidates.push({ resident, relief, cost, merit: help / cost });
  }
  candidates.sort((a, b) => b.merit - a.merit);

  const canEnd = (_: Charge, at: number) =>
    candidates.reduce((total, { relief }) => total + itemAt(relief, at), 0) > 1 - 1e-9;
  if (!shortages.every(canEnd)) return null;

  let best: Eviction | null = null;
  let steps = 0;
  function extend(first: number, chosen: Eviction, lacking: number[]): void {
    if (lacking.every((part) => part < 1e-9)) {
      best = chosen;
      return;
    }
    for (let index = first; index < candidates.length && steps++ < MOST_STEPS; index++) {
      const { resident, relief, cost } = itemAt(candidates, index);
      if (chosen.cost + cost >= (best?.cost ?? Infinity)) continue;
      const previous = index > first ? itemAt(candidates, index - 1) : undefined;
      if (previous?.resident.seat === resident.seat && previous.cost === cost) continue;
      if (!relief.some((part, at) => part > 0 && itemAt(lacking, at) > 1e-9)) continue;
      extend(
        index + 1,
        { residents: [...chosen.residents, resident], cost: chosen.cost + cost },
        lacking.map((part, at) => part - itemAt(relief, at)),
      );
    }
  }
  extend(
    0,
    { residents: [], cost: 0 },
    shortages.map(() => 1),
  );
  return best;
}
