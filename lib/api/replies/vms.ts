import { z } from 'zod';
import { VM_STEP_KINDS } from '@/lib/model/steps';
import { HOST_AFFINITY_RULES, PRIORITIES, VM_STATES } from '@/lib/model/vm';
import { cloudId, integer, names, placement, revision, time, vmStatus } from './common';
import { flavorSpec } from './inventory';

export const vmReply = z
  .object({
    id: z.string().describe('Unique in its cluster. Names are not.'),
    name: z.string(),
    project: z.string(),
    flavor: flavorSpec.extend({
      standIn: z
        .enum(['measured', 'unmeasured'])
        .optional()
        .describe(
          "Its size is unknown. The figures are its share of its host's reported use, if `measured`.",
        ),
    }),
    state: vmStatus,
    power: z.enum(VM_STATES).describe('Whether it had power when the cloud last said.'),
    placement: placement.nullable().describe('Where the cloud says it is. Null on no host.'),
    claim: placement
      .nullable()
      .describe(
        'The room held for a start, move or resize in flight. After a resize, the former room.',
      ),
    priority: z.enum(PRIORITIES).nullable().describe("Its own, which wins over its flavor's."),
    group: z.string().nullable(),
    zone: z.string().nullable(),
    presumedZone: z
      .string()
      .optional()
      .describe("Its host's zone, where nothing tells whether it asked for one. It stays there."),
    mayLeaveZone: z.boolean().optional().describe('Consent that it leaves its presumed zone.'),
    mayCopyDisks: z
      .boolean()
      .optional()
      .describe('Consent that a migration between libvirt hosts copies its local disks.'),
    imageProperties: z
      .object({ hw_cpu_policy: z.string().optional() })
      .catchall(z.string())
      .optional()
      .describe('Those that bear on where it may run.'),
    fault: z
      .object({ message: z.string(), at: z.string(), requestId: z.string().optional() })
      .optional()
      .describe('Why the cloud put it in error.'),
    hostAffinity: z.object({ rule: z.enum(HOST_AFFINITY_RULES), hosts: names }).nullable(),
    movable: z.boolean().describe('False is "do not move".'),
    highlyAvailable: z.boolean(),
    publicIp: z.boolean(),
    cloudId,
    cloudState: z
      .string()
      .optional()
      .describe('A state in which it is left alone, such as paused.'),
    revision,
  })
  .meta({ id: 'Vm' });

export const operationReply = z
  .object({
    id: z.string(),
    kind: z.enum(VM_STEP_KINDS),
    state: z.enum(['queued', 'sending', 'running', 'succeeded', 'failed', 'cancelled']),
    vmId: z.string(),
    vmName: z.string(),
    sourceHost: z.string().nullable(),
    targetHost: z.string().nullable(),
    cold: z.boolean().describe('A migration of a VM that could not move live.'),
    flavorName: z
      .string()
      .nullable()
      .describe('For a resize, and its `confirm` or `revert`: the new flavor.'),
    planId: z.string().nullable(),
    progress: z.number().describe('From 0 to 1.'),
    cancelRequested: z.boolean(),
    cancelledBy: z.string().nullable().describe('Who asked for it to be cancelled.'),
    outcomeUnknown: z
      .boolean()
      .describe('It keeps its claim until there is news, or it is settled.'),
    settleRequested: z.boolean(),
    error: z.string().nullable().describe('Why it failed, or why there is no news of it.'),
    requestedBy: z.string(),
    createdAt: time,
    sentAt: time.nullable(),
    finishedAt: time.nullable().describe('Null until it has ended.'),
  })
  .meta({ id: 'Operation' });

export const newVmReply = vmReply
  .extend({
    operation: operationReply.nullable().describe('Its start, if that was asked for.'),
    ignored: names.describe("The fields of Nova's body that had no effect."),
  })
  .meta({ id: 'NewVm' });

export const auditEntryReply = z
  .object({
    id: integer,
    at: time,
    actor: z.string(),
    apiKey: z.string().nullable().describe('The name and prefix of the key that was used.'),
    action: z.string().describe('Such as `vm.start`.'),
    cluster: z.string().nullable(),
    summary: z.string(),
  })
  .meta({ id: 'AuditEntry' });
