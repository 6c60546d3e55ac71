import { groupBy, itemAt } from '@/lib/model/collections';
import { amountOn, type Charge, timesRoom, type Vector } from '../problem/dimensions';
import type { Seat } from '../problem/kind';
import { Bin, type Scale, type Weight } from './bin';
import { type Prices, priceOf } from './change';

/** A seat, with what it weighs in each bin that it lies in. */
export interface Item {
  seat: Seat;
  parts: (Weight & { bin: Bin })[];
  /**
   * Whether the bins alone misjudge it: it spans cells, or something outside its bin limits it.
   * Such items are decided first, after which the bins' worth is mostly exact.
   */
  isTangled: boolean;
}

/** Past this size, a bin counts its second axis more coarsely. */
const MOST_BIN_SIZE = 8192;
const HOSTS_SAMPLED = 10;

/** The bins of hosts that have as many cells and admit the same kinds. */
export class Layout {
  readonly bins: Bin[];
  /** The arrivals that have a price, in the order in which a search decides them. */
  offers: Item[] = [];
  private readonly arrivals: Item[];
  private readonly items = new Map<Seat, Item>();

  constructor(
    arrivals: Seat[],
    residents: Seat[],
    /** For each host, what is free once every VM that can move has left. */
    rooms: Vector[],
  ) {
    const seats = [...new Set([...arrivals, ...residents])];
    const partsByAxis = groupBy(
      seats.flatMap(({ parts }) => parts),
      mainAxis,
    );
    const bins = new Map(
      Array.from(partsByAxis, ([axis, parts]) => [axis, binFor(axis, parts, rooms)]),
    );
    this.bins = [...bins.values()];
    const samples = rooms.slice(0, HOSTS_SAMPLED);
    for (const seat of seats) {
      const parts = seat.parts.flatMap((part) => {
        const bin = bins.get(mainAxis(part));
        if (!bin) return [];
        return { bin, rows: weigh(part, bin.rowScale), columns: weigh(part, bin.columnScale) };
      });
      const isTangled = parts.length > 1 || samples.some((room) => isHeldBack(seat, parts, room));
      this.items.set(seat, { seat, parts, isTangled });
    }
    this.arrivals = arrivals.map((seat) => this.itemOf(seat)).sort(searchOrder);
  }

  itemOf(seat: Seat): Item {
    const item = this.items.get(seat);
    if (!item) throw new Error(`Seat ${seat.key} is not in its host's layout.`);
    return item;
  }

  /** Returns the steps that this took. */
  setPrices(prices: Prices): number {
    this.offers = this.arrivals.filter(({ seat }) => priceOf(prices, seat.kind) > 0);
    for (const bin of this.bins) bin.offersLeft = 0;
    let steps = 0;
    for (const { seat, parts } of this.offers.toReversed()) {
      const value = priceOf(prices, seat.kind) / parts.length;
      for (const part of parts) steps += part.bin.addOffer(part, value);
    }
    return steps;
  }
}

export function searchOrder(a: Item, b: Item): number {
  return Number(b.isTangled) - Number(a.isTangled) || b.seat.kind.burden - a.seat.kind.burden;
}

/** Whether fewer such VMs fit on a host than their bin would take. */
function isHeldBack({ needs }: Seat, parts: Item['parts'], room: Vector): boolean {
  const axes = parts.flatMap(({ bin }) => [bin.rowScale.axis, bin.columnScale.axis]);
  const inBin = needs.filter(({ axis }) => axes.includes(axis));
  return timesRoom(room, needs) < timesRoom(room, inBin);
}

function mainAxis(part: Charge[]): number {
  return itemAt(part, 0).axis;
}

function weigh(part: Charge[], { axis, unit }: Scale): number {
  return Math.floor(amountOn(part, axis) / unit);
}

function binFor(axis: number, parts: Charge[][], rooms: Vector[]): Bin {
  const rowScale = scaleOf(axis, parts, rooms, Infinity);
  const second = scarcestBeside(axis, parts, rooms);
  if (second === null) return new Bin(rowScale, { axis, unit: Infinity, steps: 1 });
  return new Bin(rowScale, scaleOf(second, parts, rooms, MOST_BIN_SIZE / rowScale.steps));
}

/** The other axis that most often runs out first, or null if none ever does. */
function scarcestBeside(main: number, parts: Charge[][], rooms: Vector[]): number | null {
  const others = new Set(parts.flatMap((part) => part.slice(1).map(({ axis }) => axis)));
  let scarcest = { axis: null as number | null, hosts: 0 };
  for (const axis of others) {
    const ratio = Math.max(...parts.map((part) => amountOn(part, axis) / amountOn(part, main)));
    const hosts = rooms.filter((room) => ratio * itemAt(room, main) > itemAt(room, axis)).length;
    if (hosts > scarcest.hosts) scarcest = { axis, hosts };
  }
  return scarcest.axis;
}

function scaleOf(axis: number, parts: Charge[][], rooms: Vector[], mostSteps: number): Scale {
  const finite = rooms.map((room) => itemAt(room, axis)).filter(Number.isFinite);
  const most = finite.reduce((a, b) => Math.max(a, b), 0);
  if (finite.length < rooms.length) return { axis, unit: Infinity, steps: 1 };
  let unit = parts.map((part) => amountOn(part, axis)).reduce(greatestCommonDivisor);
  while (most / unit > mostSteps) unit *= 2;
  return { axis, unit, steps: Math.floor(most / unit) + 1 };
}

function greatestCommonDivisor(a: number, b: number): number {
  return b === 0 ? a : greatestCommonDivisor(b, a % b);
}
