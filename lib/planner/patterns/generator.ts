import { sum } from '@/lib/model/collections';
import type { Budget } from '../budget';
import type { Problem } from '../problem/problem';
import type { Cut, Scoreboard } from '../scoreboard';
import { blend, type Change, type Prices, profitOf } from './change';
import type { HostClass } from './host-classes';
import { emptying, type Market, type Quote } from './market';
import type { Candidate, Master, Relaxed } from './master';

/** How far prices are pulled to the best seen so far, which stops them swinging. */
const SMOOTHING = 0.7;
const MOST_COLUMNS_A_ROUND = 200;
const LEAST_GAIN = 1e-5;
/** In moves. A relaxation this close to its bound is taken as solved. */
const CLOSE_ENOUGH = 0.02;
const FINE_GROWTH = 30;
const HIGHEST_FINE = 1e6;

/** Column generation: the master sets prices, hosts answer with changes, and each round gives a bound. */
export class Generator {
  /** Once set, only changes that pass it become columns. Bounds still allow every change. */
  accepts: ((hostClass: HostClass, change: Change) => boolean) | null = null;
  private readonly probes: { prices: Prices; cut: Cut }[] = [];
  private readonly movableCount: number;

  constructor(
    problem: Problem,
    private readonly master: Master,
    private readonly market: Market,
    private readonly scoreboard: Scoreboard,
  ) {
    this.movableCount = sum(problem.sites, ({ movable }) => movable.length);
  }

  /** Solves the relaxation for the master's aim. Stops early once the aim is out of reach. */
  converge(budget: Budget): Relaxed | null {
    const { master, scoreboard } = this;
    for (;;) {
      const relaxed = master.solve(budget);
      const isMoot = scoreboard.isSettled || scoreboard.mostWon < master.aim;
      if (!relaxed || isMoot || budget.isOver()) return relaxed;
      if (this.improve(relaxed, budget)) continue;
      if (!relaxed.isFined || master.fine >= HIGHEST_FINE) return relaxed;
      master.setFine(master.fine * FINE_GROWTH);
    }
  }

  /** Adds the columns of some classes that improve on `relaxed`, and says whether there were any. */
  extend(relaxed: Relaxed, classes: HostClass[], budget: Budget): boolean {
    const quotes = classes.map((each) => this.market.quote(each, relaxed.prices, budget));
    return this.addBest(quotes, relaxed.prices, relaxed, budget);
  }

  private improve(relaxed: Relaxed, budget: Budget): boolean {
    const boundOf = ({ base, perPrize }: Cut) => base + perPrize * this.master.aim;
    const [centre] = this.probes.sort((a, b) => boundOf(b.cut) - boundOf(a.cut));
    if (centre && relaxed.cost - boundOf(centre.cut) < CLOSE_ENOUGH) return false;
    const smoothed = centre ? [blend(centre.prices, relaxed.prices, SMOOTHING)] : [];
    return [...smoothed, relaxed.prices].some((prices) =>
      this.addBest(this.probe(prices, budget), prices, relaxed, budget),
    );
  }

  /**
   * At any prices, a plan's moves are at least the worth of what it must seat and of what it wins,
   * less the most that each host can profit.
   */
  probe(prices: Prices, budget: Budget): Quote[] {
    const { master, market, scoreboard } = this;
    const quotes: Quote[] = [];
    for (const hostClass of market.classes) {
      if (quotes.length % 64 === 0 && budget.isOver()) return [];
      quotes.push(market.quote(hostClass, prices, budget));
    }
    const profits = sum(quotes, ({ hostClass, ceiling }) => hostClass.sites.length * ceiling);
    const base = master.fixedMoves + master.worthOfDemand(prices) - profits;
    const cut = { base, perPrize: prices.ofPrize };
    this.probes.push({ prices, cut });
    scoreboard.addCut(cut);

    // The relaxation counts no VM twice, so what needs more moves than VMs cannot be had at all.
    const spareMoves = this.movableCount - base;
    if (spareMoves < -0.5) scoreboard.addCut({ base: Infinity, perPrize: 0 });
    if (cut.perPrize > 0) scoreboard.capPrizes(spareMoves / cut.perPrize);
    return quotes;
  }

  private addBest(quotes: Quote[], prices: Prices, relaxed: Relaxed, budget: Budget): boolean {
    const gainOf = ({ hostClass, change }: Candidate) =>
      profitOf(change, relaxed.prices) - relaxed.hurdleOf(hostClass);
    const promising = quotes
      .map((quote) => ({ quote, gain: gainOf(quote) }))
      .filter(({ gain }) => gain > LEAST_GAIN)
      .sort((a, b) => b.gain - a.gain);

    const chosen: Candidate[] = [];
    for (const { quote } of promising) {
      if (chosen.length === MOST_COLUMNS_A_ROUND || (this.accepts && budget.isOver())) break;
      const candidate = this.acceptable(quote, prices, relaxed, budget);
      if (candidate && gainOf(candidate) > LEAST_GAIN) chosen.push(candidate);
    }
    return this.master.add(chosen) > 0;
  }

  private acceptable(
    quote: Quote,
    prices: Prices,
    relaxed: Relaxed,
    budget: Budget,
  ): Candidate | null {
    const { accepts, market } = this;
    const { hostClass } = quote;
    if (!accepts || accepts(hostClass, quote.change)) return quote;
    const floor = prices === relaxed.prices ? relaxed.hurdleOf(hostClass) : 0;
    const change =
      market.search(hostClass, prices, floor, budget, (other) => accepts(hostClass, other))
        .change ?? emptying(hostClass);
    return change ? { hostClass, change } : null;
  }
}
