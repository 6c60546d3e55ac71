import { itemAt } from '@/lib/model/collections';
import { requestFor } from '@/lib/scheduler/request';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { Budget } from '../budget';
import { giveBack, hasRoom, take, type Vector } from '../problem/dimensions';
import type { Kind, Seat } from '../problem/kind';
import { admits, type Problem, type Site } from '../problem/problem';

/** What one host holds. Equal hosts that hold equal VMs share one object. */
export interface Content {
  id: number;
  /** Any of the equal hosts. */
  site: Site;
  /** The VMs that can move. */
  seats: Seat[];
  free: Vector;
}

/** A VM that comes or goes, and what the host holds afterwards. */
export interface Turn {
  seat: Seat;
  after: Content;
}

/** Numbers the contents of hosts, and remembers how one leads to another. */
export class Contents {
  private readonly equalSites = new Map<string, Site>();
  private readonly byKey = new Map<string, Content>();
  private readonly departuresById: Turn[][] = [];
  private readonly arrivalsById: Turn[][][] = [];

  constructor(
    private readonly problem: Problem,
    private readonly budget: Budget,
    /** Whether a VM arrives only on the cells that the cloud would choose. */
    private readonly followsCloud: boolean,
  ) {}

  get size(): number {
    return this.byKey.size;
  }

  initial(site: Site): Content {
    const room = site.free.slice();
    for (const { seat } of site.movable) giveBack(room, seat.takes);
    const admitted = this.problem.arriving.map((kind) => admits(site, kind));
    // The cloud's choice depends on more of a host than its vector shows.
    const key = this.followsCloud
      ? site.host.name
      : [site.host.cells.length, room, admitted, site.isDrained, site.canBeFreed].join(' ');
    const equal = this.equalSites.get(key) ?? site;
    this.equalSites.set(key, equal);
    const seats = site.movable.map(({ seat }) => seat);
    return this.intern(equal, seats, site.free);
  }

  departures(content: Content): Turn[] {
    const { id, site, seats } = content;
    this.departuresById[id] ??= Array.from(new Set(seats), (seat) => {
      const free = content.free.slice();
      giveBack(free, seat.takes);
      return { seat, after: this.intern(site, seats.toSpliced(seats.indexOf(seat), 1), free) };
    });
    return this.departuresById[id];
  }

  arrivals(content: Content, kind: Kind): Turn[] {
    const byKind = this.arrivalsById[content.id] ?? [];
    this.arrivalsById[content.id] = byKind;
    const turns =
      byKind[kind.index] ??
      this.openSeats(content, kind).map((seat) => {
        const free = content.free.slice();
        take(free, seat.takes);
        return { seat, after: this.intern(content.site, [...content.seats, seat], free) };
      });
    byKind[kind.index] = turns;
    return turns;
  }

  private openSeats(content: Content, kind: Kind): Seat[] {
    if (!admits(content.site, kind)) return [];
    const open = kind
      .seatsOn(content.site.host)
      .filter(({ needs }) => hasRoom(content.free, needs));
    if (!this.followsCloud || open.length < 2) return open;
    const chosen = this.cloudChoice(content, kind);
    return open.filter((seat) => seat === chosen);
  }

  /** Sets the content up on the real host, and asks the scheduler. */
  private cloudChoice({ site, seats }: Content, kind: Kind): Seat | null {
    const { state } = this.problem;
    const { host } = site;
    this.budget.spend(40 * seats.length);
    return state.trial(() => {
      for (const { vm } of site.movable) state.remove(vm.id);
      for (const [index, { kind: held, cells }] of seats.entries()) {
        // No real id holds a line break.
        const vm = { ...held.sample, id: `content\n${index}` };
        const cellIds = cells.map((cell) => itemAt(host.cells, Math.max(0, cell)).id);
        const placement = settleOn(state, requestFor(state, vm), host, cellIds);
        if (placement) state.put(runningAt(vm, placement));
      }
      const placement = settleOn(state, requestFor(state, kind.sample), host);
      return placement && kind.seatAt(host, placement);
    });
  }

  private intern(site: Site, seats: Seat[], free: Vector): Content {
    this.budget.spend(5);
    const key = `${site.index} ${seats.map((seat) => seat.key).sort()}`;
    const content = this.byKey.get(key) ?? { id: this.byKey.size, site, seats, free };
    this.byKey.set(key, content);
    return content;
  }
}
