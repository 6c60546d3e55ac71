import type { ClusterSettings, Policy } from '@/lib/model/cluster';
import { canonicalJson, groupBy, itemAt, ownValue } from '@/lib/model/collections';
import type { PciAlias } from '@/lib/model/devices';
import { invalid } from '@/lib/model/errors';
import { PCI_FILTER, ROUTED_NETWORKS } from '@/lib/model/nova-filters';
import { listNames } from '@/lib/model/words';
import type { ReadingOf } from '../reading';
import { inLoadingOrder, isOverride } from './loading-order';
import { type NovaOptions, optionName, SCHEDULER_KEYS } from './options';

type ConfFile = ReadingOf<'nova-conf'>;

/** Our filter for each of Nova's that can be switched off. */
const FILTERS: Record<string, string> = {
  ServerGroupAffinityFilter: 'affinity',
  ServerGroupAntiAffinityFilter: 'anti-affinity',
  AggregateInstanceExtraSpecsFilter: 'aggregate-specs',
  AggregateMultiTenancyIsolation: 'tenant-isolation',
  AggregateTypeAffinityFilter: 'type-affinity',
  NumInstancesFilter: 'instance-limit',
  AggregateNumInstancesFilter: 'instance-limit',
  IoOpsFilter: 'io-ops-limit',
  AggregateIoOpsFilter: 'io-ops-limit',
};

/** Our filter for each of Nova's request filters, and whether the options switch that on. */
const REQUEST_FILTERS: Record<string, (options: NovaOptions) => boolean | undefined> = {
  'tenant-aggregates': (options) => options.placementTenants,
  'tenant-aggregate-required': (options) =>
    options.placementTenants && options.tenantsNeedAggregate,
  'isolated-aggregates': (options) => options.isolatedAggregates,
  'image-type': (options) => options.imageTypes,
  'image-devices': (options) => options.imageDevices,
};

const ALWAYS_ON = [
  'ComputeFilter',
  'AvailabilityZoneFilter',
  'NUMATopologyFilter',
  'AllHostsFilter',
];

const DEFAULT_FILTERS =
  'ComputeFilter,ComputeCapabilitiesFilter,ImagePropertiesFilter,ServerGroupAntiAffinityFilter,ServerGroupAffinityFilter';

const WEIGHERS = [
  { id: 'ram', name: 'RAMWeigher', key: 'ramWeight', usual: 1 },
  { id: 'cpu', name: 'CPUWeigher', key: 'cpuWeight', usual: 1 },
  { id: 'disk', name: 'DiskWeigher', key: 'diskWeight', usual: 1 },
  { id: 'io-ops', name: 'IoOpsWeigher', key: 'ioOpsWeight', usual: -1 },
  { id: 'num-instances', name: 'NumInstancesWeigher', key: 'numInstancesWeight', usual: 0 },
  { id: 'hypervisor-version', name: 'HypervisorVersionWeigher', key: 'versionWeight', usual: 1 },
  { id: 'pci', name: 'PCIWeigher', key: 'pciWeight', usual: 1 },
  {
    id: 'build-failures',
    name: 'BuildFailureWeigher',
    key: 'buildFailureWeight',
    usual: 1_000_000,
  },
  {
    id: 'soft-affinity',
    name: 'ServerGroupSoftAffinityWeigher',
    key: 'softAffinityWeight',
    usual: 1,
  },
  {
    id: 'soft-anti-affinity',
    name: 'ServerGroupSoftAntiAffinityWeigher',
    key: 'softAntiAffinityWeight',
    usual: 1,
  },
] as const;

/** `policy` with Nova's rules as the scheduler's files set them. Headroom's own rules stay. */
export function applySchedulerConfs(policy: Policy, files: ConfFile[], notes: string[]): Policy {
  const options = mergeOptions(files);
  const enabled = enabledFilters(options);
  const novaIds = [...Object.values(FILTERS), ...Object.keys(REQUEST_FILTERS)];
  const ownFilters = policy.filters.filter((id) => !novaIds.includes(id));
  const novaFilters = [
    ...enabled.flatMap((name) => ownValue(FILTERS, name) ?? []),
    ...Object.entries(REQUEST_FILTERS).flatMap(([id, isOn]) => (isOn(options) ? id : [])),
  ];
  const {
    max_instances_per_host: _vms,
    max_io_ops_per_host: _ops,
    ...properties
  } = policy.properties;
  notes.push(...differenceNotes(enabled, options));
  return {
    ...policy,
    filters: [...new Set([...novaFilters, ...ownFilters])],
    weighers: weighersOf(policy, options),
    selector: 'scaled',
    properties: {
      ...properties,
      ...(options.maxInstances !== undefined && { max_instances_per_host: options.maxInstances }),
      ...(options.maxIoOps !== undefined && { max_io_ops_per_host: options.maxIoOps }),
    },
  };
}

/** What the scheduler's files say of the cluster, besides its policy. */
export function schedulerSettingsOf(files: ConfFile[]): Partial<ClusterSettings> {
  const options = mergeOptions(files);
  const { pinsOnlyOnDedicated, skipsVersionCheck, resizesOnSameHost } = options;
  return {
    policyAssumed: false,
    unmodelledFilters: unmodelledAmong(options),
    pinsOnlyOnDedicated,
    skipsVersionCheck,
    resizesOnSameHost,
  };
}

function unmodelledAmong(options: NovaOptions): string[] {
  const filters = enabledFilters(options).filter(isUnmodelled);
  return options.routedNetworks ? [...filters, ROUTED_NETWORKS] : filters;
}

/** The API's nodes need the same aliases as the hosts, so any file may give them. */
export function pciAliasesOf(files: ConfFile[]): Record<string, PciAlias> {
  const stated = files.flatMap(({ file, conf }) =>
    Object.entries(conf.pciAliases).map(([name, alias]) => ({ file, name, alias })),
  );
  const aliases = Array.from(
    groupBy(stated, ({ name }) => name),
    ([name, all]): [string, PciAlias] => {
      const first = itemAt(all, 0);
      const other = all.find(({ alias }) => canonicalJson(alias) !== canonicalJson(first.alias));
      if (other)
        throw invalid(`${first.file} and ${other.file} disagree about the PCI alias ${name}.`);
      return [name, first.alias];
    },
  );
  return Object.fromEntries(aliases);
}

function enabledFilters(options: NovaOptions): string[] {
  return (options.enabledFilters ?? DEFAULT_FILTERS).split(',').filter((name) => name !== '');
}

function isUnmodelled(name: string): boolean {
  return !ownValue(FILTERS, name) && !ALWAYS_ON.includes(name);
}

function mergeOptions(given: ConfFile[]): NovaOptions {
  const files = inLoadingOrder(given);
  for (const key of SCHEDULER_KEYS) {
    const [first, ...others] = files.filter(({ conf }) => key in conf.options);
    const other = others.find(({ conf }) => conf.options[key] !== first?.conf.options[key]);
    if (!first || !other || overrides(other, first)) continue;
    throw invalid(
      `${first.file} and ${other.file} disagree about ${optionName(key)}. Put the one that the scheduler reads in a folder named scheduler.`,
    );
  }
  return files.reduce((merged, { conf }) => Object.assign(merged, conf.options), {});
}

/** The files of two machines override nothing of each other's. */
function overrides(later: ConfFile, earlier: ConfFile): boolean {
  const machineOf = ({ file }: ConfFile) => file.replace(/([^/]*\.d\/)?[^/]*$/, '');
  return isOverride(later.file) && machineOf(later) === machineOf(earlier);
}

function weighersOf(policy: Policy, options: NovaOptions): Policy['weighers'] {
  const classes = (options.weightClasses ?? 'all_weighers').split(',');
  const weighers = { ...policy.weighers };
  for (const { id, name, key, usual } of WEIGHERS) {
    const isLoaded = classes.includes('all_weighers') || classes.includes(name);
    const multiplier = isLoaded ? (options[key] ?? usual) : 0;
    if (multiplier === 0) delete weighers[id];
    // Nova's own multiplier for failed builds is that of a penalty.
    else weighers[id] = id === 'build-failures' ? -multiplier : multiplier;
  }
  return weighers;
}

function differenceNotes(enabled: string[], options: NovaOptions): string[] {
  const foreign = unmodelledAmong(options).filter((name) => name !== PCI_FILTER);
  return [
    foreign.length > 0 &&
      `Headroom has no rule for ${listNames(foreign)}. Each answer that this could change will say so.`,
    !enabled.includes('NUMATopologyFilter') &&
      'NUMATopologyFilter is off. Headroom checks the NUMA fit all the same, as the host does.',
    (options.hostSubsetSize ?? 1) > 1 &&
      `Nova picks at random among its ${options.hostSubsetSize} best hosts. Headroom picks the best.`,
  ].filter((note) => typeof note === 'string');
}

/** Pack or spread, as most of the files that say have it. Undefined if none says. */
export function cellOrderOf(
  files: ConfFile[],
  notes: string[],
): ClusterSettings['cellOrder'] | undefined {
  const stating = files.filter(({ conf }) => conf.options.packsCells !== undefined);
  const orders = groupBy(stating, ({ conf }) => (conf.options.packsCells ? 'pack' : 'spread'));
  const [most, fewest] = [...orders].sort(([, a], [, b]) => b.length - a.length);
  if (most && fewest) {
    const dissenters = listNames(
      fewest[1].map(({ file }) => file),
      3,
    );
    notes.push(`The cluster is set to ${most[0]} over NUMA nodes, against ${dissenters}.`);
  }
  return most?.[0];
}
