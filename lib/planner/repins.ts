import type { Vm } from '@/lib/model/vm';
import { packed } from '@/lib/scheduler/repin';
import { requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { type Consent, consentOf, whyFixed } from './mobility';
import type { Action, Goal, Plan, PlanOptions, Step } from './plan';
import { taskOf } from './task';

/** A plan that makes room by repins alone, which free whole cores. Null if there is none, or none is needed. */
export function planByRepins(state: ClusterState, goal: Goal, options: PlanOptions): Plan | null {
  if (state.platform.hasScheduler || (goal.kind !== 'make-room' && goal.kind !== 'hold-room'))
    return null;
  const { pending, startsPending, scope, avoided } = taskOf(state, goal, options);
  const hosts = [...scope].filter((host) => !avoided.has(host));
  const steps: Step[] = [];
  const add = (action: Action, reason: Step['reason']) =>
    steps.push({ ...action, reason, waitsFor: steps.length > 0 ? [steps.length - 1] : [] });

  const isMade = state.trial(() =>
    pending.every((vm) => {
      const [way] = hosts
        .flatMap(
          (host) => state.trial(() => repinUntilFits(state, vm, host, consentOf(options))) ?? [],
        )
        .sort((a, b) => a.repins.length - b.repins.length);
      if (!way) return false;
      for (const repin of way.repins) {
        add(repin, { kind: 'makes-room', forVmId: vm.id });
        state.put({ ...state.vm(repin.vmId), placement: repin.to });
      }
      if (startsPending)
        add({ kind: 'start', vmId: vm.id, from: null, to: way.placement }, { kind: 'requested' });
      state.put(runningAt(vm, way.placement));
      return true;
    }),
  );
  if (!isMade || !steps.some(({ kind }) => kind === 'repin')) return null;
  return { verdict: 'optimal', steps, value: 0, bound: 0, blockers: [], unavailableHosts: [] };
}

function repinUntilFits(state: ClusterState, vm: Vm, host: HostState, consent: Consent) {
  const request = requestFor(state, vm);
  const mayGain = request.shape.threadPolicy === 'require';
  const residents = mayGain ? host.vmIds.map((id) => state.vm(id)) : [];
  const repins: Action[] = [];
  let placement = placeOn(state, request, host);
  for (const resident of residents) {
    if (placement) break;
    const from = resident.placement;
    const to =
      from &&
      !whyFixed(state, resident, host.spec.status, consent) &&
      packed(state, resident, from);
    if (!to) continue;
    repins.push({ kind: 'repin', vmId: resident.id, from, to });
    state.put({ ...resident, placement: to });
    placement = placeOn(state, request, host);
  }
  return placement && { repins, placement };
}
