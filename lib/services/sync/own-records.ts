import type { CloudPicture } from '@/lib/drivers/cloud';
import type { Aggregate } from '@/lib/model/cluster';
import { byName, pick, stated } from '@/lib/model/collections';
import { type Host, hostSchema, OWN_HOST_RECORDS } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** A read of hosts that have no scheduler, with what a cloud would have kept and Headroom has. */
export function withOwnRecords(state: ClusterState, read: CloudPicture): CloudPicture {
  const { hosts, unreadHosts = [] } = read;
  const stored = new Map([...state.vms.values()].map((vm) => [vm.cloudId, vm]));
  const isUnread = (name: string) => unreadHosts.includes(name);
  const vms = read.vms.flatMap((vm): Vm[] => {
    const earlier = stored.get(vm.cloudId);
    if (!earlier) return [vm];
    // This is only a second definition of a VM that may still be running.
    if (!vm.placement && earlier.placement && isUnread(earlier.placement.host)) return [];
    const alsoOn = earlier.domain?.hosts.filter(isUnread) ?? [];
    return [
      {
        ...vm,
        ...stated(pick(earlier, OWN_VM_OPTIONS)),
        domain: vm.domain && { ...vm.domain, hosts: [...vm.domain.hosts, ...alsoOn] },
      },
    ];
  });
  const listed = new Set(vms.map(({ cloudId }) => cloudId));
  const unseen = [...stored.values()].filter(
    ({ cloudId, domain }) => !listed.has(cloudId) && domain?.hosts.some(isUnread),
  );
  const notes = [...read.notes];
  return {
    ...read,
    notes,
    hosts: hosts.map((host) => withOwnSettings(state.findHost(host.name)?.spec, host, notes)),
    disabledHosts: hosts.flatMap(({ name, status }) => {
      const reason = state.findHost(name)?.spec.maintenanceReason;
      return reason === undefined ? [] : { name, reason, answers: status !== 'down' };
    }),
    groups: state.catalog.groups,
    vms: [...vms, ...unseen.map((vm) => ({ ...vm, id: vm.cloudId ?? vm.id }))],
  };
}

const OWN_VM_OPTIONS = ['project', 'group', 'priority', 'mayCopyDisks'] as const;

const READ_FROM_HOST = [
  'cells',
  'assumed',
  'cpu',
  'hypervisorVersion',
  'cgroupVersion',
  'swapMiB',
  'lowPriorityYields',
] as const;

/** Settings that no longer suit the hardware, such as a set with CPUs that are gone, begin anew. */
function withOwnSettings(stored: Host | undefined, reported: Host, notes: string[]): Host {
  if (!stored) return reported;
  const status = stored.status === 'standby' ? stored.status : reported.status;
  if (!hasKnownLayout(reported)) return { ...stored, status };
  const kept = { ...stored, ...stated(pick(reported, READ_FROM_HOST)), status };
  if (hasKnownLayout(stored)) {
    const [problem] = hostSchema.safeParse(kept).error?.issues ?? [];
    if (!problem) return kept;
    notes.push(`${stored.name} has changed, so its settings begin anew. ${problem.message}`);
  }
  return { ...reported, ...stated(pick(stored, OWN_HOST_RECORDS)), status };
}

export function withMembersAmong(hosts: Host[], aggregates: Aggregate[]): Aggregate[] {
  const known = byName(hosts);
  return aggregates.map((each) => ({
    ...each,
    hosts: each.hosts.filter((name) => known.has(name)),
  }));
}
