import { isSame } from '@/lib/model/collections';
import type { Consequence } from '@/lib/model/consent';
import { formatCpuSet } from '@/lib/model/cpu-set';
import { priorityOf } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import type { Vm } from '@/lib/model/vm';
import { formatNumber } from '@/lib/model/words';
import { MILLI, milliUnitsPerVcpu } from '@/lib/scheduler/entitlement';
import { floatingRange } from '@/lib/scheduler/floating-range';
import { sharesLookup } from '@/lib/scheduler/shares';
import type { HostState } from '@/lib/scheduler/state/host-state';
import {
  type Comparison,
  consequenceFor,
  type HostComparison,
  keptHosts,
  type VmEffect,
} from './comparison';

/* What running VMs would lose of the CPU settings that Headroom derives for them. */

export function lostCpuTuning(comparison: Comparison, touched: HostComparison[]): Consequence[] {
  const { before, after } = comparison;
  // Every host scales its shares by the largest flavor of the catalog.
  const rescaled = isSame(before.catalog.flavors, after.catalog.flavors)
    ? touched
    : keptHosts(comparison);
  return [
    ...consequenceFor(
      'This would lower the CPU guarantee of',
      touched.flatMap((host) => lowerGuarantees(comparison, host)),
    ),
    ...consequenceFor(
      'This would lower the CPU shares of',
      rescaled.flatMap((host) => lowerShares(comparison, host)),
    ),
    ...consequenceFor('This would leave fewer CPUs to', touched.flatMap(narrowerRanges)),
  ];
}

function runningOn({ residents }: HostComparison): HostComparison['residents'] {
  return residents.filter(({ is }) => is.state === 'running');
}

function lowerGuarantees({ before, after }: Comparison, host: HostComparison): VmEffect[] {
  const units = (milliUnits: number) => formatNumber(milliUnits / MILLI);
  return runningOn(host).flatMap(({ was, is }) => {
    const from = milliUnitsPerVcpu(was.flavor, before.settings);
    const to = milliUnitsPerVcpu(is.flavor, after.settings);
    if (to >= from) return [];
    return { vm: is, text: `entitlement per vCPU from ${units(from)} to ${units(to)}.` };
  });
}

function lowerShares({ before, after }: Comparison, host: HostComparison): VmEffect[] {
  const sharesBefore = sharesLookup(before, host.was);
  const sharesAfter = sharesLookup(after, host.is);
  return runningOn(host).flatMap(({ was, is }) => {
    const from = sharesBefore(was.flavor);
    const to = sharesAfter(is.flavor);
    if (from === null || to === null || to >= from) return [];
    return { vm: is, text: `shares from ${formatNumber(from)} to ${formatNumber(to)}.` };
  });
}

function narrowerRanges(host: HostComparison): VmEffect[] {
  if (!host.is.hasKnownLayout) return [];
  const isHostSame = isSame(host.was.spec, host.is.spec);
  return runningOn(host).flatMap(({ was, is }) => {
    if (requirementsOf(is).sharedVcpus === 0) return [];
    if (isHostSame && was.priority === is.priority) return [];
    const from = rangeOf(was, host.was);
    const to = rangeOf(is, host.is);
    if (to.length >= from.length) return [];
    return { vm: is, text: `from CPUs ${formatCpuSet(from)} to ${formatCpuSet(to) || 'none'}.` };
  });
}

function rangeOf(vm: Vm, host: HostState): number[] {
  const cells = new Set(host.holdings.get(vm.id)?.placement.cells.map(({ cell }) => cell));
  if (cells.size === 0) return floatingRange(host, priorityOf(vm));
  return [...cells].flatMap((cell) => floatingRange(host, priorityOf(vm), cell));
}
