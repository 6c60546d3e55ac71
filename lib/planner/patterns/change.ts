import { sum } from '@/lib/model/collections';
import type { Kind, Seat } from '../problem/kind';
import type { Problem } from '../problem/problem';

/** What happens on one host, without saying where its VMs go to or come from. */
export interface Change {
  leaving: Seat[];
  /** Moved VMs, guests and slots of the target. */
  arriving: Seat[];
  /** Whether the host ends up free, where that is the prize. */
  empties: boolean;
}

/** What room is worth, in moves. No price is negative. */
export interface Prices {
  /** A seat for one VM, by the kind's index. */
  ofKind: Float64Array;
  /** A slot of the target, or an empty host. */
  ofPrize: number;
  /** A surcharge on each move, which breaks ties. It is 0 whenever a bound is drawn. */
  ofBurden: number;
}

export const NO_CHANGE: Change = { leaving: [], arriving: [], empties: false };

export function priceOf(prices: Prices, kind: Kind): number {
  return prices.ofKind[kind.index] ?? 0;
}

/** A VM that leaves costs a move, and a seat elsewhere. */
export function costOfLeaving(prices: Prices, kind: Kind): number {
  return 1 + prices.ofBurden * kind.burden + priceOf(prices, kind);
}

export function profitOf({ leaving, arriving, empties }: Change, prices: Prices): number {
  return (
    (empties ? prices.ofPrize : 0) +
    sum(arriving, ({ kind }) => priceOf(prices, kind)) -
    sum(leaving, ({ kind }) => costOfLeaving(prices, kind))
  );
}

/** Room for a VM takes about as many moves as the average VM goes into it. Small VMs fill gaps. */
export function guessPrices({ sites, arriving, movers, target, task }: Problem): Prices {
  const residents = sites.flatMap(({ movable }) => movable);
  const meanBurden = sum(residents, ({ burden }) => burden) / residents.length || 1;
  const ofKind = new Float64Array(Math.max(0, ...arriving.map(({ index }) => index + 1)));
  for (const kind of arriving) {
    const size = kind.burden / meanBurden;
    ofKind[kind.index] = movers.includes(kind) ? size / 4 : 1 + size / 2;
  }
  const ofEmptyHost = task.prize ? residents.length / sites.length || 1 : 0;
  return { ofKind, ofPrize: target ? (ofKind[target.index] ?? 0) : ofEmptyHost, ofBurden: 0 };
}

export function blend(a: Prices, b: Prices, shareOfA: number): Prices {
  const mix = (x: number, y: number) => shareOfA * x + (1 - shareOfA) * y;
  return {
    ofKind: a.ofKind.map((price, index) => mix(price, b.ofKind[index] ?? 0)),
    ofPrize: mix(a.ofPrize, b.ofPrize),
    ofBurden: mix(a.ofBurden, b.ofBurden),
  };
}

export function keyOf({ leaving, arriving, empties }: Change): string {
  const names = (seats: Seat[]) => seats.map(({ key }) => key).sort();
  return `${names(leaving)} ${names(arriving)} ${empties}`;
}
