import type { Placement, Vm } from '@/lib/model/vm';
import { type Check, shortagesOn } from './checks';
import { activeFilters } from './policy';
import { requestFor } from './request';
import type { Filter, Shortage } from './rule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

/** A VM that breaks a rule where it is. */
export interface Violation {
  vmId: string;
  vmName: string;
  host: string;
  shortages: Shortage[];
}

/** Narrows the search to some rules and VMs. */
interface Only {
  filters: readonly Filter[];
  isSuspect(vm: Vm): boolean;
}

/** Lifts each VM off its host, and asks whether the rules would let it back to the same spot. */
export function findViolations(
  state: ClusterState,
  hosts: HostState[] = state.hosts,
  only?: Only,
): Violation[] {
  const asked = only?.filters ?? activeFilters(state.policy);
  const filters = asked.filter((filter) => !filter.onArrivalOnly);
  const violations: Violation[] = [];
  for (const host of hosts) {
    for (const { vm, sized, placement } of [...host.holdings.values()]) {
      if (only && !only.isSuspect(vm)) continue;
      const shortages = state.trial(() => {
        state.put({ ...vm, placement: null, claim: null });
        return shortagesOn(checksForPlaced(state, filters, sized, placement), host);
      });
      if (shortages.length > 0)
        violations.push({ vmId: vm.id, vmName: vm.name, host: host.name, shortages });
    }
  }
  return violations;
}

/** The violations that a change would add. Those that exist already are not its fault. */
export function addedViolations(
  before: ClusterState,
  after: ClusterState,
  only?: Only & { hostNames: string[] },
): Violation[] {
  const hosts = only?.hostNames.map((name) => after.host(name)) ?? after.hosts;
  const found = findViolations(after, hosts, only);
  const affected = [...new Set(found.map((violation) => violation.host))];
  const wereActive = new Set(activeFilters(before.policy).map(({ id }) => id));
  const known = new Set(
    findViolations(
      before,
      affected.flatMap((name) => before.findHost(name) ?? []),
      only && { ...only, filters: only.filters.filter(({ id }) => wereActive.has(id)) },
    ).flatMap((violation) => violation.shortages.map((shortage) => identify(violation, shortage))),
  );
  return found
    .map((violation) => ({
      ...violation,
      shortages: violation.shortages.filter(
        (shortage) => !known.has(identify(violation, shortage)),
      ),
    }))
    .filter((violation) => violation.shortages.length > 0);
}

function identify({ vmId }: Violation, { rule, resource, needed }: Shortage): string {
  return JSON.stringify([vmId, rule, resource, needed]);
}

function checksForPlaced(
  state: ClusterState,
  filters: Filter[],
  vm: Vm,
  placement: Placement,
): Check[] {
  const request = { ...requestFor(state, vm), sourceHost: null };
  return filters.flatMap((filter) => {
    const room = filter.prepareForPlaced
      ? filter.prepareForPlaced(request, state, placement)
      : filter.prepare(request, state);
    return room ? { filter, room } : [];
  });
}
