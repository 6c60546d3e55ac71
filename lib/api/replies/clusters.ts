import { z } from 'zod';
import { POLICY_GOALS } from '@/lib/model/cluster';
import { PLATFORMS } from '@/lib/model/platforms';
import { integer, names, revision, time } from './common';

export const clusterSummaryReply = z
  .object({
    name: z.string(),
    description: z.string(),
    driver: z.string().describe('`simulated`, `openstack` or `ovirt`.'),
    hosts: integer,
    vms: integer,
  })
  .meta({ id: 'ClusterSummary' });

export const clusterReply = clusterSummaryReply
  .extend({
    actionsAllowed: z.boolean().describe('Whether Headroom may change a connected cloud.'),
    requiresApproval: z.boolean().describe('Whether acting on it takes a second person.'),
    settings: z.object({
      platform: z.enum(PLATFORMS),
      novaRelease: integer.describe("Nova's major version."),
      cellOrder: z.enum(['spread', 'pack']),
      entitlementLevels: z
        .record(z.string(), z.number())
        .nullable()
        .describe('Units per vCPU, by level. Null when entitlement is off.'),
      publicIps: integer.nullable().describe('The size of the IPv4 pool. Null is not counted.'),
      priorityEnforced: z.boolean().describe('High-priority VMs pre-empt low ones.'),
      policyAssumed: z.boolean().describe("The cloud's own scheduler settings are unknown."),
      unmodelledFilters: names.describe('Filters that Nova applies, and Headroom does not.'),
      useReview: z.object({ cpuPercent: z.number(), memoryPercent: z.number(), days: integer }),
      simulation: z.object({
        copyMiBPerSecond: z.number(),
        failingHosts: names,
        usage: z.boolean(),
      }),
    }),
    changedAt: time,
    revision,
  })
  .meta({ id: 'Cluster' });

export const policyReply = z
  .object({
    filters: names.describe('The optional filters that are on.'),
    weighers: z.record(z.string(), z.number()).describe('The factor of each weigher that is on.'),
    selector: z.enum(['scaled', 'ranked']),
    properties: z.record(z.string(), z.number()),
    goal: z.enum(POLICY_GOALS).describe('What the standing recommendation works towards.'),
    revision,
  })
  .meta({ id: 'Policy' });

export const planningReply = z
  .object({
    maxMigrations: integer,
    flavor: z
      .string()
      .nullable()
      .describe('What to defragment for. Null picks one that is running out.'),
    reserve: z
      .object({ flavor: z.string(), count: integer })
      .nullable()
      .describe('What consolidating must leave room for.'),
    perHost: integer.describe('Migrations at once, to or from one host.'),
    perCluster: integer.describe('Migrations at once.'),
    idleWatts: integer,
    mayLeaveZones: z.boolean().describe('Consent that every VM may leave its presumed zone.'),
    mayCopyDisks: z
      .boolean()
      .optional()
      .describe("Consent that a migration between libvirt hosts copies any VM's local disks."),
    automatic: z.object({
      enabled: z.boolean(),
      from: z.string().describe('In UTC, such as 22:00.'),
      until: z.string(),
      minGain: z.number(),
      coolDownMinutes: integer,
    }),
    revision,
  })
  .meta({ id: 'Planning' });

export const importReply = z
  .object({
    cluster: z.string(),
    createsCluster: z.boolean(),
    changes: z.array(
      z.object({
        what: z.string(),
        added: integer,
        changed: integer,
        removed: integer,
        unchanged: integer,
      }),
    ),
    overwritten: names.describe('A line for each thing that is changed or removed.'),
    consequences: z
      .array(z.object({ summary: z.string(), details: names }))
      .describe('What it does to running VMs, and to rules that name what it removes.'),
    notes: names.describe('What was assumed, or deserves a second look.'),
    leftOut: names.describe('The hosts whose files cannot be right, each with the cause.'),
    skipped: names.describe('Files of no known kind.'),
    gaps: z
      .array(z.object({ what: z.string(), command: z.string() }))
      .describe('What the files cannot tell, and the command that would.'),
    samples: integer.describe('How many usage samples it holds, without those that are left out.'),
    fingerprint: z.string().describe('Stands for what is overwritten or removed.'),
  })
  .meta({ id: 'Import' });
