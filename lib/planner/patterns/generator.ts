import { sum } from '@/lib/model/collections';
import type { Budget } from '../budget';
import type { Problem } from '../problem/problem';
import type { Cut, Scoreboard } from '../scoreboard';
import { blend, type Change, guessPrices, type Prices, profitOf } from './change';
import type { HostClass } from './host-classes';
import { emptying, type Market, type Quote, USUAL_BRANCHES } from './market';
import type { Candidate, Master, Relaxed } from './master';

/** One round of asking every host. */
interface Probe {
  prices: Prices;
  /** The cut that would hold if no host had a better change than it named. */
  hoped: Cut;
  /** How many moves lower the proven cut is, for searches that were cut short. */
  doubt: number;
}

/** The lengths of the searches that sharpen a bound, in the order tried. */
const DEEP_BRANCHES = [3000, 50_000];
/** How far prices are pulled to the best seen so far, which stops them swinging. */
const SMOOTHING = 0.5;
/** A round adds at most this many columns, or one for every so many classes if that is more. */
const COLUMNS_A_ROUND = 80;
const CLASSES_PER_COLUMN = 15;
/** Among fewer classes than this, a full round costs no more than solving the master. */
const LEAST_CLASSES_TO_SHORTLIST = 100;
const SHORTLISTED_SHARE = 0.25;
const LEAST_GAIN = 1e-5;
/** In moves. A relaxation this close to its bound is taken as solved. */
const CLOSE_ENOUGH = 0.02;
const FINE_GROWTH = 10;
const HIGHEST_FINE = 1e6;

/** Column generation: the master sets prices, hosts answer with changes, and each round gives a bound. */
export class Generator {
  /** Once set, only changes that pass it become columns. Bounds still allow every change. */
  accepts: ((hostClass: HostClass, change: Change) => boolean) | null = null;
  private readonly probes: Probe[] = [];
  /** The classes that gained most in the last full round. Asking them again often spares the next. */
  private shortlist: HostClass[] = [];
  private readonly movableCount: number;
  private readonly mostColumns: number;

  constructor(
    private readonly problem: Problem,
    private readonly master: Master,
    private readonly market: Market,
    private readonly scoreboard: Scoreboard,
  ) {
    this.movableCount = sum(problem.sites, ({ movable }) => movable.length);
    this.mostColumns = Math.max(
      COLUMNS_A_ROUND,
      Math.ceil(market.classes.length / CLASSES_PER_COLUMN),
    );
  }

  /** Solves the relaxation for the master's aim. Stops early once the aim is out of reach, or too low. */
  converge(budget: Budget, isTooLow = (_: Relaxed) => false): Relaxed | null {
    const { master, scoreboard } = this;
    for (;;) {
      const relaxed = master.solve(budget);
      const isMoot = scoreboard.isSettled || scoreboard.mostWon < master.aim;
      if (!relaxed || isMoot || isTooLow(relaxed) || budget.isOver()) return relaxed;
      if (this.improve(relaxed, budget)) continue;
      if (!relaxed.isFined || master.fine >= HIGHEST_FINE) return relaxed;
      master.setFine(master.fine * FINE_GROWTH);
    }
  }

  /** Adds the columns of some classes that improve on `relaxed`, and says whether there were any. */
  extend(relaxed: Relaxed, classes: HostClass[], budget: Budget, prices = relaxed.prices): boolean {
    const quotes = classes.map((each) => this.market.quote(each, prices, budget));
    return this.addBest(quotes, prices, relaxed, budget);
  }

  /** Asks again at the best prices with longer searches, if short ones left the bound in doubt. */
  sharpen(budget: Budget): void {
    for (const mostBranches of DEEP_BRANCHES) {
      const centre = this.centre();
      const relaxed = this.master.solve(budget);
      if (!centre || !relaxed || centre.doubt < CLOSE_ENOUGH || this.scoreboard.isOptimal) return;
      this.probes.length = 0;
      const quotes = this.probe(centre.prices, budget, mostBranches);
      this.addBest(quotes, centre.prices, relaxed, budget);
    }
  }

  /** An empty master prices everything at its fine, so the first prices are a guess by size. */
  private addFirstColumns(budget: Budget): boolean {
    const prices = guessPrices(this.problem);
    const quotes = this.probe(prices, budget);
    const best = quotes.filter(({ ceiling }) => ceiling > 0).sort((a, b) => b.ceiling - a.ceiling);
    const usable = best
      .slice(0, this.mostColumns)
      .filter(({ hostClass, change }) => this.accepts?.(hostClass, change) ?? true);
    return this.master.add(usable) > 0;
  }

  private centre(): Probe | undefined {
    return this.probes.sort((a, b) => this.boundOf(b) - this.boundOf(a))[0];
  }

  private boundOf({ hoped }: Probe): number {
    return hoped.base + hoped.perPrize * this.master.aim;
  }

  private improve(relaxed: Relaxed, budget: Budget): boolean {
    const centre = this.centre();
    if (!centre && this.addFirstColumns(budget)) return true;
    if (centre && isSolved(relaxed.cost, this.boundOf(centre))) return false;
    const smoothed = centre ? [blend(centre.prices, relaxed.prices, SMOOTHING)] : [];
    if (this.extend(relaxed, this.shortlist.splice(0), budget, smoothed[0])) return true;
    return [...smoothed, relaxed.prices].some((prices) => {
      const quotes = this.probe(prices, budget);
      this.shortlist = shortlistOf(quotes, relaxed);
      return this.addBest(quotes, prices, relaxed, budget);
    });
  }

  /**
   * At any prices, a plan's moves are at least the worth of what it must seat and of what it wins,
   * less the most that each host can profit.
   */
  private probe(prices: Prices, budget: Budget, mostBranches = USUAL_BRANCHES): Quote[] {
    const { master, market, scoreboard } = this;
    const quotes: Quote[] = [];
    for (const hostClass of market.classes) {
      if (budget.isOver()) return [];
      quotes.push(market.quote(hostClass, prices, budget, mostBranches));
    }
    const profits = sum(quotes, ({ hostClass, ceiling }) => hostClass.sites.length * ceiling);
    const base = master.fixedMoves + master.worthOfDemand(prices) - profits;
    const cut = { base, perPrize: prices.ofPrize };
    const named = sum(
      quotes,
      ({ hostClass, change }) => hostClass.sites.length * profitOf(change, prices),
    );
    const doubt = profits - named;
    this.probes.push({ prices, hoped: { ...cut, base: base + doubt }, doubt });
    scoreboard.addCut(cut);

    // The relaxation counts no VM twice, so what needs more moves than VMs cannot be had at all.
    const spareMoves = this.movableCount - base;
    if (spareMoves < -0.5) scoreboard.addCut({ base: Infinity, perPrize: 0 });
    if (cut.perPrize > 0) scoreboard.capPrizes(spareMoves / cut.perPrize);
    return quotes;
  }

  private addBest(quotes: Quote[], prices: Prices, relaxed: Relaxed, budget: Budget): boolean {
    const chosen: Candidate[] = [];
    for (const quote of promisingOf(quotes, relaxed)) {
      if (chosen.length === this.mostColumns || (this.accepts && budget.isOver())) break;
      const candidate = this.acceptable(quote, prices, relaxed, budget);
      if (candidate && gainOf(candidate, relaxed) > LEAST_GAIN) chosen.push(candidate);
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
    const terms = {
      prices,
      floor,
      mostBranches: 4 * USUAL_BRANCHES,
      accepts: (change: Change) => accepts(hostClass, change),
    };
    const change = market.search(hostClass, terms, budget).change ?? emptying(hostClass);
    return change ? { hostClass, change } : null;
  }
}

/** How much a change would lower the cost of the relaxation, for each host that takes it. */
function gainOf({ hostClass, change }: Candidate, relaxed: Relaxed): number {
  return profitOf(change, relaxed.prices) - relaxed.hurdleOf(hostClass);
}

/** The quotes that gain anything, the best first. */
function promisingOf(quotes: Quote[], relaxed: Relaxed): Quote[] {
  return quotes
    .map((quote) => ({ quote, gain: gainOf(quote, relaxed) }))
    .filter(({ gain }) => gain > LEAST_GAIN)
    .sort((a, b) => b.gain - a.gain)
    .map(({ quote }) => quote);
}

function shortlistOf(quotes: Quote[], relaxed: Relaxed): HostClass[] {
  if (quotes.length < LEAST_CLASSES_TO_SHORTLIST) return [];
  const best = promisingOf(quotes, relaxed).slice(0, SHORTLISTED_SHARE * quotes.length);
  return best.map(({ hostClass }) => hostClass);
}

/** Moves are whole, so more rounds are of little use once cost and bound round up alike. */
function isSolved(cost: number, bound: number): boolean {
  return (
    cost - bound < CLOSE_ENOUGH || Math.ceil(cost - LEAST_GAIN) <= Math.ceil(bound - LEAST_GAIN)
  );
}
