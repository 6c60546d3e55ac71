import type { Placement } from '@/lib/model/vm';

/** The fewest moves so that these VMs, which are on no host, can start. */
export interface MakeRoomGoal {
  kind: 'make-room';
  vmIds: string[];
}

/** The fewest moves that empty these hosts. They take no VM meanwhile. */
export interface DrainGoal {
  kind: 'drain';
  hosts: string[];
}

/** The most slots for a flavor within a number of moves. */
export interface DefragmentGoal {
  kind: 'defragment';
  flavor: string;
  maxMigrations: number;
}

/** The most empty hosts within a number of moves. */
export interface ConsolidateGoal {
  kind: 'consolidate';
  maxMigrations: number;
  /** Room for this many VMs of a flavor must remain on the hosts that are not freed. */
  reserve?: { flavor: string; count: number };
}

export type BalanceMeasure = 'allocation' | 'cpu-load' | 'vm-count';

/** Repairs broken affinity, then evens the hosts out, within a number of moves. */
export interface BalanceGoal {
  kind: 'balance';
  maxMigrations: number;
  /** Without it, what the policy's weighers even out. */
  measure?: BalanceMeasure;
}

export type Goal = MakeRoomGoal | DrainGoal | DefragmentGoal | ConsolidateGoal | BalanceGoal;

export type StepReason =
  /** The VM is one that the goal asked to start. */
  | { kind: 'requested' }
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
  kind: 'migrate' | 'start';
  vmId: string;
  /** Null for a start. */
  from: Placement | null;
  to: Placement;
  reason: StepReason;
  /** The indexes of earlier steps that must have finished before this one begins. */
  waitsFor: number[];
  /** Set on a migration of a VM that is stopped, or must stop to move. */
  cold?: true;
  /** The ids of the weighers whose preference the VM's new host meets less well, if any. */
  trades?: string[];
}

/** A VM that stands in the way and cannot be moved. */
export interface Blocker {
  vmId: string;
  host: string;
  why: 'do-not-move' | 'stopped' | 'passthrough' | 'busy' | 'no-destination';
}

/** Plain data, stored as it is. Each step is valid when it runs. */
export interface Plan {
  /**
   * - `optimal`: the plan meets the bound.
   * - `feasible`: the plan works, and a better one may exist.
   * - `impossible`: it is proven that no plan exists.
   * - `none-found`: the search ended without a plan or a proof.
   *
   * With the last two, only a drain has steps: they move the VMs that can leave.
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
  /** For goals with a move limit: the value before any step. */
  valueBefore?: number;
  /** For draining and consolidating: the hosts that are free once every step has run. */
  emptyHosts?: string[];
}

/** The best plan so far, in the terms of `Plan`. The value is null until there is one. */
export interface PlanProgress {
  value: number | null;
  bound: number | null;
}

export interface PlanOptions {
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
  /** Consent to move stopped VMs and VMs with passthrough devices. */
  allowCold?: boolean;
  /** The cloud picks the NUMA node, in the cluster's cell order, and we pick only the host. */
  cloudChoosesCells?: boolean;
  onProgress?(progress: PlanProgress): void;
  /** Asked often. Once it is true, the best plan so far is returned. */
  isCancelled?(): boolean;
}
