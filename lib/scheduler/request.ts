import type { Group } from '@/lib/model/cluster';
import { invalid } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { checkPriority, priorityIn } from '@/lib/model/priority';
import {
  checkImage,
  type RequirementSources,
  type Requirements,
  requirementsOf,
} from '@/lib/model/requirements';
import type { ExpectedVm } from '@/lib/model/room-hold';
import type { Priority, Vm, VmOptions } from '@/lib/model/vm';
import { whyCold } from './cold';
import { type PciDemand, pciDemandOf } from './devices/pci';
import { checkEntitlementLevel } from './entitlement';
import type { ClusterState } from './state/cluster-state';

/** A VM that is looking for a host, to start on or to move to. */
export interface Request {
  vm: Vm;
  shape: Requirements;
  pci: PciDemand;
  priority: Priority | null;
  group: Group | null;
  /** The host that the VM holds now. Null for a start. */
  sourceHost: string | null;
  /** False for a start, and for a cold migration. */
  isLive: boolean;
}

export function requestFor(state: ClusterState, vm: Vm): Request {
  const shape = requirementsOf(vm);
  const sourceHost = state.heldPlacement(vm)?.host ?? null;
  return {
    vm,
    shape,
    pci: pciDemandOf(shape, state.settings),
    priority: priorityIn(state.settings, vm),
    group: vm.group === null ? null : (state.groups.get(vm.group) ?? null),
    sourceHost,
    isLive: sourceHost !== null && whyCold(state, vm) === null,
  };
}

/** A VM that is on no host yet. With no project named, no quota applies to it. */
export function newVm(id: string, flavor: Flavor, options: Partial<VmOptions> = {}): Vm {
  return {
    id,
    name: id,
    project: '',
    priority: null,
    group: null,
    zone: null,
    hostAffinity: null,
    movable: true,
    highlyAvailable: false,
    publicIp: true,
    ...options,
    flavor,
    state: 'stopped',
    placement: null,
    claim: null,
  };
}

/** The stand-in for a VM that room is made or held for. */
export function standInFor(id: string, { flavor, project, failed, ...options }: ExpectedVm): Vm {
  const name = failed?.name ?? options.comesFrom?.vmName ?? flavor.name;
  const vm = newVm(id, flavor, { ...options, name, project: project ?? '', publicIp: false });
  return { ...vm, isExpected: true };
}

/** Throws for a VM that could not be created whatever the hosts hold. */
export function checkCreatable(
  state: ClusterState,
  vm: RequirementSources & Pick<Vm, 'priority'>,
): void {
  requirementsOf(vm);
  if (vm.imageProperties) checkImage(vm.flavor, vm.imageProperties);
  // A cloud that does not enforce priority ignores a flavor's, whatever its CPU policy.
  if (vm.priority || state.settings.priorityEnforced)
    checkPriority(requirementsOf(vm).flavor, vm.priority);
  checkEntitlementLevel(vm.flavor, state.settings);
}

/** The VM that a flavor's slots are counted in. Throws for a flavor of which none can be created. */
export function anyNewVm(state: ClusterState, flavor: Flavor, options?: Partial<VmOptions>): Vm {
  if (flavor.retired) throw invalid(`${flavor.name} is retired.`);
  const vm = newVm('', flavor, options);
  checkCreatable(state, vm);
  return vm;
}
