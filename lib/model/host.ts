import { z } from 'zod';
import { firstDuplicate, sum } from './collections';
import { cpuModelSchema } from './cpu-model';
import { cpuIdSchema, cpuSetSchema, formatCpuSet, parseCpuSet, sortCpus } from './cpu-set';
import { timeSchema } from './dates';
import { pciPoolSchema, providerSchema } from './devices';
import { hostProviderSchema } from './enforcement';
import { amountSchema, labelSchema, nameSchema, ratioSchema } from './fields';
import { SMT_TRAIT } from './placement-specs';
import { refusedMoveSchema } from './refused-move';
import { roomHoldSchema } from './room-hold';

const pagePoolSchema = z.strictObject({
  sizeKiB: z.int().positive(),
  /** In pages, as is `reserved`. */
  total: z.int().min(0),
  reserved: z.int().min(0).default(0),
});
export type PagePool = z.output<typeof pagePoolSchema>;

const cellSchema = z.strictObject({
  id: amountSchema,
  /** The sibling threads of each core, by the operating system's CPU numbers. */
  cores: z.array(z.array(cpuIdSchema).min(1)),
  memoryMiB: amountSchema,
  /** Every page size, the small one included. Empty means that all memory is in 4 KiB pages. */
  pages: z.array(pagePoolSchema).default([]),
  /** For the PCI affinity policy `socket`. */
  socket: amountSchema.optional(),
});
export type Cell = z.output<typeof cellSchema>;

/** `standby` is off to save power, and is woken when a start needs it. `down` does not answer. */
export const HOST_STATUSES = [
  'enabled',
  'disabled',
  'maintenance',
  'standby',
  'powered-off',
  'down',
] as const;
export type HostStatus = (typeof HOST_STATUSES)[number];
/** To ask for `down` is to keep a host that is down out of service, should it answer again. */
export type RequestedStatus = Extract<HostStatus, 'enabled' | 'maintenance' | 'standby' | 'down'>;

export function hasPower(status: HostStatus): boolean {
  return status !== 'standby' && status !== 'powered-off';
}

/** Down or without power, so that nothing can run on it. */
export function isOut(status: HostStatus): boolean {
  return status === 'down' || !hasPower(status);
}

/** What both a table and a host's own files or cloud can state. */
export const HOST_FACTS = [
  'layout',
  'memory',
  'cpuSets',
  'cpuRatio',
  'ramRatio',
  'reservedMemoryMiB',
  'diskGiB',
] as const;
export type HostFact = (typeof HOST_FACTS)[number];

/** Defaults are Nova's. */
const hostFields = z.strictObject({
  name: nameSchema,
  status: z.enum(HOST_STATUSES).default('enabled'),
  /**
   * How much we were told: `all`, the `layout` but not every pin, only the `totals`, or only the
   * `name`. With the last two, `cells` and the CPU sets are stand-ins.
   */
  known: z.enum(['all', 'layout', 'totals', 'name']).default('all'),
  cells: z.array(cellSchema).min(1, 'A host needs at least one NUMA node.').max(1024),
  /**
   * What nobody said: which CPUs share a core, how the memory is spread over the cells, that the
   * host has no CPU sets, or whose some of the use is that the cloud counts on its cells.
   */
  assumed: z.array(z.enum(['siblings', 'node-memory', 'cpu-sets', 'node-use'])).optional(),
  /** It reports no NUMA topology to its cloud, and so takes no guest that has one. */
  lacksNuma: z.boolean().optional(),
  /** What its files or its cloud gave, which a typed table does not replace. */
  measured: z.array(z.enum(HOST_FACTS)).optional(),
  /** `cpu_dedicated_set` */
  dedicatedSet: cpuSetSchema.default(''),
  /** `cpu_shared_set`. With neither set, every CPU is shared. */
  sharedSet: cpuSetSchema.default(''),
  /** `sharedSet` is a legacy `vcpu_pin_set`, on which Nova also pins. */
  isPinSet: z.boolean().optional(),
  /** The most vCPUs of one VM, where that is fewer than the shared CPUs. */
  maxVcpus: amountSchema.optional(),
  /** `cpu_priority_mix_enable`: low-priority VMs may borrow idle dedicated CPUs. */
  priorityMix: z.boolean().default(false),
  cpuRatio: ratioSchema.default(4),
  ramRatio: ratioSchema.default(1),
  diskRatio: ratioSchema.default(1),
  /** Null when unknown or on shared storage: disk then limits nothing. */
  diskGiB: amountSchema.nullable().default(null),
  reservedCpus: amountSchema.default(0),
  reservedMemoryMiB: amountSchema.default(512),
  reservedDiskGiB: amountSchema.default(0),
  traits: z.array(labelSchema).default([]),
  /** Counted resources by Placement class, such as `VGPU`. Those of `providers` are included. */
  resources: z.record(labelSchema, amountSchema).default({}),
  providers: z.array(providerSchema).optional(),
  provider: hostProviderSchema.optional(),
  /** The ratios that its nova.conf sets, which Nova writes over any that is set in Placement. */
  fixedRatios: z.array(z.enum(['cpuRatio', 'ramRatio'])).optional(),
  /** Absent where nobody has said which devices it has. */
  pciPools: z.array(pciPoolSchema).optional(),
  cpu: cpuModelSchema.optional(),
  /** The first of `cpu_models`, under `cpu_mode=custom`. */
  guestCpuModel: labelSchema.optional(),
  /** QEMU's, as Nova gives it: 8002000 is 8.2.0. */
  hypervisorVersion: amountSchema.optional(),
  /** The name of its cell in Nova, which is a database and no NUMA node. */
  novaCell: labelSchema.optional(),
  /** Builds that have failed there since the last good one. */
  failedBuilds: amountSchema.optional(),
  /** The speed of one CPU against the reference CPU, for entitlement. */
  unitsPerCore: ratioSchema.default(1),
  /** Null is unknown: no cloud reports it. */
  cgroupVersion: z.literal([1, 2]).nullable().default(null),
  /** On a libvirt host: the low-priority partition has the idle weight, or else the least. */
  lowPriorityYields: z.boolean().optional(),
  /** Null is unknown: no cloud reports it. */
  swapMiB: amountSchema.nullable().default(null),
  /** What the host draws when it is empty. Null takes the cluster's figure. */
  idleWatts: amountSchema.nullable().default(null),
  refusedMoves: z.array(refusedMoveSchema).optional(),
  holds: z.array(roomHoldSchema).optional(),
  /** Who has confirmed that it is off. That holds only for as long as it stays down. */
  fence: z.strictObject({ by: labelSchema, at: timeSchema }).optional(),
  /** The operator's text with which Headroom has disabled it, by which it knows its own doing. */
  maintenanceReason: labelSchema.optional(),
});
export type Host = z.output<typeof hostFields>;
export type HostInput = z.input<typeof hostFields>;

export const hostSchema = hostFields.superRefine(
  (host, context) => {
    const problem =
      findLayoutProblem(host) ??
      findSetProblem(host) ??
      findReserveProblem(host) ??
      findDeviceProblem(host);
    if (problem)
      context.addIssue({ code: 'custom', path: [problem.field], message: problem.message });
  },
  { when: ({ issues }) => issues.length === 0 },
);

/** What only Headroom knows of a host, and what no edit changes. */
export const OWN_HOST_RECORDS = ['holds', 'refusedMoves', 'fence', 'maintenanceReason'] as const;

/** A confirmation ends when the host answers, and a reason when it is back in service. */
export function withStatus(host: Host, status: HostStatus): Host {
  const changed = { ...host, status };
  if (status !== 'down') delete changed.fence;
  if (status === 'enabled') delete changed.maintenanceReason;
  return changed;
}

export function isFenced({ status, fence }: Host): boolean {
  return status === 'down' && fence !== undefined;
}

export function cpusOf(host: Pick<Host, 'cells'>): number[] {
  return sortCpus(host.cells.flatMap((cell) => cell.cores.flat()));
}

export function memoryMiBOf(host: Pick<Host, 'cells'>): number {
  return sum(host.cells, (cell) => cell.memoryMiB);
}

/** The two pools as Nova reports them. CPUs in neither are left to the host itself. */
export function cpuPoolsOf(host: Host): { dedicated: number[]; shared: number[] } {
  if (host.dedicatedSet === '' && host.sharedSet === '') {
    return { dedicated: [], shared: cpusOf(host) };
  }
  return { dedicated: parseCpuSet(host.dedicatedSet), shared: parseCpuSet(host.sharedSet) };
}

interface Problem {
  field: keyof Host;
  message: string;
}

function findLayoutProblem({ cells }: Host): Problem | undefined {
  const problem = (message: string): Problem => ({ field: 'cells', message });
  const cpus = cells.flatMap((cell) => cell.cores.flat());
  if (cpus.length === 0) return problem('The host has no CPUs.');
  const repeatedCell = firstDuplicate(cells.map((cell) => cell.id));
  if (repeatedCell !== undefined) return problem(`NUMA node ${repeatedCell} appears twice.`);
  const repeatedCpu = firstDuplicate(cpus);
  if (repeatedCpu !== undefined) return problem(`CPU ${repeatedCpu} appears twice.`);
  for (const { id, pages } of cells) {
    const repeatedSize = firstDuplicate(pages.map((pool) => pool.sizeKiB));
    if (repeatedSize) return problem(`NUMA node ${id} lists ${repeatedSize} KiB pages twice.`);
    const short = pages.find((pool) => pool.reserved > pool.total);
    if (short) {
      return problem(
        `NUMA node ${id} reserves ${short.reserved} pages of ${short.sizeKiB} KiB but has ${short.total}.`,
      );
    }
  }
  return undefined;
}

function findSetProblem(host: Host): Problem | undefined {
  const present = new Set(cpusOf(host));
  const { dedicated, shared } = cpuPoolsOf(host);
  const sets = [
    { field: 'dedicatedSet', option: 'cpu_dedicated_set', cpus: dedicated },
    { field: 'sharedSet', option: 'cpu_shared_set', cpus: shared },
  ] as const;
  for (const { field, option, cpus } of sets) {
    const missing = formatCpuSet(cpus.filter((cpu) => !present.has(cpu)));
    if (missing === '') continue;
    const message = `${option} names CPUs that the host lacks: ${missing}. It has ${formatCpuSet(present)}.`;
    return { field, message };
  }
  const isDedicated = new Set(dedicated);
  const overlap = formatCpuSet(shared.filter((cpu) => isDedicated.has(cpu)));
  if (overlap === '') return undefined;
  return {
    field: 'sharedSet',
    message: `cpu_shared_set and cpu_dedicated_set overlap on CPUs ${overlap}.`,
  };
}

function findReserveProblem(host: Host): Problem | undefined {
  const reserves = [
    { field: 'reservedCpus', total: cpuPoolsOf(host).shared.length, unit: 'shared CPUs' },
    { field: 'reservedMemoryMiB', total: memoryMiBOf(host), unit: 'MiB' },
    { field: 'reservedDiskGiB', total: host.diskGiB ?? Infinity, unit: 'GiB' },
  ] as const;
  const excess = reserves.find(({ field, total }) => host[field] > total);
  if (!excess) return undefined;
  return {
    field: excess.field,
    message: `The reserve of ${host[excess.field]} is more than the host's ${excess.total} ${excess.unit}.`,
  };
}

function findDeviceProblem({
  providers = [],
  pciPools = [],
  resources,
}: Host): Problem | undefined {
  const repeated = firstDuplicate([...providers, ...pciPools].map(({ name }) => name));
  if (repeated) return { field: 'providers', message: `Two device pools are named ${repeated}.` };
  for (const name of new Set(providers.flatMap((provider) => Object.keys(provider.resources)))) {
    const offered = sum(providers, (provider) => provider.resources[name] ?? 0);
    if (Math.min(offered, 2 ** 31 - 1) <= (resources[name] ?? 0)) continue;
    const message = `The host's providers have ${offered} ${name}, so its resources need at least as many.`;
    return { field: 'resources', message };
  }
  return undefined;
}

/**
 * Nova pins on the shared CPUs of a host that has `vcpu_pin_set` or no set at all
 * (`libvirt/driver.py`, `_get_host_numa_topology`).
 */
export function hasLegacyCpuSets({ dedicatedSet, sharedSet, isPinSet }: Host): boolean {
  return dedicatedSet === '' && (sharedSet === '' || isPinSet === true);
}

/** With the one that follows from its layout. */
export function traitsOf({ cells, traits }: Host): string[] {
  const hasSmt = cells.some((cell) => cell.cores.some((core) => core.length > 1));
  return hasSmt ? [...traits, SMT_TRAIT] : traits;
}
