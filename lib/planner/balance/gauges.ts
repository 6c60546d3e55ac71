import type { Policy } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { cpusOf } from '@/lib/model/host';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { BalanceMeasure } from '../plan';

/** One quantity to even out. A host with no capacity takes no part in it. */
export interface Gauge {
  capacity(host: HostState): number;
  used(host: HostState): number;
  amount(vm: Vm): number;
}

const ALLOCATED = ['memoryMiB', 'dedicatedCpus', 'sharedVcpus'] as const;

/** What the policy's weighers already even out when VMs start. */
export function measureOf({ weighers }: Policy): BalanceMeasure {
  if ((weighers['even-load'] ?? 0) > 0) return 'cpu-load';
  return (weighers['num-instances'] ?? 0) < 0 ? 'vm-count' : 'allocation';
}

export function gaugesFor(measure: BalanceMeasure, hosts: HostState[]): Gauge[] {
  switch (measure) {
    case 'allocation':
      return ALLOCATED.map((key) => ({
        capacity: (host) => host.capacity[key],
        used: (host) => host.used[key],
        amount: (vm) => shapeOf(vm.flavor)[key],
      }));
    case 'vm-count': {
      const mean = sum(hosts, (host) => host.used.vms) / Math.max(1, hosts.length);
      return [{ capacity: () => mean, used: (host) => host.used.vms, amount: () => 1 }];
    }
    case 'cpu-load':
      return [loadGauge(hosts)];
  }
}

/** Samples are per host, so a host's busy CPUs are shared among its running VMs by their vCPUs. */
function loadGauge(hosts: HostState[]): Gauge {
  const capacity = (host: HostState) => (host.load ? cpusOf(host.spec).length : 0);
  const used = (host: HostState) => (capacity(host) * (host.load?.cpuPercent ?? 0)) / 100;
  const busyCpus = new Map<string, number>();
  for (const host of hosts) {
    const running = [...host.holdings.values()]
      .filter(({ vm, isClaim }) => vm.state === 'running' && !isClaim)
      .map(({ vm }) => vm);
    const perVcpu = used(host) / sum(running, (vm) => vm.flavor.vcpus);
    for (const vm of running) busyCpus.set(vm.id, perVcpu * vm.flavor.vcpus);
  }
  return { capacity, used, amount: (vm) => busyCpus.get(vm.id) ?? 0 };
}
