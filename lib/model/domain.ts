import { formatCpuSet, parseCpuSet } from './cpu-set';
import type { Flavor } from './flavor';
import { shapeOf } from './shape';
import type { Priority, Vm } from './vm';

/** What the hypervisor is told about one VM on one host. CPU sets are plain ranges. */
export interface Domain {
  /** Unique in its cluster, which a name is not. */
  id: string;
  name: string;
  vcpus: number;
  memoryMiB: number;
  /** Decides `<resource><partition>`. A normal VM has none. */
  priority: Priority | null;
  /** `<vcpu cpuset>`, for a VM without guest cells. Null lets it run anywhere. */
  cpuSet: string | null;
  /** One entry for each vCPU of a VM with guest cells, and empty otherwise. */
  vcpuPins: { vcpu: number; cpuSet: string }[];
  emulatorPin: string | null;
  cells: DomainCell[];
  shares: number | null;
  /** `quota:cpu_period` and `quota:cpu_quota`, in microseconds. */
  cpuPeriod: number | null;
  cpuQuota: number | null;
  /** RAM ÷ the RAM allocation ratio, where memory is oversubscribed. */
  memorySoftLimitMiB: number | null;
  /** `<iotune>` limits of the root disk, by libvirt's element name, such as `read_iops_sec`. */
  diskLimits: Record<string, number>;
}

/** The CPUs that a domain's unpinned vCPUs may use. Null if it has none, or they may use any. */
export function floatingCpusOf({ cpuSet, vcpuPins }: Domain, flavor: Flavor): string | null {
  const { pinnedVcpus } = shapeOf(flavor);
  const floating = vcpuPins.filter(({ vcpu }) => !pinnedVcpus.includes(vcpu));
  return cpuSet ?? (formatCpuSet(floating.flatMap((pin) => parseCpuSet(pin.cpuSet))) || null);
}

export interface DomainCell {
  vcpus: string;
  memoryMiB: number;
  hostCell: number;
  /** Null for small pages. */
  hugePageKiB: number | null;
}

/** What `virsh dumpxml` printed for a VM. */
export interface ImportedDomain {
  vmId: string;
  /** The VM's `domainKeyOf` at the time. */
  describes: string;
  xml: string;
}

/** Differs once a VM has another host, size or pins, and so another domain. */
export function domainKeyOf({ flavor, placement }: Vm): string {
  const pins = placement?.cells.map((cell) => cell.pins);
  return JSON.stringify([placement?.host, flavor.vcpus, flavor.memoryMiB, pins]);
}
