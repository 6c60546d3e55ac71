import { itemAt } from '@/lib/model/collections';
import type { Board, Place } from '../board';
import type { Budget } from '../budget';
import type { Seat } from '../problem/kind';

export interface Spot {
  place: Place;
  seat: Seat;
  cost: number;
}

/** The spots of every host by cost. Only the hosts that a move has changed are looked at again. */
export class Ranking<T extends Spot> {
  private readonly spots: T[][] = [];
  private readonly leastCosts: Float64Array;
  private changesSeen: number;

  constructor(
    private readonly board: Board,
    private readonly budget: Budget,
    private readonly spotsOn: (place: Place) => T[],
  ) {
    this.leastCosts = new Float64Array(board.places.length);
    this.changesSeen = board.changes.length;
    for (const place of board.places) this.lookAt(place);
  }

  get isEmpty(): boolean {
    this.catchUp();
    return !this.leastCosts.some((cost) => cost < Infinity);
  }

  /** Host by host, the one with the cheapest spot first. Undo any change before asking for more. */
  *cheapestFirst(isWanted: (place: Place) => boolean): Generator<T> {
    const tried = new Set<Place>();
    const isOpen = (place: Place) => !tried.has(place) && isWanted(place);
    for (let place = this.cheapest(isOpen); place; place = this.cheapest(isOpen)) {
      tried.add(place);
      yield* itemAt(this.spots, place.position);
    }
  }

  private cheapest(isOpen: (place: Place) => boolean): Place | undefined {
    this.catchUp();
    const { places } = this.board;
    let cheapest: Place | undefined;
    let least = Infinity;
    for (let position = 0; position < places.length; position++) {
      const cost = this.leastCosts[position] ?? Infinity;
      if (cost >= least || !isOpen(itemAt(places, position))) continue;
      cheapest = places[position];
      least = cost;
    }
    this.budget.spend(1 + places.length / 200);
    return cheapest;
  }

  private catchUp(): void {
    const { changes } = this.board;
    if (this.changesSeen === changes.length) return;
    for (const place of new Set(changes.slice(this.changesSeen))) this.lookAt(place);
    this.changesSeen = changes.length;
  }

  private lookAt(place: Place): void {
    const spots = this.spotsOn(place).sort((a, b) => a.cost - b.cost);
    this.spots[place.position] = spots;
    this.leastCosts[place.position] = spots[0]?.cost ?? Infinity;
  }
}
