import type { Flavor } from '@/lib/model/flavor';
import type { Host } from '@/lib/model/host';
import { DEVICE_MODEL_TRAITS, DISK_FORMAT } from '@/lib/model/image';
import { CAPABILITIES_FILTER } from '@/lib/model/nova-filters';
import type { Vm } from '@/lib/model/vm';
import { formatNumber } from '@/lib/model/words';
import type { Filter } from '../rule';
import { exceedsCgroupV2, SHARES_RANGES } from '../shares';
import type { ClusterState } from '../state/cluster-state';
import { matchRequirement } from './operators';

/* What a flavor or an image asks of a host's hardware and software, other than through `trait:`. */

/** Besides `capabilities:`, that filter reads these fields of a host under their bare names. */
const CAPABILITY_SPEC =
  /^(?:capabilities:(.+)|(free_(?:ram|disk)_mb|host|hypervisor_(?:type|version)|num_(?:instances|io_ops)|total_usable_ram_mb|vcpus_(?:total|used)|hw:maxphysaddr_bits))$/;

/** Those that we hold, as the text that Nova matches. */
const CAPABILITIES = new Map<string, (host: Host) => string | undefined>([
  ['host', ({ name }) => name],
  ['hypervisor_version', ({ hypervisorVersion }) => hypervisorVersion?.toString()],
  ['cpu_info:vendor', ({ cpu }) => cpu?.vendor],
  ['cpu_info:model', ({ cpu }) => cpu?.model],
  ['cpu_info:features', ({ cpu }) => cpu?.flags],
]);

interface CapabilityDemand {
  name: string;
  requirement: string;
  /** Undefined where it is not known. */
  valueOn(host: Host): string | undefined;
}

/** Empty where the filter is known to be off. It is among Nova's defaults. */
export function capabilityDemands(state: ClusterState, { extraSpecs }: Flavor): CapabilityDemand[] {
  const isOn =
    state.isPolicyAssumed || state.settings.unmodelledFilters.includes(CAPABILITIES_FILTER);
  if (!isOn || !state.platform.runsNova) return [];
  return Object.entries(extraSpecs).flatMap(([key, requirement]) => {
    const [, scoped, bare] = CAPABILITY_SPEC.exec(key) ?? [];
    const name = scoped ?? bare;
    return name ? { name, requirement, valueOn: CAPABILITIES.get(name) ?? (() => undefined) } : [];
  });
}

export const capabilities: Filter = {
  id: 'capabilities',
  label: 'Host capabilities',
  summary:
    "A flavor's capabilities: specs must match the host's CPU and hypervisor (ComputeCapabilitiesFilter).",
  kind: 'eligibility',

  prepare({ vm }, state) {
    const demands = capabilityDemands(state, vm.flavor);
    if (demands.length === 0) return null;
    return ({ spec }, refuse) => {
      let room = Infinity;
      for (const { name, requirement, valueOn } of demands) {
        const value = valueOn(spec);
        if (value === undefined || matchRequirement(value, requirement) === true) continue;
        refuse?.({ resource: name, needed: requirement, available: 'no match', curable: false });
        room = 0;
      }
      return room;
    };
  },

  describe: ({ resource, needed }) => `The host's ${resource} does not match "${needed}".`,
};

function traitOf(prefix: string, value: string): string {
  return `${prefix}_${value.replaceAll('-', '_').toUpperCase()}`;
}

function imageTraitFilter(
  declared: Pick<Filter, 'id' | 'label' | 'summary'>,
  traitsOf: (vm: Vm) => string[],
): Filter {
  return {
    ...declared,
    kind: 'eligibility',
    reads: 'image',
    optional: true,
    prepare({ vm }) {
      const traits = traitsOf(vm);
      if (traits.length === 0) return null;
      return (host, refuse) => {
        const lacking = traits.filter((trait) => !host.traits.has(trait));
        for (const resource of lacking)
          refuse?.({ resource, needed: 'required', available: 'absent', curable: false });
        return lacking.length === 0 ? Infinity : 0;
      };
    },
    describe: ({ resource }) => `The host lacks the trait ${resource}, which the image needs.`,
  };
}

export const imageType = imageTraitFilter(
  {
    id: 'image-type',
    label: 'Image format',
    summary:
      "The host must support the image's disk format (query_placement_for_image_type_support).",
  },
  ({ imageProperties, bootsFromVolume }) => {
    const format = imageProperties?.[DISK_FORMAT];
    return format && !bootsFromVolume ? [traitOf('COMPUTE_IMAGE_TYPE', format)] : [];
  },
);

export const imageDevices = imageTraitFilter(
  {
    id: 'image-devices',
    label: 'Image device models',
    summary:
      'The host must support the buses and device models that the image names (image_metadata_prefilter).',
  },
  ({ imageProperties = {} }) =>
    Object.entries(DEVICE_MODEL_TRAITS).flatMap(([property, prefix]) => {
      const value = imageProperties[property];
      return value ? traitOf(prefix, value) : [];
    }),
);

export const cpuShares: Filter = {
  id: 'cpu-shares',
  label: 'CPU shares',
  summary:
    'Nova passes quota:cpu_shares on unscaled, and a host on cgroup v2 refuses more than 10,000.',
  kind: 'eligibility',
  onArrivalOnly: true,

  prepare({ vm }, state) {
    const needed = exceedsCgroupV2(state, vm.flavor);
    if (needed === null) return null;
    const available = SHARES_RANGES[2].max;
    return ({ spec }, refuse) => {
      if (spec.cgroupVersion !== 2) return Infinity;
      refuse?.({ resource: 'cpu-shares', needed, available, curable: false });
      return 0;
    };
  },

  describe: ({ needed, available }) =>
    `The VM has ${formatNumber(Number(needed))} CPU shares, and the host is on cgroup v2, which takes at most ${formatNumber(Number(available))}.`,
};
