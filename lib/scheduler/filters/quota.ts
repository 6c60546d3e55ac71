import { formatMiB, formatNumber } from '@/lib/model/words';
import { MILLI, milliUnitsPerVcpu } from '../entitlement';
import { type Filter, timesInto } from '../rule';

const WORDS: Record<string, { what: string; format(amount: number): string }> = {
  vms: { what: 'VMs', format: formatNumber },
  vcpus: { what: 'vCPUs', format: formatNumber },
  memoryMiB: { what: 'memory', format: formatMiB },
  milliUnits: { what: 'entitlement units', format: (amount) => formatNumber(amount / MILLI) },
  publicIps: { what: 'public IPv4 addresses', format: formatNumber },
};

export const quota: Filter = {
  id: 'quota',
  label: 'Project quota',
  summary: 'A start stays within the quota of its project.',
  kind: 'additive',
  enforcedBy: [],
  clusterWide: true,
  onArrivalOnly: true,

  prepare({ vm, sourceHost }, state) {
    const limits = state.projects.get(vm.project)?.quota;
    if (!limits || sourceHost !== null) return null;
    const { vcpus, memoryMiB } = vm.flavor;
    const units = limits.entitlementUnits;
    const asks = [
      { resource: 'vms', needed: 1, limit: limits.vms },
      { resource: 'vcpus', needed: vcpus, limit: limits.vcpus },
      { resource: 'memoryMiB', needed: memoryMiB, limit: limits.memoryMiB },
      { resource: 'publicIps', needed: vm.publicIp ? 1 : 0, limit: limits.publicIps },
      {
        resource: 'milliUnits',
        needed: vcpus * milliUnitsPerVcpu(vm.flavor, state.settings),
        limit: units === null ? null : Math.round(units * MILLI),
      },
    ] as const;

    return (_host, refuse) => {
      const consumed = state.consumedBy(vm.project);
      let room = Infinity;
      for (const { resource, needed, limit } of asks) {
        if (limit === null) continue;
        const available = Math.max(0, limit - consumed[resource]);
        if (needed > available) refuse?.({ resource, needed, available, curable: false });
        room = Math.min(room, timesInto(needed, available));
      }
      return room;
    };
  },

  describe({ resource, needed, available }) {
    const { what, format } = WORDS[resource] ?? { what: resource, format: formatNumber };
    return `The project's quota for ${what} has ${format(Number(available))} left, and this needs ${format(Number(needed))}.`;
  },
};
