import { compareNames, groupBy, sum } from '@/lib/model/collections';
import { describeDownHosts, HOST_DOWN } from '@/lib/model/vm-status';
import { count, formatMiB, formatNumber, listNames } from '@/lib/model/words';
import { describeUnmodelled } from '@/lib/scheduler/unmodelled';
import type { CpuRatios } from './cpu-ratios';
import { type FlavorCapacity, hasRunOut, type Pools } from './flavor-tally';
import type { CapacityReport } from './report';
import { fullnessOf, type ResourceUse } from './resources';

export function formatterOf({ unit }: ResourceUse): (amount: number) => string {
  return unit === 'MiB' ? formatMiB : formatNumber;
}

export function describeUse(use: ResourceUse): string {
  const format = formatterOf(use);
  return `${format(use.used)} of ${format(use.capacity)}`;
}

/** The answer in a few sentences, the gravest first. */
export function describeCapacity(report: CapacityReport): string {
  const { downHosts } = report;
  if (downHosts.length === 0) return describeRoom(report);
  const names = downHosts.map(({ name }) => name);
  const vms = sum(downHosts, (host) => host.vms);
  return `${describeDownHosts(names, vms)}. ${describeRoom(report)}`;
}

function describeRoom({ hosts, resources, flavors }: CapacityReport): string {
  const [tightest] = resources;
  if (hosts.all === 0) return 'This cluster has no hosts yet.';
  if (hosts.open === 0 || !tightest) return 'No host is both enabled and of known size.';
  const percent = Math.round(100 * fullnessOf(tightest));
  const first =
    tightest.used === 0
      ? 'Nothing is allocated yet.'
      : `The tightest resource is ${tightest.label}: ${describeUse(tightest)} allocated (${percent}%).`;
  const full = flavors.filter(hasRunOut).map(({ name }) => name);
  return full.length === 0 ? first : `${first} There is no room for ${listNames(full, 4)}.`;
}

export function describeSlots(flavor: FlavorCapacity): string {
  const { slots, setAsideSlots, setAsideFor, unknownHosts, unmodelled } = flavor;
  const isOnlySetAside = slots === 0 && setAsideSlots > 0;
  if (slots === 0 && !isOnlySetAside) return unknownHosts > 0 ? 'unknown' : '0';
  const counted = isOnlySetAside
    ? `${formatNumber(setAsideSlots)} for ${listNames(setAsideFor, 2)}`
    : formatNumber(slots);
  if (unmodelled.length > 0) return unknownHosts > 0 ? 'unknown' : `at most ${counted}`;
  return unknownHosts > 0 ? `at least ${counted}` : counted;
}

export function describeLimits(flavor: FlavorCapacity): string {
  const { problem, limits, suitedHosts, setAsideSlots, setAsideFor, unknownHosts } = flavor;
  if (problem) return `It cannot be created. ${problem}`;
  const rules = limits
    .slice(0, 3)
    .map(({ label, hosts }) => (hosts === null ? label : `${label} on ${count(hosts, 'host')}`))
    .join(', ');
  const isBarred = suitedHosts + setAsideSlots + unknownHosts === 0;
  return [
    suitedHosts > 0 && rules,
    isBarred && `No host suits it${rules && `: ${rules}`}`,
    setAsideSlots > 0 &&
      `Hosts kept for ${listNames(setAsideFor, 3)} have room for ${formatNumber(setAsideSlots)}`,
    unknownHosts > 0 && `Too little is known of ${count(unknownHosts, 'host')}`,
    !isBarred && describeUnmodelled(flavor.unmodelled, 'some hosts').replace(/\.$/, ''),
  ]
    .filter(Boolean)
    .join('. ');
}

export function describePools({ dedicatedCpus, sharedVcpus, memoryMiB }: Pools): string {
  const parts = [
    dedicatedCpus > 0 && count(dedicatedCpus, 'dedicated CPU'),
    sharedVcpus > 0 && count(sharedVcpus, 'shared vCPU'),
    memoryMiB > 0 && `${formatMiB(memoryMiB)} RAM`,
  ];
  return parts.filter(Boolean).join(', ') || 'nothing';
}

export function describeRatio(ratios: CpuRatios, which: 'global' | 'extreme'): string {
  const ratio = ratios[which];
  if (ratio !== null) return formatNumber(ratio);
  if (ratios.hosts === 0) return 'no hosts';
  if (ratios.unknownHosts === ratios.hosts) return 'unknown';
  return which === 'extreme' ? 'no shared pool' : 'no CPUs';
}

/** Such as "1 is in error and 2 are paused.", or nothing if all are plainly running or stopped. */
export function describeOtherStatuses(statuses: string[]): string {
  const others = statuses.filter((status) => status !== 'running' && status !== 'stopped');
  const parts = [...groupBy(others, (status) => status)]
    .sort(([a], [b]) => Number(b === HOST_DOWN) - Number(a === HOST_DOWN) || compareNames(a, b))
    .map(([status, { length }]) =>
      status === HOST_DOWN
        ? `${count(length, 'is', 'are')} on a host that is down`
        : `${count(length, 'is', 'are')} ${status}`,
    );
  return parts.length === 0 ? '' : `${listNames(parts)}.`;
}
