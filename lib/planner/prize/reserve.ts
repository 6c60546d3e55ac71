import { requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import type { Board, Booking } from '../board';
import { admits } from '../problem/problem';
import { isFreed, type Tally } from './tally';

/** Books the reserve with no move, on hosts in use first, so that the board wins what the tally says. */
export function bookReserve(board: Board, tally: Tally): void {
  const { state, guests } = board.problem;
  const kept = guests.length > 0 && tally.keptForReserve();
  if (!kept) return;
  const bookings: Booking[] = [];
  state.trial(() => {
    for (const place of [...board.places.filter((each) => !isFreed(each)), ...kept]) {
      const { site } = place;
      for (let guest = guests[bookings.length]; guest; guest = guests[bookings.length]) {
        const placement =
          admits(site, guest.kind) && placeOn(state, requestFor(state, guest.vm), site.host);
        if (!placement) break;
        state.put(runningAt(guest.vm, placement));
        bookings.push({ guest, place, seat: guest.kind.seatAt(site.host, placement) });
      }
    }
  });
  for (const booking of bookings) board.book(booking);
}
