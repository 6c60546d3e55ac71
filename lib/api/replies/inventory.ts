import { z } from 'zod';
import { GROUP_POLICIES } from '@/lib/model/cluster';
import { HOST_STATUSES } from '@/lib/model/host';
import { REFUSAL_SCOPES } from '@/lib/model/refused-move';
import { cloudId, day, integer, names, pairs, quota, quotaUse, revision } from './common';

const hostAmounts = z
  .object({ dedicatedCpus: integer, sharedVcpus: integer, memoryMiB: integer, diskGiB: integer })
  .meta({ id: 'HostAmounts' });

const cell = z.object({
  id: integer,
  cores: z.array(z.array(integer)).describe('The sibling threads of each core, by CPU number.'),
  memoryMiB: integer,
  pages: z
    .array(z.object({ sizeKiB: integer, total: integer, reserved: integer }))
    .describe('In pages. Empty when all memory is in 4 KiB pages.'),
});

export const hostReply = z
  .object({
    name: z.string(),
    status: z.enum(HOST_STATUSES),
    known: z
      .enum(['all', 'layout', 'totals', 'name'])
      .describe('How much is known. With `totals` or `name`, the cells and sets are stand-ins.'),
    cells: z.array(cell).describe('The NUMA nodes.'),
    assumed: z
      .array(z.enum(['siblings', 'node-memory', 'cpu-sets', 'node-use']))
      .optional()
      .describe('What no file said of the cells. No fit that depends on it is promised.'),
    dedicatedSet: z.string().describe('`cpu_dedicated_set`'),
    sharedSet: z.string().describe('`cpu_shared_set`. With neither set, every CPU is shared.'),
    priorityMix: z.boolean().describe('Low-priority VMs may borrow idle dedicated CPUs.'),
    cpuRatio: z.number(),
    ramRatio: z.number(),
    diskRatio: z.number(),
    diskGiB: integer.nullable().describe('Null when disk limits nothing.'),
    reservedCpus: integer,
    reservedMemoryMiB: integer,
    reservedDiskGiB: integer,
    traits: names,
    resources: z.record(z.string(), integer).describe('By Placement class, such as `VGPU`.'),
    unitsPerCore: z.number().describe("One CPU's speed, for entitlement."),
    cgroupVersion: integer.nullable().describe('Null where nobody has stated it.'),
    providers: z
      .array(
        z.object({ name: z.string(), resources: z.record(z.string(), integer), traits: names }),
      )
      .optional()
      .describe('Its child providers, such as GPUs. `resources` includes theirs.'),
    pciPools: z
      .array(z.object({ name: z.string(), cell: integer.nullable(), total: integer, tags: pairs }))
      .optional()
      .describe('Absent where its PCI devices are unknown.'),
    cpu: z
      .object({ vendor: z.string(), model: z.string(), flags: z.string().optional() })
      .optional(),
    hypervisorVersion: integer.optional().describe('8002000 is QEMU 8.2.0.'),
    novaCell: z.string().optional(),
    refusedMoves: z
      .array(
        z.object({
          vmId: z.string(),
          to: z.string(),
          cold: z.boolean(),
          scope: z.enum(REFUSAL_SCOPES),
          reason: z.string(),
          until: z.string(),
        }),
      )
      .optional()
      .describe('Migrations off it that the cloud has refused, and that no plan repeats.'),
    idleWatts: integer.nullable().describe("Null takes the cluster's figure."),
    aggregates: names,
    vms: integer.describe('Those that are on it, or on their way to it.'),
    capacity: hostAmounts
      .extend({ diskGiB: integer.nullable() })
      .describe('(total − reserved) × the ratio in force.'),
    used: hostAmounts,
    revision,
  })
  .meta({ id: 'Host' });

export const flavorSpec = z
  .object({
    name: z.string(),
    class: z.string(),
    vcpus: integer,
    memoryMiB: integer,
    diskGiB: integer,
    ephemeralGiB: integer,
    extraSpecs: pairs,
  })
  .meta({ id: 'FlavorSpec' });

export const flavorReply = flavorSpec
  .extend({
    projects: names.optional().describe('Who may use a private flavor. Absent for a public one.'),
    followsClass: z.boolean().optional().describe('`projects` mirrors the grants of its class.'),
    retired: z.boolean().optional().describe('No new VM may use it.'),
    cloudId,
    revision,
  })
  .meta({ id: 'Flavor' });

export const classReply = z
  .object({
    name: z.string(),
    description: z.string(),
    needsGrant: z.boolean().describe('False is open to every project.'),
    judgedBy: z.enum(['cpu', 'memory']).describe('What the use review looks at.'),
    revision,
  })
  .meta({ id: 'FlavorClass' });

export const aggregateReply = z
  .object({ name: z.string(), metadata: pairs, hosts: names, revision })
  .meta({ id: 'Aggregate' });

export const groupReply = z
  .object({
    name: z.string(),
    policy: z.enum(GROUP_POLICIES),
    maxPerHost: integer.describe('For anti-affinity: `max_server_per_host`.'),
    cloudId,
    revision,
  })
  .meta({ id: 'Group' });

export const projectReply = z
  .object({
    name: z.string(),
    description: z.string(),
    quota,
    used: quotaUse,
    classes: names.describe('The flavor classes that it has been granted.'),
    endsOn: day.nullable().describe('The last day on which its VMs may start.'),
    members: names.describe('By email address, managers apart.'),
    managers: names.describe('They may file its allocation requests.'),
    cloudId,
    revision,
  })
  .meta({ id: 'Project' });
