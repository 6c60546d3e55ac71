import { cached } from './collections';
import { type CpuRules, readCpuRules } from './cpu-policy';
import { PCI_NUMA_POLICIES, type PciNumaPolicy } from './devices';
import { isOwnName } from './enforcement';
import type { Flavor } from './flavor';
import { type GuestCell, NUMA_NODES, readGuestCells } from './guest-cells';
import { type PageRequest, parsePageSizeKiB } from './page-size';
import {
  PERSISTENT_MEMORY,
  type PlacementSpecs,
  readRequestGroups,
  SMT_TRAIT,
  sumOfGroups,
} from './placement-specs';
import { readFlag, readWholeNumber, specError } from './spec-reader';

/** What a flavor takes from a host, with its extra specs worked out. */
export interface Shape extends CpuRules {
  /** Placement's `PCPU`: the pinned vCPUs, and one more for an isolated emulator thread. */
  dedicatedCpus: number;
  /** Placement's `VCPU`. */
  sharedVcpus: number;
  memoryMiB: number;
  diskGiB: number;
  /** Other counted resources, such as `VGPU`. */
  resources: ReadonlyMap<string, number>;
  traits: ReadonlyMap<string, 'required' | 'forbidden'>;
  /** The request groups that ask for any of `resources`, by suffix. */
  groups: ReadonlyMap<string, PlacementSpecs>;
  /** `group_policy=isolate`: no provider serves two named groups. */
  isolatesGroups: boolean;
  /** `pci_passthrough:alias` */
  pciAliases: { alias: string; count: number }[];
  pciNumaPolicy: PciNumaPolicy | undefined;
  /** Nova may pin it on a host that has no dedicated set. */
  mayPinOnShared: boolean;
  /** Empty for a guest that floats over the whole host. */
  cells: GuestCell[];
  pageRequest: PageRequest | null;
}

const PCI_ALIAS = 'pci_passthrough:alias';
const PAGE_SIZE = 'hw:mem_page_size';
const STANDARD_RESOURCES = new Set(['VCPU', 'PCPU', 'MEMORY_MB', 'DISK_GB']);

const shapes = new WeakMap<Flavor, Shape>();

/** Throws an `invalid` error, naming the extra spec, for a flavor that Nova would refuse to boot. */
export function shapeOf(flavor: Flavor): Shape {
  return cached(shapes, flavor, readShape);
}

function readShape(flavor: Flavor): Shape {
  const groups = readRequestGroups(flavor);
  const specs = sumOfGroups(groups.values());
  const rules = readCpuRules(flavor, specs);
  const pageRequest = readPageRequest(flavor);
  const statedCells = readWholeNumber(flavor, NUMA_NODES, 1);
  const hasCells =
    statedCells !== undefined ||
    pageRequest !== null ||
    Boolean(flavor.extraSpecs[PERSISTENT_MEMORY]) ||
    rules.cpuPolicy !== 'shared';

  const traits = new Map(specs.traits);
  if (rules.threadPolicy === 'require') traits.set(SMT_TRAIT, 'required');
  if (rules.threadPolicy === 'isolate') traits.set(SMT_TRAIT, 'forbidden');

  const pinnedCount = rules.pinnedVcpus.length;
  return {
    ...rules,
    dedicatedCpus: pinnedCount + (rules.emulatorPolicy === 'isolate' ? 1 : 0),
    sharedVcpus: specs.resources.get('VCPU') ?? flavor.vcpus - pinnedCount,
    memoryMiB: specs.resources.get('MEMORY_MB') ?? flavor.memoryMiB,
    diskGiB: specs.resources.get('DISK_GB') ?? flavor.diskGiB + flavor.ephemeralGiB,
    resources: countedIn(specs),
    traits,
    groups: new Map(
      [...groups]
        .map(([suffix, group]) => [suffix, { ...group, resources: pooledIn(group) }] as const)
        .filter(([, { resources }]) => resources.size > 0),
    ),
    isolatesGroups: flavor.extraSpecs.group_policy === 'isolate',
    pciAliases: readPciAliases(flavor),
    pciNumaPolicy: PCI_NUMA_POLICIES.find(
      (policy) => policy === flavor.extraSpecs['hw:pci_numa_affinity_policy'],
    ),
    mayPinOnShared: rules.cpuPolicy === 'dedicated' && !specs.resources.has('PCPU'),
    cells: hasCells ? readGuestCells(flavor, statedCells ?? 1, rules.pinnedVcpus) : [],
    pageRequest,
  };
}

function countedIn({ resources }: PlacementSpecs): Map<string, number> {
  return new Map(
    [...resources].filter(([name, amount]) => amount > 0 && !STANDARD_RESOURCES.has(name)),
  );
}

/** Each class of Headroom's own has one provider on a host, so its total says all. */
function pooledIn(group: PlacementSpecs): Map<string, number> {
  return new Map([...countedIn(group)].filter(([name]) => !isOwnName(name)));
}

function readPciAliases({ extraSpecs }: Flavor): Shape['pciAliases'] {
  const entries = extraSpecs[PCI_ALIAS] ? extraSpecs[PCI_ALIAS].split(',') : [];
  return entries.flatMap((entry) => {
    const [, alias, count] = /^\s*([^:]*[^:\s])\s*:\s*(\d+)\s*$/.exec(entry) ?? [];
    // Stored VMs must load whatever they have here. No alias has such a name, so it is unknown.
    if (!alias) return { alias: entry, count: 1 };
    return Number(count) > 0 ? { alias, count: Number(count) } : [];
  });
}

function readPageRequest(flavor: Flavor): PageRequest | null {
  const text = flavor.extraSpecs[PAGE_SIZE];
  if (!text) {
    if (readFlag(flavor, 'hw:locked_memory')) {
      throw specError('hw:locked_memory', `locked memory needs ${PAGE_SIZE}.`);
    }
    return null;
  }
  if (text === 'small' || text === 'large' || text === 'any') return text;
  const sizeKiB = parsePageSizeKiB(text);
  if (sizeKiB === undefined) {
    throw specError(PAGE_SIZE, `"${text}" is not small, large, any or a size such as 2MB or 1GB.`);
  }
  return sizeKiB || null;
}
