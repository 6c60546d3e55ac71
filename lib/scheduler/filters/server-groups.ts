import type { Group } from '@/lib/model/cluster';
import { listNames } from '@/lib/model/words';
import { type Filter, timesInto } from '../rule';
import type { ClusterState } from '../state/cluster-state';
import type { HostState } from '../state/host-state';

export const antiAffinity: Filter = {
  id: 'anti-affinity',
  label: 'Anti-affinity groups',
  summary:
    'Members of an anti-affinity group stay on different hosts (ServerGroupAntiAffinityFilter).',
  kind: 'group',
  optional: true,

  prepare({ vm, group, sourceHost }, state) {
    if (group?.policy !== 'anti-affinity') return null;
    const members = state.membersOf(group.name);
    return (host, refuse) => {
      if (host.name === (sourceHost ?? vm.comesFrom?.host)) return 1;
      const room = timesInto(1, group.maxPerHost - (members.get(host.name) ?? 0));
      if (room === 0 && refuse) {
        const curable = canMemberLeave(state, group, host);
        refuse({ resource: group.name, needed: 1, available: 0, curable });
      }
      return room;
    };
  },

  amounts({ group }, state) {
    if (group?.policy !== 'anti-affinity') return [];
    return [
      {
        resource: group.name,
        needed: 1,
        capacity: () => group.maxPerHost,
        used: (host) => state.membersOf(group.name).get(host.name) ?? 0,
      },
    ];
  },

  describe: ({ resource }) =>
    `The host already holds as many members of ${resource} as the group allows.`,
};

/** Whether a member is leaving the host, or may move and has a host that the group allows. */
function canMemberLeave(state: ClusterState, group: Group, host: HostState): boolean {
  const members = state.membersOf(group.name);
  const here = [...host.holdings.values()].filter(({ vm }) => vm.group === group.name);
  if (here.some(({ vm, isClaim }) => vm.claim && !isClaim)) return true;
  const takesMember = ({ name, spec }: HostState) =>
    spec.status === 'enabled' && (members.get(name) ?? 0) < group.maxPerHost;
  return here.some(({ vm }) => vm.movable) && state.hosts.some(takesMember);
}

export const affinity: Filter = {
  id: 'affinity',
  label: 'Affinity groups',
  summary: 'Members of an affinity group share one host (ServerGroupAffinityFilter).',
  kind: 'group',
  optional: true,

  prepare({ vm, group, sourceHost }, state) {
    if (group?.policy !== 'affinity') return null;
    // Nova counts the VM's own host among the group's (`nova/scheduler/utils.py`, `_get_group_details`).
    const hosts = [...state.membersOf(group.name)]
      .filter(([host, members]) => host !== sourceHost || members > 1 || state.platform.runsNova)
      .filter(([host]) => host !== sourceHost || !vm.movesWithGroup)
      .map(([host]) => host);
    if (vm.comesFrom && !hosts.includes(vm.comesFrom.host)) hosts.push(vm.comesFrom.host);
    if (hosts.length === 0) return null;
    return (host, refuse) => {
      if (hosts.includes(host.name)) return Infinity;
      refuse?.({
        resource: group.name,
        needed: listNames(hosts),
        available: 'none',
        curable: false,
      });
      return 0;
    };
  },

  describe: ({ resource, needed }) => `The affinity group ${resource} is on ${needed}.`,
};

/**
 * Nova lets a VM join any host that has a member, so a group that is already spread would pass.
 * This holds each member against all the others.
 */
export const wholeGroupAffinity: Filter = {
  ...affinity,

  prepareForPlaced({ group }, state, placement) {
    if (group?.policy !== 'affinity') return null;
    const others = [...state.membersOf(group.name).keys()].filter(
      (host) => host !== placement.host,
    );
    if (others.length === 0) return null;
    return (_host, refuse) => {
      refuse?.({
        resource: group.name,
        needed: listNames(others),
        available: 'none',
        curable: false,
      });
      return 0;
    };
  },
};
