import { z } from 'zod';
import { cpuIdSchema, cpuSetSchema } from './cpu-set';
import { timeSchema } from './dates';
import { heldDevicesSchema, pciRequestSchema } from './devices';
import { amountSchema, labelSchema, metadataSchema, nameSchema } from './fields';
import { type Flavor, vmFlavorSchema } from './flavor';
import { count } from './words';

export const PRIORITIES = ['high', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];

const cellPlacementSchema = z.strictObject({
  /** The host cell's id. */
  cell: amountSchema,
  /** The host CPU of each of the guest cell's pinned vCPUs, in ascending order of vCPU. */
  pins: z.array(cpuIdSchema).default([]),
  /** The extra CPU of an isolated emulator thread. */
  emulatorCpu: cpuIdSchema.optional(),
  /** The cloud does not tell that CPU, so a free one of the node stands in for it. */
  emulatorAssumed: z.boolean().optional(),
  /** Present when the flavor asks for a page size. */
  pageSizeKiB: z.int().positive().optional(),
});
export type CellPlacement = z.output<typeof cellPlacementSchema>;

export const placementSchema = z.strictObject({
  host: nameSchema,
  /** One entry for each guest cell. Empty for a VM that floats over the whole host. */
  cells: z.array(cellPlacementSchema).default([]),
  /** Absent for a VM that has none, and where nobody said which it has. */
  devices: heldDevicesSchema.optional(),
});
export type Placement = z.output<typeof placementSchema>;

export const claimSchema = placementSchema.extend({
  /** What the VM takes there, where that is not its own flavor, as during a resize. */
  flavor: vmFlavorSchema.optional(),
});
export type Claim = z.output<typeof claimSchema>;

/** Where a VM comes from that looks for a host as a new one does, to be resized or evacuated. */
export const originSchema = z.strictObject({
  vmId: labelSchema,
  vmName: labelSchema,
  host: nameSchema,
  /** For a resize: the size that it has, and keeps until the resize is confirmed. */
  flavor: vmFlavorSchema.optional(),
});

export const HOST_AFFINITY_RULES = ['must', 'must-not', 'should', 'should-not'] as const;

const hostAffinitySchema = z.strictObject({
  rule: z.enum(HOST_AFFINITY_RULES),
  hosts: z.array(nameSchema).min(1, 'Name at least one host.'),
});

/** What the owner of a VM chooses, besides its flavor. */
export const vmOptionsSchema = z.strictObject({
  name: labelSchema,
  project: nameSchema,
  /** The VM's own priority, which wins over its flavor's `hw:cpu_priority`. */
  priority: z.enum(PRIORITIES).nullable().default(null),
  group: nameSchema.nullable().default(null),
  zone: labelSchema.nullable().default(null),
  /**
   * Its host's zone, where nothing tells whether the VM asked for one. Absent for a VM that is known
   * to have asked for `zone`, or for none. It comes from a cloud or a file, and nobody edits it.
   */
  presumedZone: labelSchema.optional(),
  /** An operator's consent that it leaves its presumed zone. */
  mayLeaveZone: z.boolean().optional(),
  /** An operator's consent that a migration copies its local disks. */
  mayCopyDisks: z.boolean().optional(),
  /** Those of its image that bear on where it may run. They too come from a cloud or a file. */
  imageProperties: metadataSchema.optional(),
  /** Those of its SR-IOV ports, and of its flavor's aliases as they were when it was created. */
  pciRequests: z.array(pciRequestSchema).optional(),
  hostAffinity: hostAffinitySchema.nullable().default(null),
  /** False is "do not move": no migration and no plan may touch the VM. */
  movable: z.boolean().default(true),
  highlyAvailable: z.boolean().default(false),
  publicIp: z.boolean().default(true),
});
export type VmOptions = z.output<typeof vmOptionsSchema>;

/** What a form or a request may set. */
export const vmInputSchema = vmOptionsSchema.omit({
  presumedZone: true,
  imageProperties: true,
  pciRequests: true,
});

/** Why the cloud put a VM in error. */
const faultSchema = z.strictObject({
  message: z.string(),
  at: timeSchema,
  /** Of the request that failed. */
  requestId: labelSchema.optional(),
});
export type Fault = z.output<typeof faultSchema>;

/** What plain libvirt hosts show of a VM's domain. */
const domainFactsSchema = z.strictObject({
  /** Those that have it, with its own first. */
  hosts: z.array(nameSchema),
  /** Those that can be plugged in while it runs. */
  mostVcpus: amountSchema,
  /** The CPUs that its unpinned vCPUs may use. Null if it has none. */
  floatsOn: cpuSetSchema.nullable(),
  shares: amountSchema.nullable(),
  partition: z.enum(PRIORITIES).nullable(),
});
export type DomainFacts = z.output<typeof domainFactsSchema>;

const diskFactsSchema = z.strictObject({
  /** How many local disks a migration would copy. */
  toCopy: amountSchema,
  /** While it is off, something keeps it on its host. */
  isTiedWhenOff: z.boolean(),
  /** The hosts that lack one of its files, or have one that a copy would overwrite. */
  barred: z.array(z.strictObject({ why: z.string(), hosts: z.array(nameSchema) })),
});
export type DiskFacts = z.output<typeof diskFactsSchema>;

/** What only a cloud or its exports tell of a VM. */
export const reportedFactsSchema = z.strictObject({
  /** A real cloud's own id. Absent until the VM exists there. */
  cloudId: labelSchema.optional(),
  /** A state of the cloud's in which the VM must be left alone, such as "paused" or "in error". */
  cloudState: labelSchema.optional(),
  fault: faultSchema.optional(),
  /** An export said so, which holds for whatever flavor a later file gives the VM. */
  bootsFromVolume: z.boolean().optional(),
  /** The names of its scheduler hints. Absent where the cloud does not show them. */
  hints: z.array(labelSchema).optional(),
  /** The model that it sees under `cpu_mode=custom`. */
  guestCpuModel: labelSchema.optional(),
  /** One of its ports has a device of Cyborg's. */
  hasAcceleratorPort: z.boolean().optional(),
  /** `movable` is false by the cloud's word alone, and follows it. */
  isFixedByCloud: z.boolean().optional(),
  domain: domainFactsSchema.optional(),
  disks: diskFactsSchema.optional(),
});

export const VM_STATES = ['running', 'stopped'] as const;
export type VmState = (typeof VM_STATES)[number];

export interface Vm extends VmOptions, z.output<typeof reportedFactsSchema> {
  /** Unique in its cluster. Names are not. */
  id: string;
  /** A copy taken at creation, so that editing a flavor resizes nothing. Its class and cap are the catalog's. */
  flavor: Flavor;
  state: VmState;
  /** Where the cloud says the VM is. Null for a VM that is on no host. */
  placement: Placement | null;
  /** The room that we hold for a start or migration in flight. */
  claim: Claim | null;
  /** It is to be shut down for the move that is being asked about. Never stored. */
  movesCold?: true;
  /** The other members of its affinity group on its host go with it. Never stored. */
  movesWithGroup?: true;
  /** It stands for a VM that someone else will create, and asks for room but no quota. Never stored. */
  isExpected?: true;
  /** Never stored. */
  comesFrom?: z.output<typeof originSchema>;
}

/** Of a VM that exists only in a calculation. No real id holds a line break, so none can clash. */
type HypotheticalId = `${string}\n${number}`;

export function hypotheticalId(purpose: string, serial: number): HypotheticalId {
  return `${purpose}\n${serial}`;
}

/** Every dedicated CPU that a placement takes, the emulator thread's included. */
export function heldCpus(placement: Placement): number[] {
  return placement.cells.flatMap(({ pins, emulatorCpu }) =>
    emulatorCpu === undefined ? pins : [...pins, emulatorCpu],
  );
}

/** Its `cloudState` between a resize and the answer to it. Its claim is then its former room. */
export const AWAITING_CONFIRMATION = 'awaiting confirmation of a move or resize';

/** Whether its claim is where the VM will be, as it is, once the work in flight has ended. */
export function isOnItsWay(vm: Vm): vm is Vm & { claim: Claim } {
  return vm.claim !== null && !vm.claim.flavor && vm.cloudState !== AWAITING_CONFIRMATION;
}

/** The devices of the old flavor's aliases go, and those of its ports stay. */
export function withFlavor(vm: Vm, flavor: Flavor): Vm {
  const { pciRequests, ...rest } = vm;
  const ofPorts = pciRequests?.filter(({ alias }) => !alias);
  return { ...rest, flavor, ...(ofPorts && { pciRequests: ofPorts }) };
}

/** The VM in the size that it has at one of its two places. */
export function sizedAt(vm: Vm, { flavor }: Claim): Vm {
  return flavor && flavor !== vm.flavor ? withFlavor(vm, flavor) : vm;
}

/** For a cluster with no operation to end a claim: a migration in flight has not happened, and a start has. */
export function withoutClaim(vm: Vm): Vm {
  if (!vm.claim || vm.cloudState === AWAITING_CONFIRMATION) return vm;
  if (vm.claim.flavor) return { ...vm, claim: null };
  // A stopped VM that claims another host is being migrated cold.
  const isStarting =
    !vm.placement || (vm.state === 'stopped' && vm.placement.host === vm.claim.host);
  if (isStarting) return { ...vm, state: 'running', placement: vm.claim, claim: null };
  return { ...vm, claim: null };
}

/** Such as "2 vCPUs of at most 8". */
export function describeVcpus({ flavor, domain }: Vm): string {
  const most = domain && domain.mostVcpus > flavor.vcpus ? ` of at most ${domain.mostVcpus}` : '';
  return count(flavor.vcpus, 'vCPU') + most;
}
