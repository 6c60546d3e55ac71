import type { Policy } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { invalid } from '@/lib/model/errors';
import { cpusOf } from '@/lib/model/host';
import { shapeOf } from '@/lib/model/shape';
import type { Vm } from '@/lib/model/vm';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { BalanceMeasure, Demand } from '../plan';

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

export function gaugesFor(
  measure: BalanceMeasure,
  hosts: HostState[],
  demand: Demand = new Map(),
): Gauge[] {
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
    case 'demand':
      return [demandGauge(hosts, demand)];
  }
}

/** Samples are per host, so a host's busy CPUs are shared among its running VMs by their vCPUs. */
function loadGauge(hosts: HostState[]): Gauge {
  const capacity = (host: HostState) => (host.load ? cpusOf(host.spec).length : 0);
  const used = (host: HostState) => (capacity(host) * (host.load?.cpuPercent ?? 0)) / 100;
  const busyCpus = new Map<string, number>();
  for (const host of hosts) {
    const running = runningOn(host);
    const perVcpu = used(host) / sum(running, (vm) => vm.flavor.vcpus);
    for (const vm of running) busyCpus.set(vm.id, perVcpu * vm.flavor.vcpus);
  }
  return { capacity, used, amount: (vm) => busyCpus.get(vm.id) ?? 0 };
}

/**
 * A VM with no data is taken to be as busy as the average measured vCPU, never idle. A host with no
 * data on any of its VMs takes no part.
 */
function demandGauge(hosts: HostState[], demand: Demand): Gauge {
  const isMeasured = (vm: Vm) => demand.has(vm.id);
  const busyCpus = (vm: Vm, usualPercent: number) =>
    (vm.flavor.vcpus * (demand.get(vm.id) ?? usualPercent)) / 100;
  const measured = hosts.flatMap(runningOn).filter(isMeasured);
  if (measured.length === 0)
    throw invalid('No running VM here has usage samples, so demand cannot be predicted.');
  const usualPercent =
    (100 * sum(measured, (vm) => busyCpus(vm, 0))) / sum(measured, (vm) => vm.flavor.vcpus);

  const amount = (vm: Vm) => (vm.state === 'running' ? busyCpus(vm, usualPercent) : 0);
  return {
    capacity(host) {
      const running = runningOn(host);
      return running.length === 0 || running.some(isMeasured) ? cpusOf(host.spec).length : 0;
    },
    used: (host) => sum(runningOn(host), amount),
    amount,
  };
}

function runningOn({ holdings }: HostState): Vm[] {
  return [...holdings.values()]
    .filter(({ vm, isClaim }) => vm.state === 'running' && !isClaim)
    .map(({ vm }) => vm);
}
