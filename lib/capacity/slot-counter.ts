import { sum } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { hypotheticalId, type Vm } from '@/lib/model/vm';
import { byScope, type Check, passes, prepareChecks } from '@/lib/scheduler/checks';
import { QUOTA_FILTERS } from '@/lib/scheduler/filters/quota';
import { canSeatAll } from '@/lib/scheduler/numa/matching';
import { activeFilters } from '@/lib/scheduler/policy';
import { anyNewVm, type Request, requestFor } from '@/lib/scheduler/request';
import type { CellClaim, Filter } from '@/lib/scheduler/rule';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { cellSlotCounter } from './cell-slots';
import { PooledRoom } from './pooled-room';

/** Stops the count for a flavor that uses up nothing. */
const MOST_PER_HOST = 100_000;

export interface Room {
  slots: number;
  /** The rule that refuses one more. Of several, the first in the funnel. */
  limit: Filter | null;
}

/**
 * Counts VMs of one kind, host by host. The VM's group, its project's quota and passing limits such
 * as IO operations are ignored, and so are the `waived` filters.
 */
export class SlotCounter {
  readonly request: Request;
  /** What the rules for the cluster as a whole let in. */
  readonly clusterRoom: Room;

  private readonly checks: Check[];
  private readonly exactChecks: Check[];
  private readonly inexactChecks: Check[];
  private readonly claims: CellClaim[];
  private readonly countOnCells: (host: HostState) => number | null;
  private played = 0;
  private lastRefusal: Check | undefined;

  constructor(
    private readonly state: ClusterState,
    like: Vm,
    waived: readonly Filter[] = [],
  ) {
    const request = requestFor(state, { ...like, group: null, placement: null, claim: null });
    const filters = activeFilters(state.policy).filter(
      (filter) => !filter.passing && !QUOTA_FILTERS.includes(filter) && !waived.includes(filter),
    );
    const { clusterChecks, hostChecks } = byScope(prepareChecks(state, request, filters));
    const isExact = ({ filter }: Check) =>
      filter.countsExactly?.(request) ?? filter.kind !== 'opaque';
    const [anyHost] = state.hosts;

    this.request = request;
    this.clusterRoom = anyHost ? leastRoom(clusterChecks, anyHost) : { slots: 0, limit: null };
    this.checks = hostChecks;
    this.exactChecks = hostChecks.filter(isExact);
    this.inexactChecks = hostChecks.filter((check) => !isExact(check));
    this.claims = hostChecks.flatMap(({ filter }) => filter.cellClaims?.(request, state) ?? []);
    const onlyCellsAreInexact = this.inexactChecks.every(({ filter }) => filter.cellClaims);
    this.countOnCells = onlyCellsAreInexact
      ? cellSlotCounter(request.shape, state.settings)
      : () => null;
  }

  /** How many could start there, one after another, in the cluster's cell order. */
  roomOn(host: HostState): Room {
    const room = leastRoom(this.exactChecks, host);
    room.slots = Math.min(room.slots, MOST_PER_HOST);
    const [inexact] = this.inexactChecks;
    if (!inexact || room.slots === 0) return room;
    const slots = this.countOnCells(host) ?? this.play(host);
    return slots < room.slots ? { slots, limit: inexact.filter } : room;
  }

  /** A number that no order of starts, and no choice of nodes, can beat. */
  ceilingOn(host: HostState): number {
    // Neighbours tend to be refused for the same reason, so the last refusal is tried first.
    if (this.lastRefusal?.room(host) === 0) return 0;
    const { slots, limit } = leastRoom(this.exactChecks, host);
    if (slots === 0) this.lastRefusal = this.exactChecks.find(({ filter }) => filter === limit);
    return slots > 0 && passes(this.inexactChecks, host) ? slots : 0;
  }

  /** Whether the host has room, or would have if some of its VMs left. */
  suits(host: HostState): boolean {
    let curable = true;
    for (const { filter, room } of this.checks) {
      // Asking the nodes themselves is far quicker than having their shortages spelled out.
      if (filter.cellClaims) curable = this.nodesSuit(host);
      else room(host, (shortage) => (curable &&= shortage.curable));
      if (!curable) return false;
    }
    return true;
  }

  /** An empty pool of what such a VM uses, to add the suited hosts to. */
  newPool(): PooledRoom {
    return new PooledRoom(
      this.checks.flatMap(({ filter }) => filter.amounts?.(this.request, this.state) ?? []),
      this.claims.flatMap(({ amounts }) => amounts),
      this.clusterRoom.slots,
    );
  }

  private nodesSuit(host: HostState): boolean {
    if (host.spec.lacksNuma) return false;
    if (!host.hasKnownLayout) return true;
    const [only, another] = this.claims;
    if (only && !another) return host.cells.some((cell) => only.suits(cell, host));
    return canSeatAll(
      this.claims.map(({ suits }) => host.cells.filter((cell) => suits(cell, host))),
    );
  }

  private play(host: HostState): number {
    const { state, request } = this;
    return state.trial(() => {
      let slots = 0;
      while (slots < MOST_PER_HOST && passes(this.checks, host)) {
        const placement = settleOn(state, request, host);
        if (!placement) break;
        // A large map slows down if one key comes and goes often.
        state.put(
          runningAt({ ...request.vm, id: hypotheticalId('slot', this.played++) }, placement),
        );
        slots++;
      }
      return slots;
    });
  }
}

function leastRoom(checks: Check[], host: HostState): Room {
  let slots = Infinity;
  let limit: Filter | null = null;
  for (const { filter, room } of checks) {
    const allowed = room(host);
    if (allowed >= slots) continue;
    slots = allowed;
    limit = filter;
    if (slots === 0) break;
  }
  return { slots, limit };
}

/**
 * How many VMs like this one could start, one after another, in the cluster's cell order.
 * The VM's group, its project's quota and passing limits such as IO operations are ignored.
 */
export function countSlots(state: ClusterState, like: Vm, hosts = state.hosts): number {
  const counter = new SlotCounter(state, like);
  const onHosts = sum(hosts, (host) => counter.roomOn(host).slots);
  return Math.min(onHosts, counter.clusterRoom.slots);
}

/** How many would fit if the free room of the hosts that suit such a VM lay in one piece. */
export function countPooledSlots(state: ClusterState, like: Vm, hosts = state.hosts): number {
  const counter = new SlotCounter(state, like);
  const pool = counter.newPool();
  for (const host of hosts) if (counter.suits(host)) pool.add(host);
  return pool.slots;
}

/** The flavors that no host has room for now, though one would if some of its VMs left. */
export function crowdedOutFlavors(state: ClusterState): string[] {
  const isCrowdedOut = (flavor: Flavor): boolean => {
    const counter = attempt(() => new SlotCounter(state, anyNewVm(state, flavor)));
    if (counter.error) return false;
    if (state.hosts.some((host) => counter.value.ceilingOn(host) > 0)) return false;
    return state.hosts.some((host) => counter.value.suits(host));
  };
  return state.catalog.flavors.filter(isCrowdedOut).map(({ name }) => name);
}
