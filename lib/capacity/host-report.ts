import type { UsageSample } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import { isOwnName } from '@/lib/model/enforcement';
import { attempt } from '@/lib/model/errors';
import { cpusOf, type Host, memoryMiBOf } from '@/lib/model/host';
import { sizeOf, statedTotalsOf } from '@/lib/model/partly-known';
import { checkPriority } from '@/lib/model/priority';
import { requirementsOf } from '@/lib/model/requirements';
import { count, formatMiB, listNames } from '@/lib/model/words';
import { MILLI } from '@/lib/scheduler/entitlement';
import { entitlementCapacity } from '@/lib/scheduler/filters/entitlement';
import { zonesOf } from '@/lib/scheduler/filters/zone';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostAmounts, HostState } from '@/lib/scheduler/state/host-state';
import { findViolations } from '@/lib/scheduler/violations';
import { downHostOf } from './down-hosts';
import { describeViolations } from './effect/broken-rules';
import { type HostMap, hostMap, type Use, unlocatedCpusOf } from './host-map';
import { capacityInForce, type RatioInForce, ratioInForce } from './ratio-drift';

export interface HostSummary {
  spec: Host;
  aggregates: string[];
  /** Those that are on it, or on their way to it. */
  vms: number;
  used: HostAmounts;
  /** Under the ratios in force. */
  capacity: HostAmounts;
}

export function hostSummary({ policy }: ClusterState, host: HostState): HostSummary {
  const { dedicatedCpus, sharedVcpus, memoryMiB, diskGiB, vms } = host.used;
  return {
    spec: host.spec,
    aggregates: host.profile.aggregates.map(({ name }) => name),
    vms,
    used: { dedicatedCpus, sharedVcpus, memoryMiB, diskGiB },
    capacity: capacityInForce(host, policy),
  };
}

/** All that a host's page says. */
export interface HostReport extends HostSummary {
  answer: string;
  layout: string;
  map: HostMap;
  zones: string[];
  traits: string[];
  hasSharedSet: boolean;
  ratios: Record<'cpu' | 'ram', RatioInForce>;
  /** Entitlement and Placement's other classes, by label. */
  otherUses: Record<string, Use>;
  sample: UsageSample | null;
  /** The sample's figure, with the VMs that have left or arrived since. */
  cpuPercentNow: number | null;
  /** Null unless it is down with VMs on it. */
  vmsDown: number | null;
  /** What is unknown of it, and what would tell. */
  lacks: string[];
  violations: { vms: number; details: string[] };
  priorityFindings: string[];
}

export function hostReport(state: ClusterState, host: HostState): HostReport {
  const { spec, used } = host;
  // A stand-in's capacity would make every VM look too large.
  const violations = spec.known === 'name' ? [] : findViolations(state, [host]);
  const otherUses: Record<string, Use> = {};
  if (state.settings.entitlementLevels) {
    const capacity = entitlementCapacity(host) / MILLI;
    otherUses['Entitlement units'] = { used: used.milliUnits / MILLI, capacity };
  }
  for (const [name, capacity] of Object.entries(spec.resources))
    if (!isOwnName(name)) otherUses[name] = { used: used.resources.get(name) ?? 0, capacity };
  return {
    ...hostSummary(state, host),
    answer: summarise(host),
    layout: describeLayout(host),
    map: hostMap(host),
    zones: [...zonesOf(host.profile)],
    traits: [...host.traits],
    hasSharedSet: host.total.sharedVcpus > 0,
    ratios: {
      cpu: ratioInForce(host, 'cpuRatio', state.policy),
      ram: ratioInForce(host, 'ramRatio', state.policy),
    },
    otherUses,
    sample: host.sample,
    cpuPercentNow: host.load?.cpuPercent ?? null,
    vmsDown: downHostOf(host)?.vmNames.length ?? null,
    lacks: whatIsLacking(host),
    violations: { vms: violations.length, details: describeViolations(violations) },
    priorityFindings: priorityFindings(host),
  };
}

function describeHoldings({ name, holdings, vmIds }: HostState): string {
  const here = [...holdings.values()].filter(({ vm }) => vm.placement?.host === name);
  const residents = new Set(here.map(({ vm }) => vm.id)).size;
  const others = vmIds.length - residents;
  const holds = `It holds ${count(residents, 'VM')}`;
  if (others === 0) return `${holds}.`;
  return `${holds}, and room for ${count(others, 'more that is', 'more that are')} starting, moving or being resized.`;
}

function summarise(host: HostState): string {
  const { spec, cells, used, total } = host;
  const holds = describeHoldings(host);
  if (spec.known === 'name') {
    return `Headroom knows of ${count(used.vms, 'VM')} on it. Its capacity is unknown, so it takes no more.`;
  }
  if (used.unmeasuredVms > 0) return `${holds} Its use is unknown, so it takes no more.`;
  if (!statedTotalsOf(spec)) return `${holds} All its CPUs are assumed to be shared.`;
  if (spec.known !== 'all' && total.dedicatedCpus > 0) {
    const unused = Math.max(0, total.dedicatedCpus - used.dedicatedCpus);
    return `${holds} ${count(unused, 'dedicated CPU is', 'dedicated CPUs are')} free, but on which NUMA nodes is unknown.`;
  }
  if (total.dedicatedCpus === 0) return `${holds} All its usable CPUs are shared.`;
  const free = sum(cells, (cell) => cell.freeDedicated) - unlocatedCpusOf(host);
  const most = Math.max(...cells.map((cell) => cell.freeDedicated));
  const onOneNode = most < free ? `, but at most ${most} on one NUMA node` : '';
  return `${holds} ${count(free, 'dedicated CPU is', 'dedicated CPUs are')} free${onOneNode}.`;
}

function describeLayout({ spec, total, hasKnownLayout }: HostState): string {
  if (spec.lacksNuma) return 'none reported, so it takes no VM with NUMA nodes';
  if (!hasKnownLayout) {
    const size = sizeOf(spec);
    return size
      ? `unknown; ${count(size.cpus, 'CPU')} for VMs, ${formatMiB(size.memoryMiB)}. Nova's hypervisor list omits dedicated CPUs`
      : 'unknown, as is its size';
  }
  return [
    count(spec.cells.length, 'NUMA node'),
    count(
      sum(spec.cells, (cell) => cell.cores.length),
      'core',
    ),
    count(cpusOf(spec).length, 'CPU'),
    formatMiB(total.memoryMiB),
  ].join(', ');
}

function whatIsLacking({ spec, hasKnownLayout, holdings, used }: HostState): string[] {
  const unsized = [...holdings.values()].flatMap(({ vm }) => (vm.flavor.standIn ? vm.name : []));
  const hasPools = statedTotalsOf(spec) !== null;
  return [
    unsized.length > 0 &&
      `The size of ${listNames(unsized, 3)}, so the host cannot be emptied${used.unmeasuredVms > 0 ? ' and takes no more VMs' : ''}: add the whole server list and flavor list.`,
    !hasKnownLayout &&
      !spec.lacksNuma &&
      "Its layout, so no NUMA fit is promised: add Nova's database, or virsh capabilities and nova.conf, or run the collecting script.",
    !!spec.assumed?.includes('cpu-sets') &&
      'Whether it has CPU sets, so no pinned VM is promised room: add its nova.conf.',
    !!spec.assumed?.includes('node-use') &&
      'How full its nodes are, since Nova counts more there than its VMs hold. No NUMA fit is promised until Nova recounts, which it does every minute.',
    !!spec.assumed?.includes('siblings') &&
      'Which CPUs share a core, so no thread policy is promised: add lscpu -p.',
    !!spec.assumed?.includes('node-memory') &&
      'The memory of each node, so no NUMA fit is promised: add numactl -H.',
    spec.known === 'layout' &&
      unsized.length === 0 &&
      'The pins of some VMs, so no NUMA fit is promised: add virsh dumpxml of each.',
    memoryMiBOf(spec) === 0 && 'Its size: add the hypervisor list at microversion 2.87.',
    !hasPools &&
      "Which of its CPUs are dedicated, and its ratios: add its resource provider's inventory list.",
    hasPools &&
      spec.known === 'name' &&
      unsized.length === 0 &&
      'Some of its VMs: add the whole server list and flavor list.',
  ].filter((line) => line !== false);
}

/** A line for each VM here that runs although Headroom would not have created it. */
function priorityFindings(host: HostState): string[] {
  return [...host.holdings.values()].flatMap(({ vm }) => {
    const { error } = attempt(() => checkPriority(requirementsOf(vm).flavor, vm.priority));
    return error ? `${vm.name}: ${error.message}` : [];
  });
}
