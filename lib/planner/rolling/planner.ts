import { groupBy, itemAt, sum } from '@/lib/model/collections';
import { isOut } from '@/lib/model/host';
import { seededRandom } from '@/lib/model/random';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { Budget } from '../budget';
import { blockersOn } from './blockers';
import { firstOrders, type Order, shifted } from './orders';
import { Pass } from './pass';
import type { LeftOut, RollingGoal, RollingOptions, RollingPlan, Wave } from './plan';
import { findUncovered } from './reserve';
import { type Terms, termsOf, vmsToLeave } from './terms';

/** How many orders in a row may bring nothing. */
const MOST_FRUITLESS = 100;

/** Tries whole runs with the hosts in several orders, and keeps the best. The state is left as it was. */
export function planRolling(
  state: ClusterState,
  goal: RollingGoal,
  options: RollingOptions,
): RollingPlan {
  const budget = Budget.of(options);
  const chosen = (options.wave ?? goal.hosts).map((name) => state.host(name));
  const hosts = chosen.filter(({ spec }) => !isOut(spec.status));
  const out = chosen.filter((host) => !hosts.includes(host));
  const uncoveredVmIds = goal.failureReserve
    ? (options.uncoveredVmIds ?? findUncovered(state))
    : [];

  return state.trial(() => {
    const terms = termsOf(state, goal, options, uncoveredVmIds);
    const best = bestPass(terms, hosts, budget);
    const obstacles = state.trial(() => obstaclesOf(terms, best));
    const leftOut = [
      ...out.map(({ name }): LeftOut => ({ host: name, why: 'out' })),
      ...obstacles.leftOut,
    ];
    const { waves } = best;
    const served = hosts.filter((host) => !best.left.includes(host));
    const reached = meetsBounds(terms, waves, served) ? 'optimal' : 'feasible';
    return {
      verdict: leftOut.length > 0 ? 'none-found' : reached,
      waves,
      value: waves.length,
      bound: fewestWaves(goal, served),
      leftOut,
      blockers: obstacles.blockers,
      uncoveredVmIds,
    };
  });
}

/** A local search over the order of the hosts. Only the first pass goes on once time is up. */
function bestPass(terms: Terms, hosts: HostState[], budget: Budget): Pass {
  const { state, goal, options } = terms;
  const random = seededRandom(options.seed);
  const orders = firstOrders(hosts, goal.maxHostsOut);

  function run(order: Order, mayStop: boolean): Pass {
    const pass = new Pass(terms, order, budget);
    state.trial(() => {
      while (pass.addWave()) if (options.wave || (mayStop && budget.isOver())) return;
    });
    return pass;
  }

  function neighbourOf({ waves, left, suspects }: Pass): Order {
    const served = waves.flatMap((wave) => wave.hosts).map((name) => state.host(name));
    return shifted(
      [...served, ...left],
      [...suspects].filter((host) => hosts.includes(host)),
      random,
    );
  }

  let best = run(orders.shift() ?? { hosts, defers: false }, false);
  const patience = Math.min(MOST_FRUITLESS, orders.length + hosts.length ** 2);
  for (let fruitless = 0; fruitless < patience && !budget.isOver(); fruitless++) {
    if (meetsBounds(terms, best.waves, hosts)) break;
    const pass = run(orders.shift() ?? neighbourOf(best), true);
    const order = compare(pass, best);
    if (order < 0) fruitless = 0;
    if (order <= 0) best = pass;
  }
  return best;
}

export function countSteps(waves: Wave[]): number {
  return sum(waves, ({ steps }) => steps.length);
}

function compare(a: Pass, b: Pass): number {
  return (
    a.left.length - b.left.length ||
    a.waves.length - b.waves.length ||
    countSteps(a.waves) - countSteps(b.waves)
  );
}

function meetsBounds({ goal, stopped }: Terms, waves: Wave[], hosts: HostState[]): boolean {
  const fewestMoves = sum(hosts, (host) => vmsToLeave(host, stopped).length);
  const served = sum(waves, (wave) => wave.hosts.length);
  return (
    served === hosts.length &&
    waves.length === fewestWaves(goal, hosts) &&
    countSteps(waves) === fewestMoves
  );
}

function fewestWaves({ maxHostsOut, maxHostsOutPerZone }: RollingGoal, hosts: HostState[]): number {
  const zones = [...groupBy(hosts, ({ profile }) => profile.zone).values()];
  const byZone = zones.map(({ length }) => length / (maxHostsOutPerZone ?? Infinity));
  return Math.ceil(Math.max(hosts.length / maxHostsOut, ...byZone));
}

/** Told from the cluster as the last wave leaves it, where those hosts were last tried. */
function obstaclesOf(terms: Terms, pass: Pass): Pick<RollingPlan, 'leftOut' | 'blockers'> {
  const { state } = terms;
  const { left, waves, misses } = pass;
  for (const { vmId, to } of left.length > 0 ? waves.flatMap(({ steps }) => steps) : [])
    state.put({ ...state.vm(vmId), placement: to });
  const blockers = left.map((host) =>
    misses.get(host) === 'reserve' ? [] : blockersOn(terms, host),
  );
  const leftOut = left.map((host, index): LeftOut => {
    if (itemAt(blockers, index).length > 0) return { host: host.name, why: 'blocked' };
    return { host: host.name, why: misses.get(host) === 'reserve' ? 'reserve' : 'room' };
  });
  return { leftOut, blockers: blockers.flat() };
}
