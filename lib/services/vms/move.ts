import { fitReport } from '@/lib/capacity/fit-report';
import { conflict, HeadroomError } from '@/lib/model/errors';
import type { Actor } from '@/lib/model/user';
import type { Vm } from '@/lib/model/vm';
import type { Step } from '@/lib/planner/plan';
import { whyNoEvacuation } from '@/lib/planner/run/rehearse';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { COLD_CAUSES, whyCold } from '@/lib/scheduler/cold';
import { asEvacuated } from '@/lib/scheduler/evacuation';
import { describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { beginOperation, type NewOperation, requireAvailable } from '../operations/begin';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { recordDecision } from './decisions';

export interface Move {
  /** Where the user saw the VM: null for one that was on no host. */
  from: string | null;
  to: string;
  /** The host cells, where a plan has chosen them. */
  cells?: number[];
}

export function migrateVm(
  actor: Actor,
  cluster: string,
  vmId: string,
  move: Move,
  { allowCold = false, cold = false } = {},
): Promise<string> {
  return changeCluster(actor, 'operate', { name: cluster }, async (change) => {
    const { state } = change;
    const stored = state.vm(vmId);
    const vm: Vm = cold
      ? { ...stored, movesCold: true }
      : asItCanMove(state, stored, state.host(move.to));
    await requireAvailable(change, 'migrate', vm);
    const warning = coldWarning(state, vm);
    if (warning && !allowCold) throw new HeadroomError('unconfirmed', warning);
    return beginMove(change, 'migrate', vm, move);
  });
}

/** A VM moves cold to a host that takes it only so. */
function asItCanMove(state: ClusterState, vm: Vm, host: HostState): Vm {
  const cold: Vm = { ...vm, movesCold: true };
  const fits = (each: Vm) => placeOn(state, requestFor(state, each), host) !== null;
  return !fits(vm) && fits(cold) ? cold : vm;
}

/** What a person must agree to before a VM moves cold. Null for one that moves live. */
export function coldWarning(state: ClusterState, vm: Vm): string | null {
  const cause = whyCold(state, vm);
  if (cause === null) return null;
  if (cause === 'not-live')
    return `${vm.name} moves cold: it is shut down, moved and started again.`;
  return cause === 'stopped'
    ? `${vm.name} is stopped, so it moves cold: it cannot be started until the move has ended.`
    : `${vm.name} ${COLD_CAUSES[cause]}, so it moves cold: it is shut down, moved and started again.`;
}

/** Checks a chosen destination against the cluster as it is now, and claims it. */
export async function beginMove(
  change: ClusterChange,
  kind: Step['kind'],
  vm: Vm,
  move: Move,
  plan?: NewOperation['plan'],
): Promise<string> {
  const { state } = change;
  await requireAvailable(change, kind, vm);
  const source = state.heldPlacement(vm)?.host ?? null;
  if (source !== move.from)
    throw conflict(`${vm.name} is now on ${source ?? 'no host'}, so nothing was sent.`);
  const refusal = kind === 'evacuate' && whyNoEvacuation(state, vm);
  if (refusal) throw conflict(refusal);
  const request = requestFor(state, kind === 'evacuate' ? asEvacuated(vm) : vm);
  if (kind === 'migrate' && request.sourceHost === null)
    throw conflict(`${vm.name} is on no host.`);

  const host = state.host(move.to);
  const target = placeOn(state, request, host, move.cells);
  if (!target) {
    const reasons = shortagesOn(prepareChecks(state, request), host).map(describeShortage);
    const details =
      reasons.length > 0 ? reasons : ['The NUMA node that was planned no longer has room.'];
    throw new HeadroomError(
      'conflict',
      `${vm.name} does not fit on ${host.name}, so nothing was sent.`,
      undefined,
      details,
    );
  }
  await recordDecision(change, kind, fitReport(state, request.vm, { decided: target }));
  return beginOperation(change, { kind, vm, target, plan });
}
