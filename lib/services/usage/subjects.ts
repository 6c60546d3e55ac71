import { HostIndex } from '@/lib/formats/host-index';
import { groupBy } from '@/lib/model/collections';
import type { Subject } from '@/lib/model/usage';
import type { Vm } from '@/lib/model/vm';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';

/** Gives the key of what a source calls by this name. Undefined if none or several could be meant. */
export type Finder = (name: string) => string | undefined;

export function finderOf(state: ClusterState, subject: Subject): Finder {
  if (subject === 'vm') return vmFinder([...state.vms.values()]);
  const index = new HostIndex(state.hosts.map(({ name }) => name));
  return (name) => index.find(name) ?? index.find(name.replace(/:\d+$/, ''));
}

export function vmFinder(vms: Vm[]): Finder {
  const ids = new Set(vms.map(({ id }) => id));
  const byCloudId = groupBy(vms, ({ cloudId }) => cloudId);
  const byName = groupBy(vms, ({ name }) => name);
  return (name) => {
    if (ids.has(name)) return name;
    const [vm, namesake] = byCloudId.get(name) ?? byName.get(name) ?? [];
    return namesake ? undefined : vm?.id;
  };
}
