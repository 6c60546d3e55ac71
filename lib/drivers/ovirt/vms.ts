import { groupBy } from '@/lib/model/collections';
import type { Metadata } from '@/lib/model/fields';
import type { Flavor } from '@/lib/model/flavor';
import { ovirtOverheadMiB } from '@/lib/model/platforms';
import type { CellPlacement } from '@/lib/model/vm';
import type { VmReport } from '../driver';
import { nullOn } from '../http/failures';
import { route } from '../http/replies';
import { flavorOfSize } from '../sized-flavor';
import type { Engine } from './engine';
import type { Hardware } from './hosts';
import { BYTES_PER_MIB, cpuCountOf, type EngineVm, listOf, vmNumaNodeSchema } from './schemas';

export function isExclusive({ cpu_pinning_policy: policy }: EngineVm): boolean {
  return policy === 'dedicated' || policy === 'isolate_threads';
}

export function isHostedEngine({ origin }: EngineVm): boolean {
  return origin === 'managed_hosted_engine';
}

/** What the engine counts on a host for it. */
export function committedMiBOf(vm: EngineVm): number {
  const memoryMiB = memoryMiBOfVm(vm);
  return memoryMiB + ovirtOverheadMiB({ vcpus: cpuCountOf(vm.cpu.topology), memoryMiB });
}

function memoryMiBOfVm({ memory }: EngineVm): number {
  return Math.ceil(memory / BYTES_PER_MIB);
}

export function flavorFor(vm: EngineVm, isPinned: boolean): Flavor | undefined {
  const specs: Metadata = isPinned ? { 'hw:cpu_policy': 'dedicated' } : {};
  return flavorOfSize(cpuCountOf(vm.cpu.topology), memoryMiBOfVm(vm), specs);
}

/** The CPUs that a VM has to itself. With `isolate_threads` those are whole cores. */
export function exclusiveUnits(vm: EngineVm, { units }: Hardware) {
  return isExclusive(vm) ? units.filter((unit) => unit.vms.includes(vm.id)) : [];
}

/**
 * Empty unless the host shows a CPU for each vCPU. It does not show which is whose, so they are in
 * ascending order, and the guest counts on the node of the first.
 */
export function cellsOf(vm: EngineVm, hardware: Hardware): CellPlacement[] {
  const own = exclusiveUnits(vm, hardware).sort((a, b) => a.cpu_id - b.cpu_id);
  const byCore = groupBy(own, (unit) => `${unit.socket_id}:${unit.core_id}`);
  const firstThreads = [...byCore.values()].flatMap((threads) => threads.slice(0, 1));
  const vcpus = cpuCountOf(vm.cpu.topology);
  const pins = (own.length === vcpus ? own : firstThreads).map((unit) => unit.cpu_id);
  const cell = hardware.cells.find(({ cores }) => cores.flat().includes(pins[0] ?? -1));
  return cell && pins.length === vcpus ? [{ cell: cell.id, pins }] : [];
}

export function reportOn(vm: EngineVm, host: string | undefined, cells: CellPlacement[]): VmReport {
  const isPlain = vm.status === 'up' || vm.status === 'down';
  const placement = host && vm.status !== 'down' ? { host, cells } : null;
  return {
    state: placement ? 'running' : 'stopped',
    placement,
    cloudId: vm.id,
    cloudState: isPlain ? undefined : vm.status.replaceAll('_', ' '),
  };
}

/** What ties a VM to its host in a way that our model lacks. Null if nothing does. */
export async function tieOf(engine: Engine, vm: EngineVm): Promise<string | null> {
  if (isExclusive(vm)) return 'dedicated CPUs, which the engine picks as it goes';
  if (vm.cpu_pinning_policy !== 'none' || vm.cpu.cpu_tune?.vcpu_pins.length) return 'pinned vCPUs';
  if (vm.custom_properties.some(({ name }) => name === 'hugepages')) return 'huge pages';
  // Only a VM that names its hosts can be pinned to their nodes.
  if (vm.placement_policy.hosts.length === 0) return null;
  const asked = engine.get(
    route`/vms/${vm.id}/numanodes`,
    listOf('vm_numa_node', vmNumaNodeSchema),
  );
  const nodes = await nullOn([404], asked);
  return nodes?.some((node) => node.numa_node_pins.length > 0) ? 'pinned NUMA nodes' : null;
}
