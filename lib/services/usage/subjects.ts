import { HostIndex } from '@/lib/formats/host-index';
import { groupBy } from '@/lib/model/collections';
import type { Subject } from '@/lib/model/usage';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** Gives the key of what a source calls by this name. Undefined if none or several could be meant. */
export type Finder = (name: string) => string | undefined;

export function finderOf(state: ClusterState, subject: Subject): Finder {
  if (subject === 'host') {
    const index = new HostIndex(state.hosts.map(({ name }) => name));
    return (name) => index.find(name) ?? index.find(name.replace(/:\d+$/, ''));
  }
  const byCloudId = groupBy(state.vms.values(), ({ cloudId }) => cloudId);
  const byName = groupBy(state.vms.values(), ({ name }) => name);
  return (name) => {
    if (state.vms.has(name)) return name;
    const [vm, namesake] = byCloudId.get(name) ?? byName.get(name) ?? [];
    return namesake ? undefined : vm?.id;
  };
}
