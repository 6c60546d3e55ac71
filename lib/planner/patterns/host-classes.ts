import { groupBy, itemAt } from '@/lib/model/collections';
import { giveBack, type Vector } from '../problem/dimensions';
import { admits, type Problem, type Site } from '../problem/problem';
import { type Item, Layout, searchOrder } from './layout';

/** Hosts that the compiled rules cannot tell apart. */
export interface HostClass {
  sites: Site[];
  layout: Layout;
  /** What is free once every VM that can move has left. */
  room: Vector;
  /** The VMs that can move, in the order in which a search decides them. */
  stays: { item: Item; count: number }[];
  /** Whether emptying such a host wins a prize. */
  canEmpty: boolean;
}

/** About 200 MB, however many layouts share it. */
const MOST_TABLE_ENTRIES = 16_000_000;

/** Drained hosts are left out: what happens on them is no choice. */
export function classifyHosts({ sites, arriving, task }: Problem): HostClass[] {
  const byLayout = groupBy(
    sites.filter((site) => !site.isDrained),
    (site) => `${site.host.cells.length} ${arriving.map((kind) => Number(admits(site, kind)))}`,
  );
  return [...byLayout.values()].flatMap((members) => {
    const sample = itemAt(members, 0);
    const hosts = members.map((site) => ({
      site,
      free: site.free,
      room: roomOn(site),
      seats: site.movable.map(({ seat }) => seat),
      canEmpty: task.prize?.kind === 'empty-hosts' && site.canBeFreed,
    }));
    const layout = new Layout(
      arriving.filter((kind) => admits(sample, kind)).flatMap((kind) => kind.seatsOn(sample.host)),
      hosts.flatMap(({ seats }) => seats),
      hosts,
      MOST_TABLE_ENTRIES / byLayout.size,
    );
    const alike = groupBy(
      hosts,
      ({ room, seats, canEmpty }) => `${room} ${seats.map(({ key }) => key).sort()} ${canEmpty}`,
    );
    return Array.from(alike.values(), (equals) => {
      const { room, seats, canEmpty } = itemAt(equals, 0);
      const items = seats.map((seat) => layout.itemOf(seat)).sort(searchOrder);
      const stays = Array.from(
        groupBy(items, (item) => item),
        ([item, { length }]) => ({ item, count: length }),
      );
      return { sites: equals.map(({ site }) => site), layout, room, stays, canEmpty };
    });
  });
}

function roomOn(site: Site): Vector {
  // A host that is overfull may stay as it is.
  const room = site.free.map((amount) => Math.max(0, amount));
  for (const { seat } of site.movable) giveBack(room, seat.takes);
  return room;
}
