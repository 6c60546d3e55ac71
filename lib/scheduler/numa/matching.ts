import { itemAt } from '@/lib/model/collections';

/** For each guest cell, the host cells that could take it, most wanted first. */
export type Options<Cell> = readonly (readonly Cell[])[];

/**
 * Seats as many guests as possible on distinct cells, by augmenting paths.
 * Nova tries permutations instead: 518 million of them for 8 guest cells on 16.
 */
export function seatGuests<Cell>(options: Options<Cell>): Map<Cell, number> {
  const guestOn = new Map<Cell, number>();

  function seat(guest: number, visited: Set<Cell>): boolean {
    for (const cell of itemAt(options, guest)) {
      if (visited.has(cell)) continue;
      visited.add(cell);
      const occupant = guestOn.get(cell);
      if (occupant === undefined || seat(occupant, visited)) {
        guestOn.set(cell, guest);
        return true;
      }
    }
    return false;
  }

  for (let guest = 0; guest < options.length; guest++) seat(guest, new Set());
  return guestOn;
}

export function canSeatAll<Cell>(options: Options<Cell>): boolean {
  return seatGuests(options).size === options.length;
}

/** The seating that Nova's walk through the permutations meets first, or null if there is none. */
export function firstSeating<Cell>(options: Options<Cell>): Cell[] | null {
  const chosen: Cell[] = [];
  let waiting = options;
  while (waiting.length > 0) {
    const later = waiting.slice(1);
    const without = (taken: Cell) => later.map((cells) => cells.filter((cell) => cell !== taken));
    const cell = itemAt(waiting, 0).find((candidate) => canSeatAll(without(candidate)));
    if (cell === undefined) return null;
    chosen.push(cell);
    waiting = without(cell);
  }
  return chosen;
}

/**
 * As `firstSeating`, among the seatings that `accepts`, which must not care who sits where. Each set
 * of cells is therefore tried once, however many ways lead to it.
 */
export function firstSeatingThat<Cell extends { id: number }>(
  options: Options<Cell>,
  accepts: (seating: Cell[]) => unknown,
): Cell[] | null {
  const tried = new Set<string>();

  function extend(chosen: Cell[]): Cell[] | null {
    const key = chosen
      .map(({ id }) => id)
      .sort()
      .join();
    if (tried.has(key)) return null;
    tried.add(key);
    const cells = options[chosen.length];
    if (!cells) return accepts(chosen) ? chosen : null;
    for (const cell of cells) {
      const seating = chosen.includes(cell) ? null : extend([...chosen, cell]);
      if (seating) return seating;
    }
    return null;
  }

  return extend([]);
}
