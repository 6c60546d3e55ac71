import { groupBy } from '@/lib/model/collections';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { heldCpus } from '@/lib/model/vm';
import { listNames } from '@/lib/model/words';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { hasPinConflict } from '../fleet';
import { type Evidence, type Inspection, onHost } from './finding';

export const inspectPins: Inspection = ({ hosts, platform: { hasScheduler } }) => {
  const repin = "Press Repin on the host's page.";
  const suspects = hosts.filter((host) => host.hasKnownLayout && hasPinConflict(host));
  return [
    {
      id: 'overlapping-pins',
      severity: 'serious',
      title: 'VMs are pinned to the same CPU',
      why: 'Each was promised the CPU to itself, and gets only part of it.',
      fix: !hasScheduler
        ? repin
        : 'Migrate all but one of the VMs on each CPU. The destination pins them afresh.',
      evidence: suspects.flatMap(overlaps),
    },
    {
      id: 'pins-outside-set',
      severity: 'serious',
      title: 'VMs are pinned outside the dedicated set',
      why: 'They compete with floating VMs or the host, and Nova may refuse to restart there.',
      fix: !hasScheduler
        ? repin
        : 'Migrate these VMs, or put their CPUs back into cpu_dedicated_set.',
      evidence: suspects.flatMap(strays),
    },
  ];
};

/** A claim is left out: it may overlap the spot VM that is being evicted for it. */
function pinsOn(host: HostState) {
  return [...host.holdings.values()]
    .filter(({ isClaim }) => !isClaim)
    .map(({ vm, placement }) => ({ vm, cpus: heldCpus(placement) }));
}

function overlaps(host: HostState): Evidence[] {
  const pins = pinsOn(host).flatMap(({ vm, cpus }) => cpus.map((cpu) => ({ cpu, name: vm.name })));
  const contested = [...groupBy(pins, ({ cpu }) => cpu)]
    .filter(([, holders]) => holders.length > 1)
    .map(([cpu, holders]) => ({ cpu, names: listNames(holders.map(({ name }) => name).sort()) }));
  return Array.from(
    groupBy(contested, ({ names }) => names),
    ([names, cpus]) => onHost(host, `${names} share ${nameCpus(cpus.map(({ cpu }) => cpu))}.`),
  );
}

function strays(host: HostState): Evidence[] {
  const isDedicated = (cpu: number) => host.cells.some((cell) => cell.dedicatedCpus.has(cpu));
  const set = host.spec.dedicatedSet || 'empty';
  return pinsOn(host).flatMap(({ vm, cpus }) => {
    const outside = cpus.filter((cpu) => !isDedicated(cpu));
    if (outside.length === 0) return [];
    return onHost(host, `${vm.name} is on ${nameCpus(outside)}, and the dedicated set is ${set}.`);
  });
}

function nameCpus(cpus: number[]): string {
  return `${cpus.length === 1 ? 'CPU' : 'CPUs'} ${formatCpuSet(cpus)}`;
}
