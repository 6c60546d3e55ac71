import { itemAt } from '@/lib/model/collections';
import { readDecimal } from '@/lib/model/numbers';
import type { Request } from './request';
import type { Weigher } from './rule';
import { perProfile } from './state/aggregate-profile';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';
import { WEIGHERS } from './weighers';

/** Every array follows the order of the hosts that were weighed. The highest total wins. */
export interface Weights {
  totals: number[];
  parts: { weigher: string; points: number[] }[];
}

export function weigh(state: ClusterState, request: Request, hosts: HostState[]): Weights {
  const totals = hosts.map(() => 0);
  const parts: Weights['parts'] = [];
  // As in Nova, a lone host is not weighed.
  if (hosts.length <= 1) return { totals, parts };

  for (const weigher of WEIGHERS) {
    const factor = state.policy.weighers[weigher.id];
    const valueOn = factor === undefined ? null : weigher.prepare(request, state);
    if (factor === undefined || !valueOn) continue;

    const values = hosts.map(valueOn);
    const factors = hosts.map(factorLookup(weigher, factor));
    const points =
      state.policy.selector === 'ranked'
        ? rankedPoints(values, factors)
        : scaledPoints(values, factors, weigher.scaling);
    for (let index = 0; index < hosts.length; index++) {
      totals[index] = (totals[index] ?? 0) + (points[index] ?? 0);
    }
    parts.push({ weigher: weigher.id, points });
  }
  return { totals, parts };
}

/** The indexes of the hosts, best first. Ties keep the order of the hosts. */
export function rankOrder({ totals }: Weights): number[] {
  return [...totals.keys()].sort((a, b) => itemAt(totals, b) - itemAt(totals, a));
}

/** An aggregate's `<weigher>_weight_multiplier` replaces the policy's factor on its hosts. */
function factorLookup(weigher: Weigher, factor: number): (host: HostState) => number {
  const key = `${weigher.id.replaceAll('-', '_')}_weight_multiplier`;
  return perProfile((profile) => profile.smallest(key, readDecimal)?.value ?? factor);
}

function scaledPoints(values: number[], factors: number[], scaling: Weigher['scaling']): number[] {
  let lowest = Infinity;
  let highest = -Infinity;
  for (const value of values) {
    if (value < lowest) lowest = value;
    if (value > highest) highest = value;
  }
  const floor = scaling === 'from-zero' ? 0 : lowest;
  const span = highest - floor;
  if (span <= 0) return values.map(() => 0);
  return values.map((value, index) => (factors[index] ?? 0) * (Math.max(0, value - floor) / span));
}

/**
 * oVirt's RankSelector: factor × (hosts − 1 − rank), where equal values share the better rank.
 * A negative factor ranks the lowest value first.
 */
function rankedPoints(values: number[], factors: number[]): number[] {
  const lower = new Map<number, number>();
  const higher = new Map<number, number>();
  for (const [position, value] of values.toSorted((a, b) => a - b).entries()) {
    if (!lower.has(value)) lower.set(value, position);
    higher.set(value, values.length - 1 - position);
  }
  return values.map((value, index) => {
    const factor = itemAt(factors, index);
    const rank = (factor < 0 ? lower : higher).get(value) ?? 0;
    return Math.abs(factor) * (values.length - 1 - rank);
  });
}
