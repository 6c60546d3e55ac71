import { z } from 'zod';
import { HeadroomError, isHeadroomError } from './errors';
import { nameSchema, proseSchema } from './fields';
import { count, listNames } from './words';

export const APPROVAL_STATES = [
  'waiting',
  'approved',
  'declined',
  'withdrawn',
  'used',
  'expired',
] as const;
export type ApprovalState = (typeof APPROVAL_STATES)[number];

/** Why a request in this state cannot be acted on. */
export function describeState(state: ApprovalState): string {
  return state === 'used' ? 'This request has been carried out.' : `This request is ${state}.`;
}

/** How long one lasts, unless it was asked for otherwise. */
export const USUAL_APPROVAL_HOURS = 24;
export const LONGEST_APPROVAL_DAYS = 60;

const vmsSchema = z.array(z.object({ id: z.string(), name: z.string() }));

/** How far a plan or a maintenance run may go, however often it is planned again. */
export const boundsSchema = z.object({
  /** Those that may lose or gain VMs, or go out of service. Null is any host. */
  hosts: z.array(z.string()).nullable(),
  moves: z.int(),
  coldVms: vmsSchema,
  /** Those that stay, stopped for their host's turn. */
  stoppedVms: vmsSchema,
  liftsReserve: z.boolean(),
});
export type Bounds = z.output<typeof boundsSchema>;

/** Completes "The approval does not cover …". Null if `wanted` is within the bounds. */
export function excessOver(granted: Bounds, wanted: Bounds): string | null {
  const others = (list: 'coldVms' | 'stoppedVms') =>
    wanted[list]
      .filter(({ id }) => !granted[list].some((vm) => vm.id === id))
      .map(({ name }) => name);
  const allowed = granted.hosts && new Set(granted.hosts);
  const hosts = allowed ? (wanted.hosts?.filter((name) => !allowed.has(name)) ?? ['any host']) : [];
  const [cold, stopped] = [others('coldVms'), others('stoppedVms')];

  if (hosts.length > 0) return listNames(hosts, 4);
  if (wanted.moves > granted.moves)
    return `${count(wanted.moves, 'move')}, only ${count(granted.moves, 'move')}`;
  if (cold.length > 0) return `moving ${listNames(cold, 4)} cold`;
  if (stopped.length > 0) return `stopping ${listNames(stopped, 4)}`;
  return wanted.liftsReserve && !granted.liftsReserve ? 'keeping no room for a host failure' : null;
}

/** All that it takes to repeat a simple request. */
export const approvedStepSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.enum(['start', 'stop', 'delete', 'confirm', 'revert']), vmId: z.string() }),
  z.object({
    kind: z.literal('migrate'),
    vmId: z.string(),
    from: z.string().nullable(),
    to: z.string(),
    cold: z.boolean(),
  }),
  z.object({ kind: z.literal('resize'), vmId: z.string(), from: z.string(), flavor: z.string() }),
  z.object({
    kind: z.literal('status'),
    host: z.string(),
    status: z.enum(['enabled', 'maintenance', 'standby']),
  }),
  z.object({ kind: z.literal('end-approvals') }),
]);
export type ApprovedStep = z.output<typeof approvedStepSchema>;

/** What a second person is asked to agree to. */
export interface Ask {
  /** Equal for two that one approval may serve. */
  subject: string;
  title: string;
  /** The review, for what has no page of its own. */
  lines: string[];
  /** From the cluster's own address on. */
  path: string;
  bounds?: Bounds;
  step?: ApprovedStep;
  validFrom?: Date;
  /** Null has no end. */
  validUntil: Date | null;
}

export const commentSchema = z.strictObject({ comment: proseSchema.default('') });

const instantSchema = z.iso.datetime({ offset: true });

/** What is left out is as planned, from now on and for a day longer than it should take. */
export const runBoundsSchema = commentSchema.extend({
  moves: z.int().min(0).max(1_000_000).optional().describe('The most moves in all.'),
  until: instantSchema.optional().describe('No step is sent after this time.'),
});

export const planBoundsSchema = runBoundsSchema.extend({
  hosts: z
    .array(nameSchema)
    .nullable()
    .optional()
    .describe('The hosts that may lose or gain VMs. Null is any host.'),
  from: instantSchema.optional().describe('No step is sent before this time.'),
});

export interface ApprovalView extends Omit<Ask, 'subject' | 'bounds' | 'step' | 'validFrom'> {
  id: string;
  state: ApprovalState;
  bounds: Bounds | null;
  validFrom: Date | null;
  requestedBy: string;
  /** The requester's comment. */
  reason: string;
  createdAt: Date;
  decidedBy: string | null;
  comment: string;
  decidedAt: Date | null;
  endedBy: string | null;
  /** The reader has asked for it, and so cannot decide it. */
  isOwn: boolean;
  canCarryOut: boolean;
}

/** Nothing was done, and this request for approval waits. */
export class AwaitsApproval extends HeadroomError {
  constructor(
    message: string,
    readonly cluster: string,
    readonly approvalId: string,
  ) {
    super('needs-approval', message);
  }
}

export function isAwaitingApproval(error: unknown): error is AwaitsApproval {
  return isHeadroomError(error, 'needs-approval');
}
