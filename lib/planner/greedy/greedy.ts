import { sum } from '@/lib/model/collections';
import type { Random } from '@/lib/model/random';
import { requestFor } from '@/lib/scheduler/request';
import { rankHosts, runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { Board, Booking, Place } from '../board';
import type { Budget } from '../budget';
import { hasRoom } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import { admits } from '../problem/problem';
import { Mover } from './mover';

export interface GreedyStyle {
  /** The longest chain of displacements. 0 allows only direct moves. */
  depth: number;
  random?: Random;
}

/**
 * Completes the plan on the board, one guest, slot or host at a time, each as cheaply as it can.
 * The plan is valid wherever it stops, but may fall short of the task.
 */
export function playGreedily(board: Board, budget: Budget, { depth, random }: GreedyStyle): void {
  const mover = new Mover(board, budget, random);
  const { task, guests, target } = board.problem;
  const booked = new Set(board.bookings.map(({ guest }) => guest));
  for (const guest of guests) {
    const book = (place: Place, seat: Seat) => board.book({ guest, place, seat });
    if (!booked.has(guest) && !mover.open(guest, depth, book)) return;
  }
  drain(board, mover, budget, depth);
  if (target) openSlots(board, mover, budget, target, depth);
  if (task.prize?.kind === 'empty-hosts') emptyHosts(board, mover, budget, depth);
}

/** Books each guest where the policy would start it with no move, until one does not fit. */
export function bookByPolicy(board: Board, budget: Budget): void {
  const { state, guests } = board.problem;
  const places = new Map(board.places.map((place) => [place.site.host, place]));
  const bookings: Booking[] = [];
  state.trial(() => {
    for (const guest of guests) {
      const request = requestFor(state, guest.vm);
      const [place] = rankHosts(state, request)
        .flatMap((host) => places.get(host) ?? [])
        .filter(({ site }) => admits(site, guest.kind));
      const placement = place && settleOn(state, request, place.site.host);
      if (!placement) return;
      state.put(runningAt(guest.vm, placement));
      bookings.push({ guest, place, seat: guest.kind.seatAt(place.site.host, placement) });
      budget.spend(state.hosts.length);
      if (budget.isOver()) return;
    }
  });
  for (const booking of bookings) board.book(booking);
}

function drain(board: Board, mover: Mover, budget: Budget, depth: number): void {
  const leaving = board.places
    .filter(({ site }) => site.isDrained)
    .flatMap((place) => place.movable.map((resident) => ({ place, resident })))
    .sort((a, b) => b.resident.burden - a.resident.burden);
  for (const { place, resident } of leaving) {
    if (budget.isOver()) return;
    mover.evict([resident], place, depth);
  }
}

function openSlots(board: Board, mover: Mover, budget: Budget, target: Kind, depth: number): void {
  function holdSlots(place: Place, seat: Seat): boolean {
    if (!hasRoom(place.free, seat.needs)) return false;
    do board.hold(place, seat.takes);
    while (hasRoom(place.free, seat.needs));
    return true;
  }
  for (const place of board.places) {
    if (!admits(place.site, target)) continue;
    for (const seat of target.seatsOn(place.site.host)) holdSlots(place, seat);
  }
  const slot = { vm: target.sample, kind: target };
  while (!budget.isOver() && mover.open(slot, depth, holdSlots));
}

function emptyHosts(board: Board, mover: Mover, budget: Budget, depth: number): void {
  const booked = new Set(board.bookings.map(({ place }) => place));
  const burdenOn = ({ movable }: Place) => sum(movable, ({ burden }) => burden);
  const candidates = board.places
    .filter((place) => place.site.canBeFreed && !booked.has(place))
    .sort((a, b) => a.movable.length - b.movable.length || burdenOn(a) - burdenOn(b));
  for (const place of candidates) {
    if (budget.isOver()) return;
    if (board.moves.length + place.movable.length > board.problem.task.moveLimit) continue;
    if (mover.evict(place.movable, place, depth)) mover.closed.add(place);
  }
}
