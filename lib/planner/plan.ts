import { z } from 'zod';
import type { Exemptions, ReserveLoss } from '@/lib/capacity/failure/reserve';
import { labelSchema, nameSchema } from '@/lib/model/fields';
import { DEFAULT_HOLD_MINUTES, expectedVmSchema, holdMinutesSchema } from '@/lib/model/room-hold';
import type { Placement } from '@/lib/model/vm';
import type { ColdCause } from '@/lib/scheduler/cold';
import type { EvacuationBar } from '@/lib/scheduler/evacuation';
import type { Shortage } from '@/lib/scheduler/rule';
import type { Unchecked } from '@/lib/scheduler/unmodelled';

const maxMigrations = z.int().min(0).max(10_000);

export const goalSchema = z.discriminatedUnion('kind', [
  // The fewest moves so that these VMs, which are on no host, can start.
  z.strictObject({
    kind: z.literal('make-room'),
    vmIds: z.array(labelSchema).min(1, 'Choose at least one VM.'),
  }),
  // The fewest moves so that someone else's VM would find a host. Its room is then held.
  z.strictObject({
    kind: z.literal('hold-room'),
    expected: expectedVmSchema,
    minutes: holdMinutesSchema.default(DEFAULT_HOLD_MINUTES),
  }),
  // The fewest moves that empty these hosts. They take no VM meanwhile.
  z.strictObject({
    kind: z.literal('drain'),
    hosts: z.array(nameSchema).min(1, 'Name at least one host.'),
  }),
  // A new host for each VM of a host that is down, or for as many as possible, after the fewest moves.
  z.strictObject({
    kind: z.literal('evacuate'),
    host: nameSchema,
    rebuild: z
      .array(labelSchema)
      .default([])
      .describe('The ids of the VMs that may lose a local disk, and come back from their image.'),
  }),
  // The most slots for a flavor within a number of moves.
  z.strictObject({ kind: z.literal('defragment'), flavor: nameSchema, maxMigrations }),
  // The most empty hosts within a number of moves.
  z.strictObject({
    kind: z.literal('consolidate'),
    maxMigrations,
    // Room for this many VMs of a flavor must remain on the hosts that are not freed.
    reserve: z.strictObject({ flavor: nameSchema, count: z.int().min(1).max(10_000) }).optional(),
    failureReserve: z
      .boolean()
      .optional()
      .describe(
        'Unless this is false, the hosts that stay on keep room for the failure of any one of them, and a slot for each flavor that has one.',
      ),
  }),
  // Repairs broken affinity, then evens the hosts out, within a number of moves.
  z.strictObject({
    kind: z.literal('balance'),
    maxMigrations,
    // Without it, what the policy's weighers even out.
    measure: z.enum(['allocation', 'cpu-load', 'demand', 'vm-count']).optional(),
  }),
]);
export type Goal = z.output<typeof goalSchema>;
export type EvacuateGoal = Extract<Goal, { kind: 'evacuate' }>;
export type BalanceGoal = Extract<Goal, { kind: 'balance' }>;
export type BalanceMeasure = NonNullable<BalanceGoal['measure']>;

/** What each VM is expected to use, in percent of its vCPUs. A VM with no data has no entry. */
export type Demand = ReadonlyMap<string, number>;

export type StepReason =
  /** The VM is one that the goal asked to start. */
  | { kind: 'requested' }
  /** The VM's host is down. */
  | { kind: 'host-down' }
  /** The VM leaves so that another can take its room. */
  | { kind: 'makes-room'; forVmId: string }
  /** The VM leaves a host that is being drained or freed. */
  | { kind: 'empties-host'; host: string }
  /** The VM leaves so that its host has room for a VM of this flavor. */
  | { kind: 'opens-slot'; host: string; flavor: string }
  /** The VM breaks this filter where it is. */
  | { kind: 'repairs'; rule: string }
  /** The VM leaves a fuller host for an emptier one. */
  | { kind: 'evens-out' };

export interface Step {
  kind: 'migrate' | 'start' | 'evacuate' | 'repin';
  vmId: string;
  /** Null for a start. */
  from: Placement | null;
  to: Placement;
  reason: StepReason;
  /** The indexes of earlier steps that must have finished before this one begins. */
  waitsFor: number[];
  /** Set on a migration of a VM that is stopped, or must stop to move. */
  cold?: true;
  /** Set beside `cold` where the VM runs, and so is shut down and started again. */
  restarts?: true;
  /** It is sent together with the moves of the other members of its group. */
  withGroup?: true;
  /** What only the cloud can check of a migration. It does so before anything moves. */
  unchecked?: Unchecked[];
  /** The ids of the weighers whose preference the VM's new host meets less well, if any. */
  trades?: string[];
}

/** A step without its place in a plan. */
export type Action = Omit<Step, 'reason' | 'waitsFor'>;

/** A VM that stands in the way and cannot be moved. */
export interface Blocker {
  vmId: string;
  host: string;
  why:
    | 'do-not-move'
    | 'left-alone'
    | ColdCause
    | 'accelerator'
    | 'busy'
    | 'unconfirmed'
    | 'cloud-state'
    | 'host-off'
    | 'size-unknown'
    | 'keeps-together'
    | EvacuationBar
    | 'local-disk'
    | 'no-room-left'
    | 'no-destination';
  /** For `no-destination`. Absent if there is no other host to ask. */
  refusal?: Refusal;
}

/** The rule that refuses a VM on the last hosts that the rules before it have left. */
export interface Refusal {
  /** The first of those hosts, and what is short there. */
  host: string;
  shortage: Shortage;
  /** How many hosts the rule refuses, of all the other hosts that the plan may use. */
  refused: number;
  asked: number;
}

/** The goal's value once the first `moves` steps have run. */
export interface CurvePoint {
  moves: number;
  value: number;
}

/** The hosts that would stay in use cannot hold what is `allocated` and what is `wanted` besides. */
export interface RoomShortfall {
  kind: 'room';
  resource: 'dedicatedCpus' | 'sharedVcpus' | 'memoryMiB' | 'diskGiB';
  allocated: number;
  /** For the VMs to start, or the reserve. */
  wanted: number;
  capacity: number;
  /** The hosts that would be emptied, which `capacity` leaves out. */
  without: string[];
}

/** Why consolidating frees nothing, or why a goal is impossible. */
export type Shortfall =
  | RoomShortfall
  /** Each of these many hosts in use has a VM that cannot move. */
  | { kind: 'fixed-vms'; hosts: number }
  /** Of the hosts that the others could take over, even this one has more VMs than may move. */
  | { kind: 'moves'; host: string; vms: number; maxMigrations: number }
  /** The totals would let this host's VMs leave, but no plan seats them all. */
  | { kind: 'fit'; host: string; vms: number; maxMigrations: number }
  /** By the sums alone, the hosts that stay on could not absorb the failure of their largest. */
  | { kind: 'failure-room' }
  | ReserveLoss;

/** Plain data, stored as it is. Each step is valid when it runs. */
export interface Plan {
  /**
   * - `optimal`: the plan meets the bound.
   * - `feasible`: the plan works, and a better one may exist.
   * - `impossible`: it is proven that no plan exists.
   * - `none-found`: the search ended without a plan or a proof.
   *
   * With the last two, only a drain and an evacuation have steps: they move the VMs that can leave.
   */
  verdict: 'optimal' | 'feasible' | 'impossible' | 'none-found';
  steps: Step[];
  /** What the plan achieves in the goal's own measure. Migrations, slots, empty hosts or spread. */
  value: number;
  /** No plan does better than this. Null when no bound is known. */
  bound: number | null;
  blockers: Blocker[];
  /** Hosts that would have had room, but are disabled, in maintenance or powered off. */
  unavailableHosts: string[];
  /** Hosts that take no VM of some kind because too little is known. `bound` holds without them. */
  unknownHosts?: string[];
  /** For goals with a move limit: the value before any step. */
  valueBefore?: number;
  /**
   * For goals with a move limit: both ends of the plan, and each point where its value changes.
   * A point at which the reserve has no room is left out.
   */
  curve?: CurvePoint[];
  /**
   * For draining: the drained hosts that are free once every step has run. For consolidating: the
   * enabled hosts that can then be powered off, which the reserve does not need.
   */
  emptyHosts?: string[];
  /** For draining and evacuating: the VMs that stay on those hosts, whether or not they are blockers. */
  leftVmIds?: string[];
  /** For consolidating: what the failure reserve does not cover, as the cluster lacked it before. */
  exemptions?: Exemptions;
  shortfall?: Shortfall;
}

/** Whether the goal is for hosts to lose all their VMs, so that a plan may announce that some stay. */
export function clearsHosts({ kind }: Goal): boolean {
  return kind === 'drain' || kind === 'evacuate';
}

/** The VMs that a drain leaves on its hosts. A plan of release 0.1 has them all as blockers. */
export function vmsLeftBy({ leftVmIds, blockers }: Plan): string[] {
  return leftVmIds ?? blockers.map(({ vmId }) => vmId);
}

/** The best plan so far, in the terms of `Plan`. The value is null until there is one. */
export interface PlanProgress {
  value: number | null;
  bound: number | null;
}

export interface PlanOptions {
  /** For balancing by `demand`. */
  demand?: Demand;
  timeLimitMs: number;
  seed: number;
  /** The planner's only clock, in milliseconds. */
  now(): number;
  /** Ends the search after this many units of work. With the seed, it reproduces a run. */
  workLimit?: number;
  /** Only hosts in this aggregate and with this trait give up or take VMs. */
  scope?: { aggregate?: string; trait?: string };
  /** The ids of VMs that this plan must not move. */
  leaveAlone?: string[];
  /** The names of hosts that take no VM in this plan. Their VMs may still leave. */
  avoidHosts?: string[];
  /** Moves that the cloud has refused. Such a VM is not sent to that host again, and moves last. */
  refused?: { vmId: string; host: string }[];
  /** The steps of an earlier plan. What is still valid of them stands, unless a plan is better. */
  resumeFrom?: Step[];
  /** Consent to move VMs cold: those that are stopped, or have no way to move live. */
  allowCold?: boolean;
  /**
   * The cloud picks the NUMA node, in the cluster's cell order, and we pick only the host. Without
   * it, the cluster's platform decides.
   */
  cloudChoosesCells?: boolean;
  onProgress?(progress: PlanProgress): void;
  /** Asked often. Once it is true, the best plan so far is returned. */
  isCancelled?(): boolean;
}
