import { cached } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { readInteger } from '@/lib/model/numbers';
import { priorityOf } from '@/lib/model/priority';
import { SHARES_PER_CPU, sharesPerCpuIn } from '@/lib/model/proposed-flavors';
import { type RequirementSources, requirementsOf } from '@/lib/model/requirements';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import { count, formatNumber } from '@/lib/model/words';
import { MILLI, milliUnitsPerVcpu } from '@/lib/scheduler/entitlement';
import { SHARES_SPEC } from '@/lib/scheduler/shares';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { mistuningsOf } from '@/lib/scheduler/tuning';
import { cloudSharesIn, lacksFloor } from '../enforcement/counted';

function pinnedVcpusOf(flavor: Flavor): number {
  const shape = attempt(() => shapeOf(flavor));
  return shape.error ? 0 : shape.value.pinnedVcpus.length;
}

/** The share of a core that a vCPU is calibrated for. Null if nothing sets one. */
export function coreShareOf(flavor: Flavor, { settings, catalog }: ClusterState): number | null {
  if (pinnedVcpusOf(flavor) === flavor.vcpus) return 1;
  if (settings.entitlementLevels) return milliUnitsPerVcpu(flavor, settings) / MILLI;
  const shares = readInteger(flavor.extraSpecs[SHARES_SPEC] ?? '');
  if (!shares) return null;
  return shares / (sharesPerCpuIn(catalog.flavors) ?? SHARES_PER_CPU) / flavor.vcpus;
}

type Guaranteed = RequirementSources & Pick<Vm, 'priority'> & Partial<Pick<Vm, 'id'>>;

interface Floors {
  isEnforced: boolean;
  hasOlderVms: boolean;
  lacksFloor(vm: Guaranteed): boolean;
}

const knownFloors = new WeakMap<object, Floors>();

/** Shares are relative, so one VM with other shares can take from its neighbours' floors. */
function floorsIn(state: ClusterState): Floors {
  return cached(knownFloors, state.stamp, () => {
    const { hasScheduler } = state.platform;
    const isEnforced = !hasScheduler || (state.settings.enforced?.includes('entitlement') ?? false);
    const sharesOf = cloudSharesIn(state);
    function lacks({ id = '', flavor }: Guaranteed): boolean {
      if (hasScheduler) return lacksFloor(flavor, sharesOf);
      const vm = state.vms.get(id);
      return vm !== undefined && mistuningsOf(state, vm).length > 0;
    }
    const hasOlderVms =
      isEnforced && [...state.vms.values()].some((vm) => vm.placement && lacks(vm));
    return { isEnforced, hasOlderVms, lacksFloor: lacks };
  });
}

/** The CPU that a VM gets however busy its neighbours are. Shares alone are a weight, and no floor. */
export function describeGuarantee(
  vm: Guaranteed,
  state: ClusterState,
  { isRealCloud = false } = {},
): string {
  const { settings } = state;
  const flavor = requirementsOf(vm).flavor;
  const pinned = pinnedVcpusOf(flavor);
  if (pinned > 0) return count(pinned, 'dedicated CPU');
  if (settings.priorityEnforced && priorityOf(vm) === 'low')
    return 'None, as it gives way to other VMs';
  const share = coreShareOf(flavor, state);
  if (share === null) return 'None';
  const cores = formatNumber(share * flavor.vcpus);
  const unit = cores === '1' ? 'core' : 'cores';
  if (!settings.entitlementLevels) return `None, but weighted as ${cores} ${unit}`;
  const standing = isRealCloud ? floorsIn(state) : null;
  if (standing?.isEnforced && standing.lacksFloor(vm))
    return `None yet: it is older than the rule that enforces its ${cores} ${unit}`;
  if (standing?.hasOlderVms) return `${cores} ${unit}, once every VM on its host has its shares`;
  if (standing && !standing.isEnforced)
    return `None: this cloud does not enforce its entitlement of ${cores} ${unit}`;
  // Entitlements are summed by host, and not by node.
  const shape = attempt(() => shapeOf(flavor));
  const isConfined = !shape.error && shape.value.cells.length > 0;
  return `At least ${cores} ${unit}${isConfined ? ', unless its NUMA node is crowded' : ''}`;
}
