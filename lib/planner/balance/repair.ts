import { findFilter } from '@/lib/scheduler/policy';
import { findViolations } from '@/lib/scheduler/violations';
import type { Board, Place } from '../board';
import { type Budget, WORK_PER_MOVE } from '../budget';
import { Mover } from '../greedy/mover';
import type { Blocker } from '../plan';

const CHAIN_DEPTH = 1;

export interface Repairs {
  /** The rule that each moved VM broke, by the VM's id. */
  mended: Map<string, string>;
  /** The VMs that still break one. */
  blockers: Blocker[];
}

/** Moves the VMs that are on a host which their group or their own host rule forbids. */
export function repairAffinity(board: Board, budget: Budget): Repairs {
  const mover = new Mover(board, budget);
  const mended = new Map<string, string>();
  const suspects = board.places.filter(({ site }) =>
    [...site.host.holdings.values()].some(({ vm }) => vm.group !== null || vm.hostAffinity),
  );
  const troubled: Place[] = [];
  for (const place of suspects) {
    let broken = budget.isOver() ? new Map<string, string>() : brokenRules(board, place, budget);
    if (broken.size > 0) troubled.push(place);
    for (const resident of place.movable.toSorted((a, b) => a.burden - b.burden)) {
      const rule = broken.get(resident.vm.id);
      if (!rule || !mover.evict([resident], place, CHAIN_DEPTH)) continue;
      mended.set(resident.vm.id, rule);
      // One member's leaving may end the trouble of another.
      broken = brokenRules(board, place, budget);
    }
  }

  const blockers = troubled.flatMap((place) =>
    Array.from(brokenRules(board, place, budget).keys(), (vmId): Blocker => {
      const fixed = place.site.fixed.find(({ vm }) => vm.id === vmId);
      return { vmId, host: place.site.host.name, why: fixed?.why ?? 'no-destination' };
    }),
  );
  return { mended, blockers };
}

/** The rule about where it may be that each VM of a host breaks. A lack of room does not count. */
function brokenRules({ problem }: Board, { site }: Place, budget: Budget): Map<string, string> {
  budget.spend(WORK_PER_MOVE * site.host.holdings.size);
  const broken = new Map<string, string>();
  for (const { vmId, shortages } of findViolations(problem.state, [site.host])) {
    const shortage = shortages.find(({ rule }) => findFilter(rule)?.kind !== 'additive');
    const { group, hostAffinity } = problem.state.vm(vmId);
    if (shortage && (group !== null || hostAffinity)) broken.set(vmId, shortage.rule);
  }
  return broken;
}
