import { groupBy, itemAt } from '@/lib/model/collections';
import { attempt } from '@/lib/model/errors';
import type { Flavor } from '@/lib/model/flavor';
import { NUMA_NODES } from '@/lib/model/guest-cells';
import type { Vm } from '@/lib/model/vm';
import type { Explanation, Refusal } from '@/lib/scheduler/explain';
import { hostStatus } from '@/lib/scheduler/filters/host-status';
import { findFilter } from '@/lib/scheduler/policy';
import { effectiveRatio, RATIO_AMOUNTS, type RatioName } from '@/lib/scheduler/ratios';
import { type Request, requestFor } from '@/lib/scheduler/request';
import { placeOnStandby, schedule } from '@/lib/scheduler/schedule';
import { findDisplacement } from '@/lib/scheduler/spot';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { allocatable } from '@/lib/scheduler/state/host-state';
import { doubtAbout, isInDoubt } from './doubt';

/** A way to make a refused VM fit. */
export type Remedy =
  | { kind: 'wake-host'; host: string }
  | { kind: 'make-room'; curableHosts: number }
  | { kind: 'displace-spot'; host: string; victims: Pick<Vm, 'id' | 'name' | 'state'>[] }
  | { kind: 'enable-host'; hosts: string[] }
  | { kind: 'switch-off-filter'; rule: string; hostCount: number }
  | { kind: 'raise-ratio'; host: string; ratio: RatioName; from: number; to: number }
  | { kind: 'raise-limit'; rule: string }
  | { kind: 'add-dedicated-set' }
  | { kind: 'import-layouts'; hosts: string[]; mayFitNow: boolean }
  | { kind: 'two-nodes'; host: string };

export function findRemedies(
  state: ClusterState,
  request: Request,
  explanation: Explanation,
): Remedy[] {
  if (explanation.placement) return [];
  const { clusterShortages, refusals } = explanation;
  const spot = displaceSpot(state, request);
  // Nothing done to a host helps while the cluster as a whole says no.
  if (clusterShortages.length > 0) {
    const rules = new Set(clusterShortages.map((shortage) => shortage.rule));
    return [...Array.from(rules, (rule): Remedy => ({ kind: 'raise-limit', rule })), ...spot];
  }
  return [
    ...wakeHost(state, request),
    ...importLayouts(state, request, refusals),
    ...makeRoom(refusals),
    ...spot,
    ...changeOneSetting(state, request, refusals),
    ...addDedicatedSet(state, request),
    ...splitOverTwoNodes(state, request),
  ];
}

function wakeHost(state: ClusterState, request: Request): Remedy[] {
  const placement = placeOnStandby(state, request);
  return placement ? [{ kind: 'wake-host', host: placement.host }] : [];
}

function importLayouts(state: ClusterState, request: Request, refusals: Refusal[]): Remedy[] {
  const now = state.hosts.filter(doubtAbout(state, request)).map(({ name }) => name);
  const afterMoves = refusals.filter(isInDoubt).flatMap((refusal) => refusal.hosts);
  const hosts = [...new Set([...now, ...afterMoves])];
  return hosts.length === 0 ? [] : [{ kind: 'import-layouts', hosts, mayFitNow: now.length > 0 }];
}

function makeRoom(refusals: Refusal[]): Remedy[] {
  const curableHosts = refusals.flatMap((refusal) => (refusal.curable ? refusal.hosts : [])).length;
  return curableHosts === 0 ? [] : [{ kind: 'make-room', curableHosts }];
}

function displaceSpot(state: ClusterState, request: Request): Remedy[] {
  const found =
    request.sourceHost === null && !request.vm.comesFrom ? findDisplacement(state, request) : null;
  if (!found) return [];
  const victims = found.victims.map((vm) => ({ id: vm.id, name: vm.name, state: vm.state }));
  return [{ kind: 'displace-spot', host: found.placement.host, victims }];
}

/** Looks at the hosts that one rule alone refuses. */
function changeOneSetting(state: ClusterState, request: Request, refusals: Refusal[]): Remedy[] {
  const ruleOf = (refusal: Refusal) => itemAt(refusal.shortages, 0).rule;
  const byOneRule = refusals.filter((refusal) =>
    refusal.shortages.every(({ rule }) => rule === ruleOf(refusal)),
  );
  return Array.from(groupBy(byOneRule, ruleOf)).flatMap(([rule, alike]): Remedy[] => {
    const hosts = alike.flatMap((refusal) => refusal.hosts);
    if (rule === hostStatus.id) {
      const closed = hosts.filter((host) => state.host(host).spec.status !== 'standby');
      return closed.length === 0 ? [] : [{ kind: 'enable-host', hosts: closed }];
    }
    if (findFilter(rule)?.optional)
      return [{ kind: 'switch-off-filter', rule, hostCount: hosts.length }];
    const nearest = itemAt(alike, 0);
    const isShortOfRoom = nearest.shortages.every(({ curable }) => curable);
    return isShortOfRoom ? raiseRatio(state, request, rule, itemAt(nearest.hosts, 0)) : [];
  });
}

function raiseRatio(
  state: ClusterState,
  { shape }: Request,
  rule: string,
  hostName: string,
): Remedy[] {
  const ratio = (['cpuRatio', 'ramRatio'] as const).find(
    (name) => RATIO_AMOUNTS[name].resource === rule,
  );
  // Overcommitting the memory of a pinned guest is no remedy that we would offer.
  if (!ratio || shape.cpuPolicy !== 'shared') return [];
  const { amount, reserve } = RATIO_AMOUNTS[ratio];
  const host = state.host(hostName);
  const needed = host.used[amount] + shape[amount];
  const [total, reserved] = [host.total[amount], host.spec[reserve]];
  if (total <= reserved) return [];
  let hundredths = Math.floor((100 * needed) / (total - reserved));
  // By the scheduler's own sum, whose rounding may fall one short.
  while (allocatable(total, reserved, hundredths / 100) < needed) hundredths++;
  const to = hundredths / 100;
  // An aggregate's ratio would take over as the limit, so one setting would not be enough.
  const raised = { spec: { ...host.spec, [ratio]: to }, profile: host.profile };
  if (effectiveRatio(raised, ratio, state.policy).value < to) return [];
  return [{ kind: 'raise-ratio', host: hostName, ratio, from: host.spec[ratio], to }];
}

function addDedicatedSet({ hosts }: ClusterState, { shape }: Request): Remedy[] {
  const noneHasSet =
    hosts.length > 0 && hosts.every((host) => host.total.dedicatedCpus === 0 && !host.pinsOnShared);
  return shape.dedicatedCpus > 0 && noneHasSet ? [{ kind: 'add-dedicated-set' }] : [];
}

export function twoNodeVariant(flavor: Flavor): Flavor {
  return {
    ...flavor,
    name: `${flavor.name}.2n`,
    extraSpecs: { ...flavor.extraSpecs, [NUMA_NODES]: '2' },
  };
}

function splitOverTwoNodes(state: ClusterState, { vm, shape, sourceHost }: Request): Remedy[] {
  if (shape.cells.length !== 1 || sourceHost !== null) return [];
  // Under its own name, so that rules which name the flavor still apply.
  const flavor = { ...twoNodeVariant(vm.flavor), name: vm.flavor.name };
  const split = attempt(() => schedule(state, requestFor(state, { ...vm, flavor })).placement);
  return split.error || !split.value ? [] : [{ kind: 'two-nodes', host: split.value.host }];
}
