import { SlotCounter } from '@/lib/capacity/slot-counter';
import { itemAt, sum } from '@/lib/model/collections';
import type { Board, Place } from '../board';
import type { Kind } from '../problem/kind';
import { admits } from '../problem/problem';

export function isFreed({ site, movable }: Place): boolean {
  return site.canBeFreed && movable.length === 0;
}

/** What the moves on the board win. Only the hosts that they have changed are counted again. */
export class Tally {
  private readonly kind: Kind | null;
  private counter: SlotCounter | null = null;
  /** For the target or the reserve, by the host's position on the board. */
  private readonly slotsByPosition: number[] = [];
  private readonly isLocal: boolean;
  private changesSeen: number;

  constructor(private readonly board: Board) {
    const { task, filters, target, guests } = board.problem;
    this.kind = (task.prize && (target ?? guests[0]?.kind)) || null;
    this.isLocal = filters.every((filter) => filter.kind !== 'opaque');
    this.changesSeen = board.changes.length;
    this.count(board.places);
  }

  /** Slots, or empty hosts that the reserve can spare. Null if the reserve has no room. */
  value(): number | null {
    if (this.board.problem.target) return this.slots();
    const kept = this.keptForReserve();
    return kept && this.board.places.filter(isFreed).length - kept.length;
  }

  slots(): number {
    this.catchUp();
    const onHosts = sum(this.slotsByPosition, (slots) => slots);
    return Math.min(onHosts, this.counter?.clusterRoom.slots ?? 0);
  }

  /** The fewest empty hosts that must stay on for the reserve. Null if all of them are too few. */
  keptForReserve(): Place[] | null {
    const { places, problem } = this.board;
    if (problem.guests.length === 0) return [];
    if (this.slots() < problem.guests.length) return null;
    const inUse = sum(places, (place) => (isFreed(place) ? 0 : this.slotsOn(place)));
    let lacking = problem.guests.length - inUse;
    const kept: Place[] = [];
    for (const place of places.filter(isFreed).sort((a, b) => this.slotsOn(b) - this.slotsOn(a))) {
      if (lacking <= 0) break;
      kept.push(place);
      lacking -= this.slotsOn(place);
    }
    return kept;
  }

  private slotsOn({ position }: Place): number {
    return itemAt(this.slotsByPosition, position);
  }

  private catchUp(): void {
    const { changes, places } = this.board;
    if (this.changesSeen === changes.length) return;
    // An opaque rule may judge one host by what another holds.
    this.count(this.isLocal ? new Set(changes.slice(this.changesSeen)) : places);
    this.changesSeen = changes.length;
  }

  private count(places: Iterable<Place>): void {
    const { kind, board } = this;
    if (!kind) return;
    if (!this.counter || !this.isLocal)
      this.counter = new SlotCounter(board.problem.state, kind.sample);
    for (const { site, position } of places) {
      this.slotsByPosition[position] = admits(site, kind)
        ? this.counter.roomOn(site.host).slots
        : 0;
    }
  }
}
