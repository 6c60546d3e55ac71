import type { Group } from '@/lib/model/cluster';
import { groupBy } from '@/lib/model/collections';
import type { Vm } from '@/lib/model/vm';
import { count, listNames } from '@/lib/model/words';
import { hostAffinity } from '@/lib/scheduler/filters/host-affinity';
import { requestFor } from '@/lib/scheduler/request';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { type Evidence, type Inspection, onHost } from './finding';

export const inspectAffinity: Inspection = (state) => {
  const bound = [...state.vms.values()].filter(
    (vm) => (vm.group !== null || vm.hostAffinity !== null) && state.heldPlacement(vm),
  );
  const members = groupBy(bound, (vm) => vm.group);
  return [
    {
      id: 'broken-affinity',
      severity: 'serious',
      title: 'Affinity rules are broken',
      why: 'VMs that must be apart would fail together, or VMs are not where they must be.',
      fix: "Migrate the VMs named. A VM's Migrate page offers only the hosts that its rules allow.",
      evidence: [
        ...state.catalog.groups.flatMap((group) => breaches(group, members.get(group.name) ?? [])),
        ...bound.flatMap((vm) => misplaced(state, vm)),
      ],
    },
  ];
};

function breaches({ name, policy, maxPerHost }: Group, members: Vm[]): Evidence[] {
  const byHost = [...groupBy(members, (vm) => vm.placement?.host)];
  const where = ([host, vms]: (typeof byHost)[number]) =>
    `${listNames(vms.map((vm) => vm.name).sort(), 5)} on ${host}`;
  const breach = (text: string): Evidence => ({ about: 'group', name, text });

  if (policy === 'anti-affinity') {
    return byHost
      .filter(([, vms]) => vms.length > maxPerHost)
      .map((crowd) =>
        breach(`It allows ${count(maxPerHost, 'VM')} a host, and has ${where(crowd)}.`),
      );
  }
  if (policy !== 'affinity' || byHost.length <= 1) return [];
  const spread = byHost.slice(0, 5).map(where).join('; ');
  return [breach(`It must be on one host, and is on ${byHost.length}: ${spread}.`)];
}

function misplaced(state: ClusterState, vm: Vm): Evidence[] {
  if (!vm.hostAffinity || !vm.placement) return [];
  const host = state.host(vm.placement.host);
  const evidence: Evidence[] = [];
  hostAffinity.prepare(requestFor(state, vm), state)?.(host, (shortage) => {
    const reason = hostAffinity.describe({ ...shortage, rule: hostAffinity.id });
    evidence.push(onHost(host, `${vm.name}: ${reason}`));
  });
  return evidence;
}
