import { groupBy, itemAt } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import type { Objective } from './objectives/objective';
import type { Blocker, Plan, Refusal } from './plan';
import { giveBack, hasRoom } from './problem/dimensions';
import { refusedOnlyByStatus } from './problem/eligibility';
import type { Kind } from './problem/kind';
import { admits, type CompiledHost, type Problem, type Resident } from './problem/problem';
import type { Draft } from './search/draft';
import type { DraftHost } from './search/draft-host';
import { cheapestEviction } from './search/evictions';
import type { Solution } from './search/incumbent';

type Obstacles = Pick<Plan, 'blockers' | 'unavailableHosts'>;

/** A VM in the way. One that may move has no `why` yet. */
interface Suspect {
  host: CompiledHost;
  vm: Vm;
  kind?: Kind;
  why?: Blocker['why'];
}

/** Names the blockers of only the nearest misses: a full cluster has them on every host. */
const MOST_HOSTS_NAMED = 5;
/** Each VM that is asked about is put to every host. */
const MOST_HOSTS_ASKED = 1_000_000;

/** The VMs that stay on a drained host. The draft must hold a solution that leaves any which could move. */
export function vmsLeftOn({ initial, movable }: DraftHost, best: Solution | null): Resident[] {
  return best?.stranded === 0 ? initial.fixed : [...initial.fixed, ...movable];
}

/** What keeps a plan from doing more. The draft must hold it, if it leaves VMs stranded or in breach. */
export function findObstacles(
  draft: Draft,
  objective: Objective,
  best: Solution | null,
  verdict: Plan['verdict'],
): Obstacles {
  const { problem } = draft;
  const { state, task, hosts, filters } = problem;
  // A VM in flight is on two hosts, and is named on the first.
  const suspects = [...groupBy(suspectsOf(draft, objective, best), ({ vm }) => vm.id).values()];
  const othersThan = (source: CompiledHost) =>
    hosts
      .filter((host) => host !== source && !host.isDrained && !task.avoided.has(host.state))
      .map((host) => host.state);
  let asksLeft = MOST_HOSTS_ASKED / hosts.length;
  const blockers = suspects.flatMap((same): Blocker[] => {
    const { host, vm, kind, why } = itemAt(same, 0);
    const named = { vmId: vm.id, host: host.state.name };
    if (why && why !== 'no-destination') return [{ ...named, why }];
    // Without a proof, a VM that has no host now may get one by moves that were not found in time.
    const isProven = why || verdict === 'impossible' || (kind && fitsNowhere(problem, host, kind));
    const refusal = isProven && asksLeft-- > 0 ? refusalOf(state, vm, othersThan(host)) : null;
    if (refusal) return [{ ...named, why: 'no-destination', refusal }];
    return why || (isProven && hosts.length === 1) ? [{ ...named, why: 'no-destination' }] : [];
  });

  const wantingRoom: Vm[] = [
    ...(best?.moveCount === 0 ? [] : task.pending),
    ...blockers.filter(({ why }) => why === 'no-destination').map(({ vmId }) => state.vm(vmId)),
  ];
  const closed = hosts.filter(
    (host) =>
      host.state.spec.status !== 'enabled' && !host.isDrained && !task.avoided.has(host.state),
  );
  const tests = (closed.length > 0 ? wantingRoom : []).map((vm) =>
    refusedOnlyByStatus(state, requestFor(state, vm), filters),
  );
  return {
    blockers,
    unavailableHosts: closed
      .filter((host) => tests.some((test) => test(host.state)))
      .map((host) => host.state.name),
  };
}

function suspectsOf(draft: Draft, objective: Objective, best: Solution | null): Suspect[] {
  const { task, hosts, pending, slotKind } = draft.problem;
  const stuck = draft.hosts
    .filter(({ initial }) => initial.isDrained)
    .flatMap((host) => vmsLeftOn(host, best).map((each) => suspectOf(host.initial, each)));
  const awaited = hosts
    .filter((host) => host.leaving.length > 0)
    .filter((host) => stuck.some(({ kind, why }) => !why && kind && admits(host, kind)))
    .flatMap((host) => host.leaving.map((vm): Suspect => ({ host, vm, why: 'busy' })));
  const inBreach = (best?.breaches === 0 ? [] : (objective.inBreach?.() ?? [])).flatMap(
    ({ host, vm }) => {
      const { initial, movable } = host;
      const resident = [...initial.fixed, ...movable].find((each) => each.vm.id === vm.id);
      return resident ? suspectOf(initial, resident) : [];
    },
  );
  const wanted = new Set(best ? [] : pending.map(({ kind }) => kind));
  return [
    ...stuck,
    ...awaited,
    ...inBreach,
    ...[...wanted].flatMap((kind) => inTheWayOf(hosts, kind, 'any')),
    ...(slotKind ? inTheWayOf(hosts, slotKind, 'fixed') : []),
    ...(task.objective?.kind === 'empty-hosts' ? inTheWayOfEmptying(hosts) : []),
  ];
}

function suspectOf(host: CompiledHost, resident: Resident & Pick<Suspect, 'why'>): Suspect {
  return { host, vm: resident.vm, kind: resident.seat.kind, why: resident.why };
}

/** Whether no other host would have room even if all its VMs that can move had left. */
function fitsNowhere({ hosts, isComplete }: Problem, source: CompiledHost, kind: Kind): boolean {
  const couldTake = (host: CompiledHost) => {
    const room = host.free.slice();
    for (const { seat } of host.movable) giveBack(room, seat.takes);
    return kind.seatsOn(host.state).some(({ needs }) => hasRoom(room, needs));
  };
  return (
    isComplete && !hosts.some((host) => host !== source && admits(host, kind) && couldTake(host))
  );
}

/** Puts a VM to these hosts, rule by rule. Null if one of them takes it, or there is none. */
export function refusalOf(state: ClusterState, vm: Vm, asked: HostState[]): Refusal | null {
  let left = asked;
  for (const check of prepareChecks(state, requestFor(state, state.vm(vm.id)))) {
    const passing = left.filter((host) => check.room(host) > 0);
    const [first] = left;
    if (first && passing.length === 0) {
      const shortage = itemAt(shortagesOn([check], first), 0);
      return { host: first.name, shortage, refused: left.length, asked: asked.length };
    }
    left = passing;
  }
  return null;
}

/** The VMs that would have to leave for one more VM of a kind: the fixed ones, if there are any. */
function inTheWayOf(hosts: CompiledHost[], kind: Kind, named: 'any' | 'fixed'): Suspect[] {
  const misses = hosts.flatMap((host) => {
    if (!admits(host, kind) || (named === 'fixed' && host.fixed.length === 0)) return [];
    const fixed = new Set<Resident>(host.fixed);
    const costOf = (resident: Resident) => (fixed.has(resident) ? host.movable.length + 1 : 1);
    const residents = [...fixed, ...host.movable];
    const [cheapest] = kind
      .seatsOn(host.state)
      .flatMap(({ needs }) => cheapestEviction(host.free, needs, residents, costOf) ?? [])
      .sort((a, b) => a.cost - b.cost);
    if (!cheapest) return [];
    const inTheWay = cheapest.residents;
    const fixedInTheWay = inTheWay.filter((resident) => fixed.has(resident));
    const shown = fixedInTheWay.length > 0 || named === 'fixed' ? fixedInTheWay : inTheWay;
    const leaving = named === 'any' ? host.leaving : [];
    const suspects = [
      ...leaving.map((vm): Suspect => ({ host, vm, why: 'busy' })),
      ...shown.map((each) => suspectOf(host, each)),
    ];
    return [{ size: inTheWay.length, suspects }];
  });
  return nearest(misses);
}

function inTheWayOfEmptying(hosts: CompiledHost[]): Suspect[] {
  return nearest(
    hosts
      .filter(({ state }) => state.spec.status === 'enabled')
      .map((host) => ({
        size: host.fixed.length + host.movable.length,
        suspects: host.fixed.map((resident) => suspectOf(host, resident)),
      })),
  );
}

function nearest(misses: { size: number; suspects: Suspect[] }[]): Suspect[] {
  return misses
    .filter(({ suspects }) => suspects.length > 0)
    .sort((a, b) => a.size - b.size)
    .slice(0, MOST_HOSTS_NAMED)
    .flatMap(({ suspects }) => suspects);
}
