import { isSame } from '@/lib/model/collections';
import type { Consequence } from '@/lib/model/consent';
import type { Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

/** A cluster before and after an edit, an import or a deletion. */
export interface Comparison {
  before: ClusterState;
  after: ClusterState;
}

/** A VM that holds room on one host both before and after. */
interface Resident {
  was: Vm;
  is: Vm;
}

export interface HostComparison {
  was: HostState;
  is: HostState;
  residents: Resident[];
}

/** The hosts on which anything differs that a rule could read. */
export function touchedHosts({ before, after }: Comparison): HostComparison[] {
  const touchesAll = !isSame(before.catalog.cluster, after.catalog.cluster);
  const touchedGroups = new Set(
    after.catalog.groups
      .filter((group) => !isSame(before.groups.get(group.name), group))
      .map(({ name }) => name),
  );
  const isTouched = ({ was, is }: Resident) =>
    !isSame(was, is) || (is.group !== null && touchedGroups.has(is.group));
  const metadataOf = ({ profile }: HostState) => profile.aggregates.map((each) => each.metadata);
  return keptHosts({ before, after }).filter(
    ({ was, is, residents }) =>
      touchesAll ||
      residents.length < is.holdings.size ||
      !isSame(was.spec, is.spec) ||
      !isSame(metadataOf(was), metadataOf(is)) ||
      residents.some(isTouched),
  );
}

/** A host that is better known afterwards only shows what was so already, and is left out. */
export function keptHosts({ before, after }: Comparison): HostComparison[] {
  return after.hosts.flatMap((is) => {
    const was = before.findHost(is.name);
    if (!was || is.holdings.size === 0 || was.hasKnownLayout !== is.hasKnownLayout) return [];
    const residents: Resident[] = [];
    for (const { vm } of is.holdings.values()) {
      const earlier = was.holdings.get(vm.id)?.vm;
      if (earlier && !earlier.flavor.standIn) residents.push({ was: earlier, is: vm });
    }
    return { was, is, residents };
  });
}

export function nameVms(names: string[]): string {
  return `${count(names.length, 'VM')}: ${listNames(names)}`;
}

/** What happens to one VM. */
export interface VmEffect {
  vm: Vm;
  text: string;
}

/** `outcome` leads up to the VMs, as in "This would lower the CPU shares of". */
export function consequenceFor(outcome: string, effects: VmEffect[]): Consequence[] {
  if (effects.length === 0) return [];
  return [
    {
      summary: `${outcome} ${nameVms(effects.map(({ vm }) => vm.name))}.`,
      details: effects.map(({ vm, text }) => `${vm.name}: ${text}`),
    },
  ];
}
