import { itemAt, range, sum } from '@/lib/model/collections';

/** How many of each kind. */
export type Counts = readonly number[];

export interface Purchase {
  prices: readonly number[];
  /** How many more are bought of each kind that is bought at all. */
  spares: number;
  /** No more of one kind could be of use. */
  most: number;
  suffices(counts: Counts): boolean;
  isOutOfTime(): boolean;
}

export function costOf(
  { prices, spares }: Pick<Purchase, 'prices' | 'spares'>,
  counts: Counts,
): number {
  return sum(prices.keys(), (kind) => {
    const amount = itemAt(counts, kind);
    return amount === 0 ? 0 : (amount + spares) * itemAt(prices, kind);
  });
}

/**
 * A local search from counts that suffice. Each kind in turn takes over all that it can, and then
 * single hosts are traded for cheaper ones. The answer suffices, and with one host fewer does not.
 */
export function cheapestMix(purchase: Purchase, enough: Counts): Counts {
  const { prices, most } = purchase;
  const dearestFirst = range(0, prices.length).sort(
    (a, b) => itemAt(prices, b) - itemAt(prices, a),
  );
  let best = trimmed(purchase, enough, dearestFirst);

  function offer(start: Counts, filler: number): boolean {
    if (purchase.isOutOfTime() || !purchase.suffices(start)) return false;
    const order = [...dearestFirst.filter((kind) => kind !== filler), filler];
    const found = trimmed(purchase, start, order);
    if (costOf(purchase, found) >= costOf(purchase, best)) return false;
    best = found;
    return true;
  }

  for (const filler of prices.length > 1 ? dearestFirst : []) {
    const affordable = Math.floor(costOf(purchase, best) / itemAt(prices, filler));
    offer(best.with(filler, Math.min(most, affordable)), filler);
  }
  while (tradesOf(purchase, best).some(({ counts, filler }) => offer(counts, filler)));
  return best;
}

/** One host fewer of a kind, and as many of another as cost less. */
function tradesOf(purchase: Purchase, counts: Counts): { counts: Counts; filler: number }[] {
  const { prices, most } = purchase;
  const kinds = range(0, prices.length);
  return kinds
    .filter((kind) => itemAt(counts, kind) > 0)
    .flatMap((kind) => {
      const fewer = counts.with(kind, itemAt(counts, kind) - 1);
      const saved = costOf(purchase, counts) - costOf(purchase, fewer);
      return kinds.flatMap((filler) => {
        const more = Math.min(most, Math.ceil(saved / itemAt(prices, filler)) - 1);
        if (filler === kind || more < 1) return [];
        return { counts: fewer.with(filler, itemAt(fewer, filler) + more), filler };
      });
    });
}

/** Bisects each kind's count, until none can lose a host. */
function trimmed({ suffices }: Purchase, enough: Counts, order: number[]): Counts {
  let counts = enough;
  const canLoseOne = (kind: number) =>
    itemAt(counts, kind) > 0 && suffices(counts.with(kind, itemAt(counts, kind) - 1));
  for (let kind = order.find(canLoseOne); kind !== undefined; kind = order.find(canLoseOne)) {
    let [tooFew, fewest] = [-1, itemAt(counts, kind) - 1];
    while (fewest - tooFew > 1) {
      const tried = Math.floor((tooFew + fewest) / 2);
      if (suffices(counts.with(kind, tried))) fewest = tried;
      else tooFew = tried;
    }
    counts = counts.with(kind, fewest);
  }
  return counts;
}
