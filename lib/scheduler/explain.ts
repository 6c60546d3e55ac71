import { groupBy, itemAt } from '@/lib/model/collections';
import type { Placement } from '@/lib/model/vm';
import { byScope, type Check, prepareChecks, shortagesOn } from './checks';
import { cloudFiltersFor } from './policy';
import type { Request } from './request';
import { type Filter, type Shortage, shortfall } from './rule';
import { settleOn } from './schedule';
import type { ClusterState } from './state/cluster-state';
import type { HostState } from './state/host-state';
import { rankOrder, weigh } from './weigh';

/** Hosts that are refused for exactly the same reasons. */
export interface Refusal {
  hosts: string[];
  shortages: Shortage[];
  /** Moving VMs off these hosts could make the request fit. */
  curable: boolean;
  /** Only our policy refuses: the cloud would place the VM here. */
  cloudAdmits: boolean;
}

interface Score {
  host: string;
  total: number;
  /** In the order of `Explanation.weighers`. */
  points: number[];
}

/** A scheduling decision with all of its reasons. Plain data, so that it can be stored. */
export interface Explanation {
  /** Null when the VM does not fit. */
  placement: Placement | null;
  /** Whether the cloud would find a host, whatever our policy says. */
  cloudAdmits: boolean;
  hostCount: number;
  /** Shortages that stop the VM on every host alike, such as quota. */
  clusterShortages: Shortage[];
  /** The hosts left after each filter that had something to say. */
  funnel: { rule: string; remaining: number }[];
  /** Nearest miss first. */
  refusals: Refusal[];
  weighers: string[];
  /** The hosts that no host filter refused, best first. */
  scores: Score[];
}

export function explain(
  state: ClusterState,
  request: Request,
  filters?: readonly Filter[],
): Explanation {
  const { clusterChecks, hostChecks } = byScope(prepareChecks(state, request, filters));
  const [anyHost] = state.hosts;
  const clusterShortages = anyHost ? shortagesOn(clusterChecks, anyHost) : [];

  const verdicts = state.hosts.map((host) => ({ host, shortages: shortagesOn(hostChecks, host) }));
  const refused = verdicts.filter(({ shortages }) => shortages.length > 0);
  const passed = verdicts.filter(({ shortages }) => shortages.length === 0).map(({ host }) => host);

  const weights = weigh(state, request, passed);
  const scores = rankOrder(weights).map((index) => ({
    host: itemAt(passed, index).name,
    total: itemAt(weights.totals, index),
    points: weights.parts.map(({ points }) => itemAt(points, index)),
  }));
  const winner = clusterShortages.length === 0 ? scores[0] : undefined;

  const cloudFilters = cloudFiltersFor(state, request.vm);
  const admits = (shortages: Shortage[]) =>
    !shortages.some(({ rule }) => cloudFilters.includes(rule));
  const canVmsMove = state.hosts.filter(({ spec }) => spec.status === 'enabled').length > 1;
  const refusals = groupRefusals(refused, admits, canVmsMove);

  return {
    placement: winner ? settleOn(state, request, state.host(winner.host)) : null,
    cloudAdmits:
      admits(clusterShortages) && (passed.length > 0 || refusals.some((each) => each.cloudAdmits)),
    hostCount: state.hosts.length,
    clusterShortages,
    funnel: funnelOf(hostChecks, refused, state.hosts.length),
    refusals,
    weighers: weights.parts.map((part) => part.weigher),
    scores,
  };
}

interface Verdict {
  host: HostState;
  shortages: Shortage[];
}

function funnelOf(checks: Check[], refused: Verdict[], hostCount: number): Explanation['funnel'] {
  const byFirstRule = groupBy(refused, ({ shortages }) => itemAt(shortages, 0).rule);
  let remaining = hostCount;
  return checks.map(({ filter }) => {
    remaining -= byFirstRule.get(filter.id)?.length ?? 0;
    return { rule: filter.id, remaining };
  });
}

function groupRefusals(
  refused: Verdict[],
  admits: (shortages: Shortage[]) => boolean,
  canVmsMove: boolean,
): Refusal[] {
  const alike = groupBy(refused, ({ shortages }) => JSON.stringify(shortages));
  const refusals = Array.from(alike.values(), (verdicts): Refusal => {
    const { shortages } = itemAt(verdicts, 0);
    return {
      hosts: verdicts.map(({ host }) => host.name),
      shortages,
      curable: canVmsMove && shortages.every((shortage) => shortage.curable),
      cloudAdmits: admits(shortages),
    };
  });
  return refusals.sort(
    (a, b) =>
      Number(b.curable) - Number(a.curable) || shortfall(a.shortages) - shortfall(b.shortages),
  );
}
