import type { Policy } from '@/lib/model/cluster';
import { sum } from '@/lib/model/collections';
import type { Placement } from '@/lib/model/vm';
import type { AlikeKey } from './alike';
import type { Request } from './request';
import type { CellState } from './state/cell-state';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';

/** One reason that a host is refused. It is data: `Filter.describe` adds the words. */
export interface Shortage {
  /** The id of the filter. */
  rule: string;
  /** What is short, in the filter's own terms: `memory`, a trait, an extra spec's key. */
  resource: string;
  needed: number | string;
  available: number | string;
  /** Whether moving other VMs could end the shortage. */
  curable: boolean;
  /** The host cell, for a shortage on one NUMA node. */
  cell?: number;
}

export type Refuse = (shortage: Omit<Shortage, 'rule'>) => void;

/**
 * How many more VMs like the requested one the rule lets onto a host: 0 refuses the host, and
 * Infinity sets no limit. A check that returns 0 reports every shortage to `refuse`.
 * Write `refuse?.({…})`, so that nothing is built when only the verdict is wanted.
 */
export type HostCheck = (host: HostState, refuse?: Refuse) => number;

/** A number that a policy may set. */
export interface Property {
  key: string;
  label: string;
  default: number;
  min: number;
  max: number;
  /** It counts things. */
  isWhole?: boolean;
}

interface Rule {
  id: string;
  label: string;
  /** One sentence for the policy editor. */
  summary: string;
  properties?: readonly Property[];
}

/** One quantity that VMs use up on a host. */
export interface Amount {
  resource: string;
  needed: number;
  capacity(host: HostState): number;
  used(host: HostState): number;
  /** The most that a single VM may take, where that is less than the capacity. */
  maxUnit?(host: HostState): number;
}

/** One quantity that a guest cell uses up on its host cell. */
export interface CellAmount {
  resource: string;
  needed: number;
  /** False where the guest takes the amount without being refused for the lack of it. */
  checked: boolean;
  free(cell: CellState, host: HostState): number;
}

/** What a guest cell asks of a host cell. Meeting it is necessary, and not always enough. */
export interface CellClaim {
  amounts: CellAmount[];
  /**
   * Whether the cell could take the guest if it held nothing else. Only the flavor, the cell and
   * the host's allocation ratios may matter.
   */
  suits(cell: CellState, host: HostState): boolean;
}

export interface Filter extends Rule {
  /**
   * What the verdict depends on, which is what a solver may assume.
   * - `eligibility`: the host, and the one part of the VM's `AlikeKey` that `reads` names.
   * - `additive`: sums over the VMs of a cell, a host or the cluster, against a capacity that
   *   does not depend on the host's name. On a cell or host, a VM's requirements alone set its amounts.
   * - `group`: where the other members of the VM's group are.
   * - `opaque`: anything. It is asked again after every change.
   */
  kind: 'eligibility' | 'additive' | 'group' | 'opaque';
  /** Without it, the requirements: the request's `shape` and the VM's flavor. */
  reads?: keyof AlikeKey;
  /** Whether a policy switches it on and off. The others always apply. */
  optional?: boolean;
  /** The verdict is the same for every host, and the count is for the cluster as a whole. */
  clusterWide?: boolean;
  /** A limit that passes by itself, such as IO operations. Slot counts ignore it. */
  passing?: boolean;
  /** Judges a VM that arrives, but not one that is already there. */
  onArrivalOnly?: boolean;
  /** It has nothing against a cold migration. */
  onlyLive?: boolean;

  /** Null when the rule has nothing to say about this request. */
  prepare(request: Request, state: ClusterState): HostCheck | null;
  describe(shortage: Shortage): string;

  /** For a filter that is additive per host: the quantities behind its check. */
  amounts?(request: Request, state: ClusterState): Amount[];
  /** For a filter that is additive per cell: what each guest cell claims. */
  cellClaims?(request: Request, state: ClusterState): CellClaim[];
  /** False where the check's count proves only that one more fits. */
  countsExactly?(request: Request): boolean;
  /** Judges a VM at a given placement, where that differs from asking whether it fits anywhere. */
  prepareForPlaced?(request: Request, state: ClusterState, placement: Placement): HostCheck | null;
}

export interface Weigher extends Rule {
  /**
   * `from-zero` raises negative values to 0 and divides by the largest, as Nova's resource
   * weighers do. `min-max` stretches the values over 0..1.
   */
  scaling: 'from-zero' | 'min-max';
  /** It follows a wish of the VM's owner, so a plan that goes against it must say so. */
  isPreference?: boolean;
  /** A value for each host: with a positive factor the highest wins. NaN if unknown. Null when all are equal. */
  prepare(request: Request, state: ClusterState): ((host: HostState) => number) | null;
}

export function propertyValue(policy: Policy, property: Property): number {
  return policy.properties[property.key] ?? property.default;
}

/** How many times `needed` goes into `available`. */
export function timesInto(needed: number, available: number): number {
  if (available < needed) return 0;
  return needed === 0 ? Infinity : Math.floor(available / needed);
}

/** How far a host is from fitting: each shortage adds the missing part of what is needed, 0..1. */
export function shortfall(shortages: Omit<Shortage, 'rule'>[]): number {
  return sum(shortages, ({ needed, available }) => {
    if (typeof needed !== 'number' || typeof available !== 'number' || available >= needed)
      return 1;
    return (needed - available) / needed;
  });
}
