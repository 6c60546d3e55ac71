import type { Placement } from '@/lib/model/vm';

/** The fewest moves so that these VMs, which are on no host, can start. */
export interface MakeRoomGoal {
  kind: 'make-room';
  vmIds: string[];
}

export type Goal = MakeRoomGoal;

export type StepReason =
  /** The VM is one that the goal asked to start. */
  | { kind: 'requested' }
  /** The VM leaves so that another can take its room. */
  | { kind: 'makes-room'; forVmId: string };

export interface Step {
  kind: 'migrate' | 'start';
  vmId: string;
  /** Null for a start. */
  from: Placement | null;
  to: Placement;
  reason: StepReason;
  /** The indexes of earlier steps that must have finished before this one begins. */
  waitsFor: number[];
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
   */
  verdict: 'optimal' | 'feasible' | 'impossible' | 'none-found';
  steps: Step[];
  /** What the plan achieves in the goal's own measure. For making room: its migrations. */
  value: number;
  /** No plan does better than this. Null when no bound is known. */
  bound: number | null;
  blockers: Blocker[];
  /** Hosts that would have had room, but are disabled, in maintenance or powered off. */
  unavailableHosts: string[];
}

export interface PlanOptions {
  timeLimitMs: number;
  seed: number;
  /** The planner's only clock, in milliseconds. */
  now(): number;
}
