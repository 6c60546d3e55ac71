import { itemAt } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { passes, prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { requestFor } from '@/lib/scheduler/request';
import type { Filter } from '@/lib/scheduler/rule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { companionsOf } from '@/lib/scheduler/together';
import { type Consent, whyFixed } from '../mobility';
import type { Blocker } from '../plan';
import { ANY_HOST, type HostTest } from './eligibility';
import type { Kind } from './kind';

const isAboutGroups = (filter: Filter) => filter.kind === 'group';

/** Works out which VMs stay on their hosts in every plan. */
export class Staying {
  /** Group rules read only where the members are. If none can move first, none ever can. */
  private readonly movableGroups = new Set<string>();

  constructor(
    private readonly state: ClusterState,
    private readonly filters: readonly Filter[],
    private readonly consent: Consent,
    residents: ReadonlyMap<Vm, Kind>,
  ) {
    for (const [vm, kind] of residents) {
      if (vm.group === null || this.movableGroups.has(vm.group)) continue;
      if (this.groupLetsGo(vm, kind)) this.movableGroups.add(vm.group);
    }
  }

  isInFrozenGroup({ group }: Vm): boolean {
    return group !== null && !this.movableGroups.has(group);
  }

  /** Null if the VM may leave. */
  why(vm: Vm, { eligible }: Kind, hostIndex: number): Blocker['why'] | null {
    const why = whyFixed(
      this.state,
      vm,
      itemAt(this.state.hosts, hostIndex).spec.status,
      this.consent,
    );
    if (why) return why;
    const first = eligible.indexOf(1);
    const isStranded = first < 0 || (first === hostIndex && !eligible.includes(1, first + 1));
    if (isStranded) return 'no-destination';
    if (!this.isInFrozenGroup(vm)) return null;
    return companionsOf(this.state, vm).length > 0 ? 'keeps-together' : 'no-destination';
  }

  private groupLetsGo(vm: Vm, { eligible }: Kind): boolean {
    const { state, filters } = this;
    const room = state.roomOf(vm);
    if (!room || whyFixed(this.state, vm, state.host(room.host).spec.status, this.consent))
      return false;
    const checks = prepareChecks(state, requestFor(state, vm), filters.filter(isAboutGroups));
    return state.hosts.some(
      (host, index) =>
        eligible[index] === 1 && host.name !== vm.placement?.host && passes(checks, host),
    );
  }
}

/** The hosts that a VM's group lets it onto, now or once other VMs have left them. */
export function groupAllows(state: ClusterState, vm: Vm, filters: readonly Filter[]): HostTest {
  if (vm.group === null) return ANY_HOST;
  const checks = prepareChecks(state, requestFor(state, vm), filters.filter(isAboutGroups));
  return (host) =>
    passes(checks, host) || shortagesOn(checks, host).every(({ curable }) => curable);
}
