import { formatDeadline } from '@/lib/model/dates';
import { describeExpected, isExpected, isStillWanted } from '@/lib/model/room-hold';
import { hypotheticalId, type Vm } from '@/lib/model/vm';
import { fitOn } from '../numa/fit';
import { requestFor, standInFor } from '../request';
import type { Filter } from '../rule';
import type { ClusterState } from '../state/cluster-state';
import type { HostState } from '../state/host-state';

/** `others` are the filters that a VM which is expected must still pass. */
export function heldRoom(others: readonly Filter[]): Filter {
  const ofRoom = others.filter(
    ({ kind, clusterWide, optional }) =>
      kind === 'group' || (kind === 'additive' && !clusterWide && !optional),
  );

  /** Starts the VMs on the host in turn, and gives the first that finds no room. */
  function firstRefused(state: ClusterState, host: HostState, vms: Vm[]): Vm | undefined {
    return vms.find((vm) => {
      if (vm.comesFrom && !state.platform.hasScheduler) state.remove(vm.comesFrom.vmId);
      const request = requestFor(state, vm);
      const passes = ofRoom.every((filter) => filter.prepare(request, state)?.(host) !== 0);
      const placement = passes ? fitOn(host, request, state.settings) : null;
      if (placement) state.put({ ...vm, state: 'running', placement });
      return !placement;
    });
  }

  return {
    id: 'held-room',
    label: 'Held room',
    summary: "Room that was made for someone's request is kept from Headroom's own placements.",
    kind: 'additive',
    reads: 'holder',
    passing: true,
    onArrivalOnly: true,

    prepare({ vm, sourceHost }, state) {
      if (!state.has.holds) return null;
      const arrival = { ...vm, id: hypotheticalId('arrival', 0), placement: null, claim: null };
      return (host, refuse) => {
        const { holds = [] } = host.spec;
        // A hold that names the VM's own project is for that VM.
        const own = holds.find(
          ({ expected }) =>
            sourceHost === null &&
            !vm.isExpected &&
            expected.project !== null &&
            isExpected(expected, vm),
        );
        const kept = holds.filter((hold) => hold !== own && isStillWanted(hold, state.vms));
        if (kept.length === 0 || host.name === sourceHost) return Infinity;
        const expected = kept.map((hold, index) =>
          standInFor(hypotheticalId('held', index), hold.expected),
        );
        const refusedOf = (vms: Vm[]) => state.trial(() => firstRefused(state, host, vms));
        const loser = refusedOf([arrival, ...expected]);
        const hold = loser && kept[expected.indexOf(loser)];
        // Room that others have taken already is no longer ours to keep.
        if (!hold || refusedOf(expected) === loser) return 1;
        refuse?.({
          resource: describeExpected(hold.expected),
          needed: hold.until,
          available: hold.requestedBy,
          curable: true,
        });
        return 0;
      };
    },

    describe: ({ resource, needed, available }) =>
      `The host's room is held for ${resource} until ${formatDeadline(new Date(needed))}, as ${available} asked.`,
  };
}
