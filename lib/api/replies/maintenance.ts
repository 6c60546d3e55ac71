import { z } from 'zod';
import { MAINTENANCE_STATES } from '@/lib/planner/rolling/run-state';
import { PHASES } from '@/lib/planner/rolling/turn';
import { integer, names, time } from './common';

export const runSummaryReply = z
  .object({
    id: z.string(),
    reason: z.string(),
    state: z
      .enum(MAINTENANCE_STATES)
      .describe('`ready` has not begun. A `done` run may have skipped hosts.'),
    isPlanning: z
      .boolean()
      .describe('Its waves are being planned. It cannot be started until they are.'),
    answer: z.string(),
    note: z.string().nullable().describe('Why it is paused or cancelled.'),
    requestedBy: z.string(),
    createdAt: time,
    startedAt: time.nullable(),
    endedAt: time.nullable().describe('Set once it is done or cancelled, and no host is out.'),
  })
  .meta({ id: 'MaintenanceRunSummary' });

const wave = z.object({
  number: integer,
  state: z.enum(['over', 'under-way', 'planned']),
  hosts: names,
  startsAt: time,
  endsAt: time.describe('An estimate, until it is over.'),
  work: z
    .object({ moves: integer, coldMoves: integer, stops: names })
    .nullable()
    .describe('As last planned. Null once it has begun.'),
});

const turn = z.object({
  host: z.string(),
  phase: z.enum(PHASES).describe('`checking` waits for the cloud to hear from the host.'),
  wave: integer.nullable(),
  since: time,
  stoppedVms: names,
  restartFailed: z
    .boolean()
    .optional()
    .describe('It is back, and some of `stoppedVms` did not start. Resuming tries them once more.'),
  delivery: z
    .enum(['sending', 'accepted', 'failed'])
    .optional()
    .describe("Of the webhook's request."),
  doneBy: z.string().optional(),
  note: z.string().optional(),
});

const blocker = z.object({
  vmId: z.string(),
  vmName: z.string(),
  host: z.string(),
  why: z.string(),
  canMoveCold: z.boolean(),
  canStay: z.boolean().describe("It can be stopped for its host's turn."),
});

export const runReply = runSummaryReply
  .extend({
    terms: z.object({
      hosts: names,
      maxHostsOut: integer,
      maxHostsOutPerZone: integer.nullable(),
      maxMovesPerProject: integer.nullable(),
      failureReserve: z.boolean(),
      coldVmIds: names,
      stopVmIds: names,
      startAt: z.string().nullable(),
      window: z.object({ from: z.string(), until: z.string(), days: names }).nullable(),
      timeZone: z.string(),
      hostMinutes: integer,
      patienceMinutes: integer,
    }),
    webhookOrigin: z.string().nullable(),
    waves: z.array(wave),
    isOutdated: z
      .boolean()
      .describe('It has not begun, and the cluster has changed since its waves were planned.'),
    turns: z.array(turn).describe('A host that is still waiting has none.'),
    leftOut: z
      .array(z.object({ host: z.string(), why: z.string() }))
      .describe('The hosts that are in no wave.'),
    blockers: z.array(blocker).describe('The VMs that keep them out.'),
    movesDone: integer,
  })
  .meta({ id: 'MaintenanceRun' });
