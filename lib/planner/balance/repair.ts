import { sum } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { hostStatus } from '@/lib/scheduler/filters/host-status';
import { findFilter } from '@/lib/scheduler/policy';
import { findViolations } from '@/lib/scheduler/violations';
import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { Mover } from '../greedy/mover';
import type { Blocker } from '../plan';

const CHAIN_DEPTH = 1;

/** The VMs that are on a host which their group or their own host rule forbids. */
export class Breaches {
  /** No move makes a new breach, so only these hosts are ever looked at again. */
  private readonly troubled = new Set<Place>();

  constructor(
    private readonly board: Board,
    budget: Budget,
  ) {
    for (const place of board.places) {
      const { holdings } = place.site.host;
      if (budget.isOver()) return;
      if (![...holdings.values()].some(({ vm }) => hasAffinity(vm))) continue;
      budget.spend(WORK_PER_MOVE * holdings.size);
      if (this.on(place).size > 0) this.troubled.add(place);
    }
  }

  count(): number {
    return sum(this.troubled, (place) => this.on(place).size);
  }

  ruleBrokenBy(vm: Vm, place: Place): string | undefined {
    return this.troubled.has(place) ? this.on(place).get(vm.id) : undefined;
  }

  /** Moves them off their hosts, the lightest first. */
  repair(budget: Budget): void {
    const mover = new Mover(this.board, budget);
    for (const place of this.troubled) {
      if (budget.isOver()) return;
      let broken = this.on(place);
      for (const resident of place.movable.toSorted((a, b) => a.burden - b.burden)) {
        if (!broken.has(resident.vm.id) || !mover.evict([resident], place, CHAIN_DEPTH)) continue;
        // One member's leaving may end the trouble of another.
        broken = this.on(place);
      }
    }
  }

  blockers(): Blocker[] {
    return [...this.troubled].flatMap((place) =>
      Array.from(this.on(place).keys(), (vmId): Blocker => {
        const fixed = place.site.fixed.find(({ vm }) => vm.id === vmId);
        return { vmId, host: place.site.host.name, why: fixed?.why ?? 'no-destination' };
      }),
    );
  }

  /** The rule about where it may be that each VM of a host breaks. A lack of room or power does not count. */
  private on({ site }: Place): Map<string, string> {
    const { state } = this.board.problem;
    const broken = new Map<string, string>();
    for (const { vmId, shortages } of findViolations(state, [site.host])) {
      const shortage = shortages.find(
        ({ rule }) => rule !== hostStatus.id && findFilter(rule)?.kind !== 'additive',
      );
      if (shortage && hasAffinity(state.vm(vmId))) broken.set(vmId, shortage.rule);
    }
    return broken;
  }
}

function hasAffinity({ group, hostAffinity }: Vm): boolean {
  return group !== null || hostAffinity !== null;
}
