import { isOwnName } from '@/lib/model/enforcement';
import { MILLI } from '@/lib/scheduler/entitlement';
import { entitlementCapacity } from '@/lib/scheduler/filters/entitlement';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { capacityInForce } from './ratio-drift';

export interface ResourceUse {
  /** `dedicated-cpus`, `shared-vcpus`, `memory`, `disk`, `entitlement`, `public-ips`, or a class such as `VGPU`. */
  id: string;
  label: string;
  unit: 'count' | 'MiB';
  used: number;
  capacity: number;
}

/** The hosts that take VMs, and whose size is known. */
export function openHosts(state: ClusterState): HostState[] {
  return state.hosts.filter(({ spec }) => spec.status === 'enabled' && spec.known !== 'name');
}

/** From 0, and past 1 where more is in use than there is. */
export function fullnessOf({ used, capacity }: ResourceUse): number {
  return capacity > 0 ? used / capacity : Math.min(used, 1);
}

/** What the open hosts have and give out, the tightest first. */
export function resourcesOf(state: ClusterState): ResourceUse[] {
  const uses = new Map<string, ResourceUse>();
  const declare = (id: string, label = id, unit: ResourceUse['unit'] = 'count') => {
    const use = uses.get(id) ?? { id, label, unit, used: 0, capacity: 0 };
    uses.set(id, use);
    return use;
  };
  const add = (use: ResourceUse, used: number, capacity: number) => {
    use.used += used;
    use.capacity += capacity;
  };
  const dedicated = declare('dedicated-cpus', 'Dedicated CPUs');
  const shared = declare('shared-vcpus', 'Shared vCPUs');
  const memory = declare('memory', 'Memory', 'MiB');

  for (const host of openHosts(state)) {
    const { used, spec } = host;
    const capacity = capacityInForce(host, state.policy);
    add(dedicated, used.dedicatedCpus, capacity.dedicatedCpus);
    add(shared, used.sharedVcpus, capacity.sharedVcpus);
    add(memory, used.memoryMiB, capacity.memoryMiB);
    if (spec.diskGiB !== null)
      add(declare('disk', 'Disk', 'MiB'), used.diskGiB * 1024, capacity.diskGiB * 1024);
    if (state.settings.entitlementLevels)
      add(declare('entitlement', 'Entitlement units'), used.milliUnits, entitlementCapacity(host));
    // Headroom's own classes only mirror its rules, and leave out the VMs that are older.
    for (const [name, total] of Object.entries(spec.resources))
      if (!isOwnName(name)) add(declare(name), used.resources.get(name) ?? 0, total);
  }
  const entitlement = uses.get('entitlement');
  if (entitlement) {
    entitlement.used /= MILLI;
    entitlement.capacity /= MILLI;
  }
  const { publicIps } = state.settings;
  if (publicIps !== null)
    add(declare('public-ips', 'Public IPv4'), state.consumed.publicIps, publicIps);

  const exists = (use: ResourceUse) => Number(use.capacity > 0);
  return [...uses.values()].sort((a, b) => fullnessOf(b) - fullnessOf(a) || exists(b) - exists(a));
}
