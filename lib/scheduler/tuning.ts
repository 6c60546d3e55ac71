import { formatCpuSet } from '@/lib/model/cpu-set';
import { floatingCpusOf } from '@/lib/model/domain';
import { cpusOf } from '@/lib/model/host';
import { requirementsOf } from '@/lib/model/requirements';
import { heldCpus, type Vm } from '@/lib/model/vm';
import { domainOf } from './domain';
import type { ClusterState } from './state/cluster-state';

/** A way in which a running domain differs from what Headroom would set. */
export interface Mistuning {
  kind: 'pins' | 'range' | 'shares' | 'weight' | 'partition';
  text: string;
}

/** A domain changes its partition only as it starts, on its host or another. */
export function isMendedByRepin({ kind }: Mistuning): boolean {
  return kind !== 'partition';
}

export function mistuningsOf(state: ClusterState, vm: Vm): Mistuning[] {
  const { placement, domain: actual, name } = vm;
  const host = placement && state.findHost(placement.host);
  if (!host || vm.claim || vm.cloudState || vm.state !== 'running' || host.spec.status === 'down')
    return [];
  const isOwn = (cpu: number) => host.cells.some((cell) => cell.pinCounts.get(cpu) === 1);
  const contested = heldCpus(placement).filter((cpu) => !isOwn(cpu));
  const found: Mistuning[] = [];
  if (contested.length > 0)
    found.push({
      kind: 'pins',
      text: `${name} does not have CPU ${formatCpuSet(contested)} to itself.`,
    });
  else if (
    placement.cells.some(({ cell, pins }) =>
      pins.some((cpu) => !host.cell(cell)?.dedicatedCpus.has(cpu)),
    )
  )
    found.push({ kind: 'pins', text: `${name} is pinned to another node than its memory is on.` });
  if (!actual || placement.cells.length < requirementsOf(vm).cells.length) return found;

  const wanted = domainOf(state, vm, placement);
  const range = floatingCpusOf(wanted, vm.flavor) ?? formatCpuSet(cpusOf(host.spec));
  if (actual.floatsOn !== null && actual.floatsOn !== range)
    found.push({
      kind: 'range',
      text: `${name} ranges over CPUs ${actual.floatsOn}, but belongs on ${range}.`,
    });
  if (wanted.shares !== null && actual.shares !== wanted.shares)
    found.push({
      kind: 'shares',
      text: `${name} has ${actual.shares ?? 'no'} CPU shares, and should have ${wanted.shares}.`,
    });
  if (actual.partition !== wanted.priority)
    found.push({
      kind: 'partition',
      text: `${name} has ${actual.partition ?? 'normal'} priority until it is restarted or migrated.`,
    });
  else if (wanted.priority === 'low' && !host.spec.lowPriorityYields)
    found.push({
      kind: 'weight',
      text: `${name} does not give way, since the low partition has an ordinary weight.`,
    });
  return found;
}
