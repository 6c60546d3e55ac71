import { priorityIn } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import type { Vm } from '@/lib/model/vm';
import { formatMiB, listNames } from '@/lib/model/words';
import { effectiveRatio } from '@/lib/scheduler/ratios';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { memorySetupOf, swapNeed } from '../swap';
import { type Evidence, type Inspection, onHost } from './finding';

const OPTIMISED_CLASSES = new Set(['compute', 'memory']);

export const inspectOvercommit: Inspection = (state) => {
  const sized = state.hosts.filter((host) => host.spec.known !== 'name');
  const exposed = sized
    .filter((host) => isMemoryOvercommitted(state, host))
    .map((host) => ({
      host,
      names: namesOn(host, (vm) => priorityIn(state.settings, vm) === 'high'),
    }))
    .filter(({ names }) => names !== '');
  return [
    {
      id: 'optimised-overcommitted',
      severity: 'warning',
      title: 'Optimised flavors run on overcommitted hosts',
      why: 'The compute and memory classes promise a whole CPU for each vCPU, and real memory.',
      fix: 'Set these classes aside on hosts with ratios of 1, through an aggregate with flavor_class, and move the VMs there.',
      evidence: sized.flatMap((host) => optimisedOn(state, host)),
    },
    {
      id: 'high-priority-memory',
      severity: exposed.some(({ host }) => overdrawnMiB(host) > 0) ? 'serious' : 'warning',
      title: 'High-priority VMs run on oversubscribed memory',
      why: 'Priority protects their CPUs only. Their memory can be swapped out like any other.',
      fix: 'Set ram_allocation_ratio to 1 on these hosts or move the VMs, and have the filter "High priority needs real memory" on.',
      evidence: exposed.map(({ host, names }) =>
        onHost(host, `${names}: ${describeMemory(host)}.`),
      ),
    },
  ];
};

/** By how much the memory that is given out passes the RAM that guests may use. */
function overdrawnMiB({ used, total, spec }: HostState): number {
  return used.memoryMiB - (total.memoryMiB - spec.reservedMemoryMiB);
}

function isMemoryOvercommitted({ policy }: ClusterState, host: HostState): boolean {
  return effectiveRatio(host, 'ramRatio', policy).value > 1 || overdrawnMiB(host) > 0;
}

function describeMemory({ used, total, spec }: HostState): string {
  const real = formatMiB(total.memoryMiB - spec.reservedMemoryMiB);
  return `the RAM ratio is ${spec.ramRatio}, with ${formatMiB(used.memoryMiB)} allocated on ${real}`;
}

function namesOn(host: HostState, matches: (vm: Vm) => boolean): string {
  const names: string[] = [];
  for (const { vm } of host.holdings.values()) if (matches(vm)) names.push(vm.name);
  return names.length === 0 ? '' : listNames(names.sort(), 5);
}

function optimisedOn(state: ClusterState, host: HostState): Evidence[] {
  const isOptimised = (vm: Vm) => OPTIMISED_CLASSES.has(vm.flavor.class);
  const floats = (vm: Vm) => isOptimised(vm) && requirementsOf(vm).sharedVcpus > 0;
  const cpuRatio = effectiveRatio(host, 'cpuRatio', state.policy).value;
  const onCpus = cpuRatio > 1 && namesOn(host, floats);
  const onMemory = isMemoryOvercommitted(state, host) && namesOn(host, isOptimised);
  const evidence: Evidence[] = [];
  if (onCpus) evidence.push(onHost(host, `${onCpus}: not pinned, at a CPU ratio of ${cpuRatio}.`));
  if (onMemory) evidence.push(onHost(host, `${onMemory}: ${describeMemory(host)}.`));
  return evidence;
}

export const inspectSwap: Inspection = ({ hosts }) => {
  const overcommitted = hosts
    .filter(({ spec }) => spec.known !== 'name' && spec.ramRatio > 1)
    .map((host) => {
      const setup = memorySetupOf(host);
      const need = swapNeed(setup);
      const needs = `A RAM ratio of ${setup.ramRatio} needs ${formatMiB(need.neededMiB)} of swap`;
      return { host, needs, swapMiB: setup.swapMiB ?? 0, shortMiB: need.shortMiB };
    });
  const short = overcommitted.filter(({ shortMiB }) => shortMiB !== null && shortMiB > 0);
  return [
    {
      id: 'too-little-swap',
      severity: short.some(({ host, swapMiB }) => overdrawnMiB(host) > swapMiB)
        ? 'serious'
        : 'warning',
      title: 'Hosts have too little swap for their RAM ratio',
      why: 'If the guests use all that they were promised, the OOM killer ends some of them.',
      fix: 'Add swap, on a device of its own, or lower ram_allocation_ratio.',
      evidence: short.map(({ host, needs, swapMiB }) => {
        const uncoveredMiB = overdrawnMiB(host) - swapMiB;
        const already =
          uncoveredMiB > 0
            ? ` Its VMs already pass RAM and swap by ${formatMiB(uncoveredMiB)}.`
            : '';
        return onHost(host, `${needs}, and the host has ${formatMiB(swapMiB)}.${already}`);
      }),
    },
    {
      id: 'swap-unknown',
      severity: 'note',
      leavesOpen: ['too-little-swap'],
      title: 'The swap of overcommitted hosts is unknown',
      why: 'No cloud reports it, so whether it is enough cannot be checked.',
      fix: "Enter each host's swap in its form.",
      evidence: overcommitted
        .filter(({ shortMiB }) => shortMiB === null)
        .map(({ host, needs }) => onHost(host, `${needs}.`)),
    },
  ];
};
