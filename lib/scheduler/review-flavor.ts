import { closest, distance } from 'fastest-levenshtein';
import { FORMER_SPEC_PREFIX } from '@/lib/model/enforcement';
import type { Flavor } from '@/lib/model/flavor';
import { checkPriority } from '@/lib/model/priority';
import { readWholeNumber, specError } from '@/lib/model/spec-reader';
import { formatNumber } from '@/lib/model/words';
import { FLAVOR_CAP_SPEC } from './catalog-rules';
import { DISK_LIMITS } from './domain';
import { ENTITLEMENT_SPECS } from './entitlement';
import { AGGREGATE_SCOPE, aggregateRequirements } from './filters/aggregate-metadata';
import { matchRequirement } from './filters/operators';
import { checkCreatable } from './request';
import { SHARES_RANGES, SHARES_SPEC } from './shares';
import type { ClusterState } from './state/cluster-state';

function under(prefix: string, names: string): string[] {
  return names
    .trim()
    .split(/\s+/)
    .map((name) => prefix + name);
}

/** Nova's validated extra specs, openEuler's, and ours. Many matter only to the hypervisor. */
const KNOWN_SPECS: readonly string[] = [
  ...under(
    'hw:',
    `cpu_policy cpu_priority cpu_thread_policy cpu_dedicated_mask cpu_realtime cpu_realtime_mask
     emulator_threads_policy mem_page_size locked_memory numa_nodes numa_cpus.0 numa_mem.0
     pci_numa_affinity_policy cpu_sockets cpu_cores cpu_threads cpu_max_sockets cpu_max_cores
     cpu_max_threads boot_menu hide_hypervisor_id mem_encryption mem_encryption_model pmem pmu
     serial_port_count tpm_model tpm_version vif_multiqueue_enabled viommu_model
     virtio_packed_ring watchdog_action ephemeral_encryption ephemeral_encryption_format
     maxphysaddr_mode maxphysaddr_bits sound_model usb_model redirected_usb_ports`,
  ),
  ...under('quota:', 'cpu_shares cpu_period cpu_quota'),
  ...DISK_LIMITS.map((name) => `quota:disk_${name}`),
  ...under('quota:vif_inbound_', 'average peak burst'),
  ...under('quota:vif_outbound_', 'average peak burst'),
  ...under('hw_rng:', 'allowed rate_bytes rate_period'),
  'hw_video:ram_max_mb',
  'os:secure_boot',
  'pci_passthrough:alias',
  'accel:device_profile',
  'group_policy',
  FLAVOR_CAP_SPEC,
  ...ENTITLEMENT_SPECS,
];

const OPEN_ENDED =
  /^(hw:numa_(cpus|mem)\.\d+|(resources|trait)[\w-]*:[A-Z0-9_]+|(aggregate_instance_extra_specs|capabilities):.+)$/;

function isKnownSpec(key: string): boolean {
  return KNOWN_SPECS.includes(key) || OPEN_ENDED.test(key) || key.startsWith(FORMER_SPEC_PREFIX);
}

/** The ranges of libvirt's `<cputune>`. From `none` to 0, nothing is set. */
const CPU_LIMITS = [
  { key: SHARES_SPEC, none: 0, ...SHARES_RANGES[1] },
  { key: 'quota:cpu_period', none: 0, min: 1000, max: 1_000_000 },
  { key: 'quota:cpu_quota', none: -1, min: 1000, max: 2 ** 44 - 1 },
];

/** Throws for extra specs that contradict each other, and gives a warning for each unknown one. */
export function reviewFlavor(state: ClusterState, flavor: Flavor): string[] {
  checkCreatable(state, { flavor, priority: null });
  checkPriority(flavor, null);
  checkLimits(flavor);
  for (const { key, requirement } of aggregateRequirements(flavor)) {
    if (matchRequirement('0', requirement) !== 'unreadable') continue;
    throw specError(key, `the operator in "${requirement}" lacks a valid operand.`);
  }
  return (
    Object.keys(flavor.extraSpecs)
      // A key with no prefix is matched against aggregates, so theirs are valid too.
      .filter((key) => !isKnownSpec(key) && !state.hasAggregateKey(key))
      .map((key) => `${key} is not a known extra spec. The nearest is ${nearestKey(key)}.`)
  );
}

function checkLimits(flavor: Flavor): void {
  readWholeNumber(flavor, FLAVOR_CAP_SPEC, 0);
  for (const { key, none, min, max } of CPU_LIMITS) {
    const value = readWholeNumber(flavor, key, none) ?? 0;
    if (value <= 0 || (value >= min && value <= max)) continue;
    throw specError(
      key,
      `libvirt takes ${formatNumber(min)} to ${formatNumber(max)}, not ${value}.`,
    );
  }
  const limited = DISK_LIMITS.filter((name) => readWholeNumber(flavor, `quota:disk_${name}`, 0));
  for (const name of limited) {
    const total = name.replace(/^(read|write)/, 'total');
    if (total === name || !limited.includes(total)) continue;
    throw specError(`quota:disk_${name}`, `libvirt takes either this or quota:disk_${total}.`);
  }
}

function nearestKey(key: string): string {
  const name = key.slice(key.indexOf(':') + 1);
  // A forgotten prefix is a long edit, yet the likeliest slip.
  const samePastPrefix = KNOWN_SPECS.find(
    (known) => distance(known.split(':')[1] ?? known, name) <= 1,
  );
  const openEnded = [
    AGGREGATE_SCOPE + name,
    `resources:${name.toUpperCase()}`,
    `trait:${name.toUpperCase()}`,
  ];
  return samePastPrefix ?? closest(key, [...KNOWN_SPECS, ...openEnded]);
}
