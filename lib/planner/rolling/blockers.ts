import type { Vm } from '@/lib/model/vm';
import { largestFirst } from '@/lib/scheduler/batch';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { describeShortage } from '@/lib/scheduler/policy';
import { requestFor } from '@/lib/scheduler/request';
import { schedule } from '@/lib/scheduler/schedule';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { companionsOf } from '@/lib/scheduler/together';
import { refusalOf } from '../blockers';
import { groupsOn, moveGroupsOff } from '../groups';
import { whyFixed } from '../mobility';
import type { RollingBlocker } from './plan';
import { type Terms, vmsToLeave } from './terms';

/** The VMs that keep a host from its turn: those that stay when each in turn goes where it can. */
export function blockersOn(terms: Terms, host: HostState): RollingBlocker[] {
  const { state, stopped, staying } = terms;
  const others = state.hosts.filter((other) => other !== host);
  return state.trial(() => {
    if (groupsOn(state, host).length > 0)
      moveGroupsOff(state, host, others, { leaveAlone: new Set(staying), allowCold: true });
    return largestFirst(vmsToLeave(host, stopped)).flatMap((vm): RollingBlocker[] => {
      const named = { vmId: vm.id, host: host.name };
      const why = whyStays(terms, vm, host);
      const { placement } = why ? { placement: null } : schedule(state, requestFor(state, vm));
      if (placement) {
        state.put({ ...vm, placement });
        return [];
      }
      const refusal = why ? null : refusalOf(state, vm, others);
      return [
        {
          ...named,
          why: why ?? 'no-destination',
          ...(refusal && { refusal }),
          ...coldWay(terms, vm, host),
        },
      ];
    });
  });
}

function whyStays(
  { state, goal, options }: Terms,
  vm: Vm,
  host: HostState,
): RollingBlocker['why'] | null {
  const allowCold = options.allowCold === true || goal.coldVmIds.includes(vm.id);
  const why = whyFixed(state, vm, host.spec.status, {
    leaveAlone: new Set(options.leaveAlone),
    allowCold,
  });
  return why ?? (companionsOf(state, vm).length > 0 ? 'keeps-together' : null);
}

/** Whether a cold move would help, so that it is offered only then. */
function coldWay(
  { state, options }: Terms,
  vm: Vm,
  host: HostState,
): Pick<RollingBlocker, 'coldHost' | 'whyNotLive'> {
  const consent = { leaveAlone: new Set(options.leaveAlone), allowCold: true };
  if (whyFixed(state, vm, host.spec.status, consent)) return {};
  const { placement } = schedule(state, requestFor(state, { ...vm, movesCold: true }));
  if (!placement) return {};
  const [shortage] = shortagesOn(
    prepareChecks(state, requestFor(state, vm)),
    state.host(placement.host),
  );
  return { coldHost: placement.host, ...(shortage && { whyNotLive: describeShortage(shortage) }) };
}
