import { type Compatibility, compareCpus, formatHypervisorVersion } from '@/lib/model/cpu-model';
import type { Host } from '@/lib/model/host';
import type { Vm } from '@/lib/model/vm';
import { formatPageSize } from '@/lib/model/words';
import { fitOn } from '../numa/fit';
import type { Request } from '../request';
import type { Filter, HostCheck } from '../rule';
import type { Mismatch } from '../rule-builders';
import type { ClusterState } from '../state/cluster-state';

/* Rules about the pair of hosts of a migration (`nova/conductor/tasks/live_migrate.py`). */

type MoveRule = (
  source: Host,
  request: Request,
  state: ClusterState,
) => ((destination: Host) => Mismatch | null) | null;

function moveFilter(
  declared: Pick<Filter, 'id' | 'label' | 'summary' | 'describe' | 'onlyLive'> & {
    mismatch: MoveRule;
    /** It holds for a resize and an evacuation too. */
    followsOrigin?: boolean;
  },
): Filter {
  return {
    ...declared,
    kind: 'eligibility',
    reads: 'source',
    onArrivalOnly: true,
    prepare(request, state): HostCheck | null {
      const origin = declared.followsOrigin ? request.vm.comesFrom?.host : undefined;
      const source = state.findHost(request.sourceHost ?? origin ?? '');
      if (!source || (declared.onlyLive && !request.isLive)) return null;
      const find = declared.mismatch(source.spec, request, state);
      if (!find) return null;
      return ({ spec }, refuse) => {
        const mismatch = find(spec);
        if (!mismatch) return Infinity;
        refuse?.({ ...mismatch, curable: false });
        return 0;
      };
    },
  };
}

export const novaCell = moveFilter({
  id: 'nova-cell',
  label: 'Same Nova cell',
  summary: 'A VM stays in its cell. By default Nova lets nobody move one across, even cold.',
  followsOrigin: true,
  mismatch({ novaCell: needed }) {
    if (needed === undefined) return null;
    return ({ novaCell: available = needed }) =>
      available === needed ? null : { resource: 'nova-cell', needed, available };
  },
  describe: ({ needed, available }) =>
    `The host is in Nova's cell ${available}, and the VM in ${needed}.`,
});

export const hypervisorVersion = moveFilter({
  id: 'hypervisor-version',
  label: 'Hypervisor version',
  summary: 'A VM does not move live to an older hypervisor.',
  onlyLive: true,
  mismatch({ hypervisorVersion: needed }, _request, { settings }) {
    if (needed === undefined || settings.skipsVersionCheck) return null;
    return ({ hypervisorVersion: available = needed }) =>
      available >= needed
        ? null
        : {
            resource: 'hypervisor-version',
            needed: formatHypervisorVersion(needed),
            available: formatHypervisorVersion(available),
          };
  },
  describe: ({ needed, available }) =>
    `The host runs QEMU ${available}, and a VM cannot move live to it from ${needed}.`,
});

export function cpuCompatibility(vm: Vm, source: Host, destination: Host): Compatibility {
  const guestModel = vm.guestCpuModel ?? source.guestCpuModel;
  // Nova does not start on a host whose CPU lacks its custom model.
  if (guestModel && guestModel === destination.guestCpuModel) return { verdict: 'compatible' };
  return compareCpus(source.cpu, destination.cpu, guestModel);
}

export const cpuModel = moveFilter({
  id: 'cpu-model',
  label: 'CPU model',
  summary: 'A VM moves live only to a CPU that has all the flags that it may be using.',
  onlyLive: true,
  mismatch(source, { vm }, { platform }) {
    if (!source.cpu || platform.hostsShareCpuModel) return null;
    return (destination) => {
      const found = cpuCompatibility(vm, source, destination);
      if (found.verdict !== 'incompatible') return null;
      return {
        resource: 'cpu-model',
        needed: found.lacks,
        available: destination.cpu?.model ?? '',
      };
    };
  },
  describe: ({ needed, available }) =>
    `To move live the VM needs ${needed}, and the host's CPU is ${available}.`,
});

export const refusedBefore = moveFilter({
  id: 'refused-before',
  label: 'Refused before',
  summary: 'A migration that the cloud has refused is not tried again for a day.',
  mismatch({ refusedMoves = [] }, { vm, isLive }) {
    const refusals = refusedMoves.filter(
      ({ vmId, scope, cold }) => cold !== isLive && (vmId === vm.id || scope === 'hosts'),
    );
    if (refusals.length === 0) return null;
    return ({ name }) => {
      const refusal = refusals.find(({ to, scope }) => to === name || scope === 'vm');
      return refusal
        ? { resource: refusal.vmName, needed: refusal.reason, available: 'refused' }
        : null;
    };
  },
  describe: ({ resource, needed }) =>
    `The cloud refused this move for ${resource}, and the page of the source host can forget that. ${needed}`,
});

/** The host picks a page size afresh, and then refuses another than the guest has (`compute/claims.py`). */
export const pageSize: Filter = {
  id: 'page-size',
  label: 'Same page size',
  summary: 'A live migration cannot change the size of the pages that a VM is on.',
  kind: 'additive',
  onArrivalOnly: true,
  onlyLive: true,

  prepare(request, { settings }) {
    const needed = request.vm.placement?.cells[0]?.pageSizeKiB;
    const isOpen = request.shape.pageRequest === 'any' || request.shape.pageRequest === 'large';
    if (!request.isLive || !isOpen || needed === undefined) return null;
    return (host, refuse) => {
      const placement = host.hasKnownLayout ? fitOn(host, request, settings) : null;
      const available = placement?.cells[0]?.pageSizeKiB ?? needed;
      if (available === needed) return Infinity;
      refuse?.({
        resource: 'page-size',
        needed: formatPageSize(needed),
        available: formatPageSize(available),
        curable: false,
      });
      return 0;
    };
  },

  describe: ({ needed, available }) =>
    `The host would give it pages of ${available}, and a live migration must keep those of ${needed}.`,
};
