import type { Vm } from '@/lib/model/vm';
import { passes, prepareChecks } from '@/lib/scheduler/checks';
import { activeFilters } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { runningAt, settleOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Allowance, Refuges } from './refuges';

/** A running VM of the failed host. */
export interface Refugee {
  vm: Vm;
  refuges: Refuges;
  /** Whether `candidates` holds every host that could take it. */
  isExhaustive: boolean;
  candidates: HostState[];
}

const COST_OF_A_START = 40;

/** Plays restarts through the scheduler's own rules. Every call leaves the state as it was. */
export class Rehearsal {
  private readonly filters;

  constructor(
    private readonly state: ClusterState,
    private readonly allowance: Allowance,
  ) {
    // A restart takes no new quota or address.
    this.filters = activeFilters(state.policy).filter((each) => !each.clusterWide && !each.passing);
  }

  /** Whether they all find a host, in this order, each trying its candidates from `offset` on. */
  seatsAll(failed: HostState, refugees: Refugee[], offset = 0): boolean {
    return this.state.trial(() => {
      // Members of a group would otherwise tie each other to the failed host.
      const groups = new Set(refugees.map(({ vm }) => vm.group));
      const tied = [...failed.holdings.values()].filter(
        ({ vm }) => vm.group && groups.has(vm.group),
      );
      for (const { vm, isClaim } of tied)
        this.state.put(isClaim ? { ...vm, claim: null } : { ...vm, placement: null });
      this.allowance.left -= tied.length * COST_OF_A_START;
      return refugees.every((refugee) => this.seat(refugee, offset));
    });
  }

  private seat({ vm, candidates }: Refugee, offset: number): boolean {
    const { state, allowance } = this;
    const request = requestFor(state, { ...vm, placement: null });
    const checks = prepareChecks(state, request, this.filters);
    allowance.left -= COST_OF_A_START;
    for (let tried = 0; tried < candidates.length; tried++) {
      const host = candidates[(tried + offset) % candidates.length];
      allowance.left--;
      const placement = host && passes(checks, host) && settleOn(state, request, host);
      if (!placement) continue;
      state.put(runningAt(vm, placement));
      return true;
    }
    return false;
  }
}
