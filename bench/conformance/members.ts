import type { Group } from '@/lib/model/cluster';
import { flavorSchema } from '@/lib/model/flavor';
import { newVm } from '@/lib/scheduler/request';
import { runningAt } from '@/lib/scheduler/schedule';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

export interface NovaGroup {
  policy: Group['policy'];
  members: string[];
  hosts?: string[];
  maxServerPerHost?: number;
}

export const GROUP = 'group';

const TOKEN = flavorSchema.parse({ name: 'token', vcpus: 1, memoryMiB: 1 });

export function toGroups(group: NovaGroup | undefined): Group[] {
  return group
    ? [{ name: GROUP, policy: group.policy, maxPerHost: group.maxServerPerHost ?? 1 }]
    : [];
}

export function addMember(state: ClusterState, id: string, host: string): void {
  state.put(runningAt(newVm(id, TOKEN, { group: GROUP }), { host, cells: [] }));
}
