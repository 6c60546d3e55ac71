import type { PciAlias } from '@/lib/model/devices';
import {
  amountValue,
  classListValue,
  cpuSetValue,
  flagValue,
  multiplierValue,
  namesValue,
  type PageReserve,
  powerStrategyValue,
  ratioValue,
} from './values';

export interface Option<Value> {
  /** The first is the usual spelling. */
  names: string[];
  sections: string[];
  parse: (text: string) => Value;
  /** Its deprecated name under [DEFAULT]. */
  oldName?: string;
}

function option<Value>(section: string, name: string, parse: Option<Value>['parse']) {
  return { names: [name], sections: [section], parse };
}

function schedulerOption<Value>(name: string, parse: Option<Value>['parse']) {
  return option('filter_scheduler', name, parse);
}

/** These moved out of [DEFAULT], where Nova 21 and 23 still read them (`nova/conf/scheduler.py`). */
function movedOption<Value>(name: string, parse: Option<Value>['parse'], oldName = name) {
  return { ...schedulerOption(name, parse), oldName };
}

const HOST_OPTIONS = {
  dedicatedSet: option('compute', 'cpu_dedicated_set', cpuSetValue),
  sharedSet: option('compute', 'cpu_shared_set', cpuSetValue),
  vcpuPinSet: option('DEFAULT', 'vcpu_pin_set', cpuSetValue),
  priorityMix: option('compute', 'cpu_priority_mix_enable', flagValue),
  cpuRatio: option('DEFAULT', 'cpu_allocation_ratio', ratioValue),
  ramRatio: option('DEFAULT', 'ram_allocation_ratio', ratioValue),
  diskRatio: option('DEFAULT', 'disk_allocation_ratio', ratioValue),
  initialCpuRatio: option('DEFAULT', 'initial_cpu_allocation_ratio', ratioValue),
  initialRamRatio: option('DEFAULT', 'initial_ram_allocation_ratio', ratioValue),
  initialDiskRatio: option('DEFAULT', 'initial_disk_allocation_ratio', ratioValue),
  reservedCpus: option('DEFAULT', 'reserved_host_cpus', amountValue),
  reservedMemoryMiB: option('DEFAULT', 'reserved_host_memory_mb', amountValue),
  reservedDiskMiB: option('DEFAULT', 'reserved_host_disk_mb', amountValue),
  powerManagement: option('libvirt', 'cpu_power_management', flagValue),
  powerStrategy: option('libvirt', 'cpu_power_management_strategy', powerStrategyValue),
  cpuMode: option('libvirt', 'cpu_mode', namesValue),
  cpuModels: { names: ['cpu_models', 'cpu_model'], sections: ['libvirt'], parse: namesValue },
  // Proposed for Nova but never released, so neither its spelling nor its section is settled.
  unitsPerCore: {
    names: ['compute_unit_per_core', 'compute_units_per_core'],
    sections: ['DEFAULT', 'compute'],
    parse: ratioValue,
  },
};

const SCHEDULER_OPTIONS = {
  enabledFilters: movedOption('enabled_filters', classListValue, 'scheduler_default_filters'),
  weightClasses: movedOption('weight_classes', classListValue, 'scheduler_weight_classes'),
  ramWeight: movedOption('ram_weight_multiplier', multiplierValue),
  cpuWeight: schedulerOption('cpu_weight_multiplier', multiplierValue),
  diskWeight: movedOption('disk_weight_multiplier', multiplierValue),
  ioOpsWeight: movedOption('io_ops_weight_multiplier', multiplierValue),
  numInstancesWeight: schedulerOption('num_instances_weight_multiplier', multiplierValue),
  softAffinityWeight: schedulerOption('soft_affinity_weight_multiplier', multiplierValue),
  softAntiAffinityWeight: schedulerOption('soft_anti_affinity_weight_multiplier', multiplierValue),
  versionWeight: schedulerOption('hypervisor_version_weight_multiplier', multiplierValue),
  pciWeight: schedulerOption('pci_weight_multiplier', multiplierValue),
  buildFailureWeight: schedulerOption('build_failure_weight_multiplier', multiplierValue),
  maxInstances: movedOption('max_instances_per_host', amountValue),
  maxIoOps: movedOption('max_io_ops_per_host', amountValue),
  hostSubsetSize: movedOption('host_subset_size', amountValue, 'scheduler_host_subset_size'),
  placementTenants: option('scheduler', 'limit_tenants_to_placement_aggregate', flagValue),
  tenantsNeedAggregate: option('scheduler', 'placement_aggregate_required_for_tenants', flagValue),
  isolatedAggregates: option('scheduler', 'enable_isolated_aggregate_filtering', flagValue),
  imageTypes: option('scheduler', 'query_placement_for_image_type_support', flagValue),
  imageDevices: option('scheduler', 'image_metadata_prefilter', flagValue),
  routedNetworks: option('scheduler', 'query_placement_for_routed_network_aggregates', flagValue),
  pinsOnlyOnDedicated: option('workarounds', 'disable_fallback_pcpu_query', flagValue),
  resizesOnSameHost: option('DEFAULT', 'allow_resize_to_same_host', flagValue),
  skipsVersionCheck: option('workarounds', 'skip_hypervisor_version_check_on_lm', flagValue),
};

/** The options that hold one value. Where a file repeats one, the last wins. */
export const OPTIONS = {
  ...HOST_OPTIONS,
  ...SCHEDULER_OPTIONS,
  // Both the scheduler and the hosts read this one.
  packsCells: option('compute', 'packing_host_numa_cells_allocation_strategy', flagValue),
};
export type OptionKey = keyof typeof OPTIONS;
export const OPTION_KEYS = Object.keys(OPTIONS) as OptionKey[];
export const HOST_KEYS = Object.keys(HOST_OPTIONS) as OptionKey[];
export const SCHEDULER_KEYS = Object.keys(SCHEDULER_OPTIONS) as OptionKey[];

/** A file repeats this for each kind of device. */
export const PCI_ALIAS = { names: ['alias'], sections: ['pci'] };

/** A file repeats this for each node and page size. */
export const RESERVED_PAGES = { names: ['reserved_huge_pages'], sections: ['DEFAULT'] };

export const DEFAULT_RESERVED_MEMORY_MIB = 512;

/** An option that the file does not set is absent. A CPU set that it leaves empty is `''`. */
export type NovaOptions = { [Key in OptionKey]?: ReturnType<(typeof OPTIONS)[Key]['parse']> };

export interface NovaConf {
  options: NovaOptions;
  reservedPages: PageReserve[];
  pciAliases: Record<string, PciAlias>;
  /** It has a `[filter_scheduler]` section, or one of the scheduler's options. */
  isAboutScheduler: boolean;
  /** Where each option is set, for messages. */
  lines: Partial<Record<OptionKey, number>>;
  /** Doubts about the file, as sentences for the user. */
  notes: string[];
}

export function optionName(key: OptionKey): string {
  return OPTIONS[key].names[0] ?? key;
}
