import type { Quota } from '@/lib/model/cluster';
import { requirementsOf } from '@/lib/model/requirements';
import type { Vm } from '@/lib/model/vm';
import { formatMiB, formatNumber } from '@/lib/model/words';
import { MILLI, milliUnitsPerVcpu } from '../entitlement';
import { type Filter, timesInto } from '../rule';
import type { ClusterState, Consumption } from '../state/cluster-state';

interface QuotaLine {
  resource: keyof Consumption;
  what: string;
  needed(vm: Vm, state: ClusterState, quota: Quota): number;
  /** Without it, what the project consumes of `resource`. */
  used?(consumed: Consumption, quota: Quota): number;
  /** The cloud's own quota has counted a server from its creation. */
  isClouds?: boolean;
  limit(quota: Quota): number | null;
  format?(amount: number): string;
}

function quotaFilter(
  declared: Pick<Filter, 'id' | 'label' | 'summary'>,
  lines: QuotaLine[],
): Filter {
  return {
    ...declared,
    kind: 'additive',
    clusterWide: true,
    onArrivalOnly: true,

    prepare({ vm, sourceHost }, state) {
      const quota = state.projects.get(vm.project)?.quota;
      if (!quota || sourceHost !== null || vm.isExpected) return null;
      const asks = lines
        .map((line) => ({
          ...line,
          needed: growthOf(line, vm, state, quota),
          limit: line.limit(quota) ?? Infinity,
        }))
        .filter(({ needed, limit }) => needed > 0 && limit < Infinity);
      if (asks.length === 0) return null;

      return (_host, refuse) => {
        const consumed = state.consumedBy(vm.project);
        let room = Infinity;
        for (const { resource, needed, limit, used } of asks) {
          // Negative when the quota has been lowered below what is in use.
          const available = limit - (used?.(consumed, quota) ?? consumed[resource]);
          if (needed > available) refuse?.({ resource, needed, available, curable: false });
          room = Math.min(room, timesInto(needed, available));
        }
        return room;
      };
    },

    describe({ resource, needed, available }) {
      const { what = resource, format = formatNumber } =
        lines.find((line) => line.resource === resource) ?? {};
      const left = Number(available);
      const standing =
        left < 0 ? `is already passed by ${format(-left)}` : `has ${format(left)} left`;
      return `The project's quota for ${what} ${standing}, and this needs ${format(Number(needed))}.`;
    },
  };
}

/** What the project would be charged besides what it is. */
function growthOf(line: QuotaLine, vm: Vm, state: ClusterState, quota: Quota): number {
  const needed = line.needed(vm, state, quota);
  if (!vm.comesFrom) return line.isClouds && state.keepsQuota(vm) ? 0 : needed;
  const { flavor } = vm.comesFrom;
  if (!flavor) return 0;
  // There it is asked about with its old size left out.
  if (!state.platform.hasScheduler) return needed;
  // Unified limits go by Placement, where a resize holds both sizes (`_check_quota_for_upsize`).
  if (isUnified(quota) && line.isClouds && line.resource !== 'vms') return needed;
  return needed - line.needed({ ...vm, flavor }, state, quota);
}

function isUnified({ dedicatedCpus }: Quota): boolean {
  return dedicatedCpus !== undefined;
}

export const quota = quotaFilter(
  {
    id: 'quota',
    label: 'Project quota',
    summary: 'A start stays within the quota of its project.',
  },
  [
    { resource: 'vms', what: 'VMs', needed: () => 1, limit: ({ vms }) => vms, isClouds: true },
    {
      resource: 'vcpus',
      what: 'vCPUs',
      needed: (vm, _state, quota) =>
        vm.flavor.vcpus - (isUnified(quota) ? requirementsOf(vm).pinnedVcpus.length : 0),
      used: ({ vcpus, pinnedVcpus }, quota) => vcpus - (isUnified(quota) ? pinnedVcpus : 0),
      limit: ({ vcpus }) => vcpus,
      isClouds: true,
    },
    {
      resource: 'dedicatedCpus',
      what: 'dedicated CPUs',
      needed: (vm) => requirementsOf(vm).dedicatedCpus,
      limit: ({ dedicatedCpus }) => dedicatedCpus ?? null,
      isClouds: true,
    },
    {
      resource: 'memoryMiB',
      what: 'memory',
      needed: (vm) => vm.flavor.memoryMiB,
      limit: ({ memoryMiB }) => memoryMiB,
      format: formatMiB,
      isClouds: true,
    },
    {
      resource: 'publicIps',
      what: 'public IPv4 addresses',
      needed: (vm) => Number(vm.publicIp),
      limit: ({ publicIps }) => publicIps,
    },
  ],
);

/** Apart from the rest, because no cloud enforces it. */
export const entitlementQuota = quotaFilter(
  {
    id: 'entitlement-quota',
    label: 'Entitlement quota',
    summary: "A start stays within its project's entitlement units.",
  },
  [
    {
      resource: 'milliUnits',
      what: 'entitlement units',
      needed: ({ flavor }, { settings }) => flavor.vcpus * milliUnitsPerVcpu(flavor, settings),
      limit: ({ entitlementUnits }) =>
        entitlementUnits === null ? null : Math.round(entitlementUnits * MILLI),
      format: (milliUnits) => formatNumber(milliUnits / MILLI),
    },
  ],
);

export const QUOTA_FILTERS: readonly Filter[] = [quota, entitlementQuota];

export const publicIps: Filter = {
  id: 'public-ips',
  label: 'Public IPv4 addresses',
  summary: "With a pool size set, each VM that wants a public address takes one of the cluster's.",
  kind: 'additive',
  clusterWide: true,
  onArrivalOnly: true,

  prepare({ vm, sourceHost }, state) {
    const pool = state.settings.publicIps;
    if (pool === null || !vm.publicIp || sourceHost !== null || vm.comesFrom) return null;
    return (_host, refuse) => {
      const room = timesInto(1, pool - state.consumed.publicIps);
      if (room === 0) refuse?.({ resource: 'public-ips', needed: 1, available: 0, curable: false });
      return room;
    };
  },

  describe: () => "Needs 1 public IPv4 address, with 0 free in the cluster's pool.",
};
