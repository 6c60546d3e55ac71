import type { ClusterSettings } from '@/lib/model/cluster';
import { PLACEMENT_TAGS } from '@/lib/model/devices';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { CAPABILITIES_FILTER, PCI_FILTER, ROUTED_NETWORKS } from '@/lib/model/nova-filters';
import { type Requirements, requirementsOf } from '@/lib/model/requirements';
import type { Vm } from '@/lib/model/vm';
import { listNames } from '@/lib/model/words';
import { type PciDemand, pciDemandOf } from './devices/pci';
import { capabilityDemands } from './filters/host-features';
import { cpuCompatibility } from './filters/moves';
import type { Request } from './request';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

/* Which of the filters that Nova applies could refuse a host that passes ours, and what a move leaves to the cloud. */

/** The hint that each of these reads. A flavor has none. */
const HINTS = new Map([
  ['SameHostFilter', 'same_host'],
  ['DifferentHostFilter', 'different_host'],
  ['SimpleCIDRAffinityFilter', 'build_near_host_ip'],
  ['JsonFilter', 'query'],
]);

/** Among KVM hosts it tells only architectures apart. */
const READS_IMAGE = 'ImagePropertiesFilter';

/** These have nothing against a flavor as such, or have a rule of ours that may lack its facts. */
const CONDITIONAL = [
  ...HINTS.keys(),
  READS_IMAGE,
  ROUTED_NETWORKS,
  CAPABILITIES_FILTER,
  PCI_FILTER,
];

/** The filters of Nova's that are on, and for which we have no rule at all. */
export function filtersWithoutRule({ unmodelledFilters }: ClusterSettings): string[] {
  return unmodelledFilters.filter((name) => name !== CAPABILITIES_FILTER && name !== PCI_FILTER);
}

export function unmodelledForFlavor(state: ClusterState, flavor: Flavor): string[] {
  const shape = attempt(() => requirementsOf({ flavor }));
  return shape.error ? [] : unmodelledFor(state, shape.value);
}

function unmodelledFor(state: ClusterState, shape: Requirements): string[] {
  const { settings, platform } = state;
  if (!platform.runsNova) return [];
  const isTrueOfAny = (test: (host: HostState) => boolean) =>
    state.hosts.some((host) => host.spec.status === 'enabled' && test(host));
  const capabilities = capabilityDemands(state, shape.flavor);
  const pci = pciDemandOf(shape, settings);
  return [
    ...(settings.policyAssumed ? [] : settings.unmodelledFilters).filter(
      (name) => !CONDITIONAL.includes(name),
    ),
    capabilities.some(({ valueOn }) => isTrueOfAny(({ spec }) => valueOn(spec) === undefined))
      ? CAPABILITIES_FILTER
      : [],
    needsPci(pci) && isTrueOfAny((host) => areDevicesUnchecked(pci, host)) ? PCI_FILTER : [],
  ].flat();
}

function needsPci({ requests, unknownAliases }: PciDemand): boolean {
  return requests.length + unknownAliases.length > 0;
}

function areDevicesUnchecked(
  { requests, unknownAliases }: PciDemand,
  { spec }: HostState,
): boolean {
  const tags = requests.flatMap(({ specs }) => specs.flatMap((each) => Object.keys(each)));
  return (
    !spec.pciPools || unknownAliases.length > 0 || tags.some((tag) => PLACEMENT_TAGS.includes(tag))
  );
}

/** For starting or moving these VMs. One that the cloud has also has an image, hints and networks. */
export function unmodelledForVms(state: ClusterState, vms: Vm[]): string[] {
  const { settings } = state;
  const shapes = new Set(vms.map(requirementsOf));
  const byShape = [...shapes].flatMap((shape) => unmodelledFor(state, shape));
  const servers = settings.policyAssumed ? [] : vms.filter((vm) => vm.placement || vm.cloudId);
  const readsServers = (name: string): boolean => {
    const hint = HINTS.get(name);
    if (hint) return servers.some(({ hints }) => hints?.includes(hint) ?? true);
    if (name === ROUTED_NETWORKS) return servers.length > 0;
    return name === READS_IMAGE && servers.length > 0 && hasSeveralArchitectures(state);
  };
  return [...new Set([...byShape, ...settings.unmodelledFilters.filter(readsServers)])];
}

function hasSeveralArchitectures({ hosts }: ClusterState): boolean {
  const traits = hosts.flatMap(({ spec }) =>
    spec.traits.filter((trait) => trait.startsWith('HW_ARCH_')),
  );
  return new Set(traits).size > 1;
}

/** Sentences, or nothing where no filter is named. */
export function describeUnmodelled(filters: string[], what = 'a host that passes here'): string {
  const others = filters.filter((name) => name !== PCI_FILTER);
  return [
    others.length > 0 &&
      `Headroom has no rule for Nova's ${listNames(others)}, which may refuse ${what}.`,
    filters.includes(PCI_FILTER) &&
      `Not all PCI devices and aliases are known, so Nova's ${PCI_FILTER} may refuse ${what}. Nova's database tells the devices, and nova.conf the aliases.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export const UNCHECKED_KINDS = ['cpu-model', 'devices', 'vgpu'] as const;
export type Unchecked = (typeof UNCHECKED_KINDS)[number];

const UNCHECKED_WORDS: Record<Unchecked, string> = {
  'cpu-model': 'whether the CPU models match',
  devices: 'whether the PCI devices are free',
  vgpu: "whether the GPU's driver can migrate",
};

/** What only the cloud can check of a move that the rules allow. */
export function uncheckedOf(state: ClusterState, request: Request, host: HostState): Unchecked[] {
  const { vm, shape, pci, sourceHost, isLive } = request;
  if (sourceHost === null) return [];
  const unchecked: Unchecked[] = [];
  if (isLive && !state.platform.hostsShareCpuModel) {
    const { verdict } = cpuCompatibility(vm, state.host(sourceHost).spec, host.spec);
    if (verdict === 'unknown') unchecked.push('cpu-model');
  }
  if (needsPci(pci) && areDevicesUnchecked(pci, host)) unchecked.push('devices');
  if (isLive && shape.resources.has('VGPU')) unchecked.push('vgpu');
  return unchecked;
}

/** Such as "whether the CPU models match". */
export function listUnchecked(unchecked: readonly Unchecked[]): string {
  return listNames([...new Set(unchecked)].map((kind) => UNCHECKED_WORDS[kind]));
}

/** A sentence for one move, or nothing. */
export function describeUnchecked(unchecked: readonly Unchecked[] = []): string {
  return unchecked.length === 0 ? '' : `Unchecked: ${listUnchecked(unchecked)}.`;
}
