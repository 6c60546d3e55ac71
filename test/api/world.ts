import { cluster, pinned, pinnedHost, start, vm } from '../builders';
import { NEVER_DONE } from '../fragmented';
import { store } from '../services';

const named = (vcpus, gib, rest) => pinned(vcpus, gib, {}, { name: `c2.${vcpus}`, ...rest });

/**
 * The cluster that the document's examples speak of. Each node of the two hosts has 6 of its 16
 * CPUs free, so the stopped VM `big` needs two moves. `cmp-03` is empty, and too small to help.
 */
export function storeExampleCluster(settings = NEVER_DONE) {
  const hosts = ['cmp-01', 'cmp-02'].map((name) => pinnedHost(name, { nodes: 2, cpus: 16 }));
  const state = cluster([...hosts, pinnedHost('cmp-03', { cpus: 1 })], {
    settings,
    flavors: [
      named(4, 8),
      named(6, 8),
      named(16, 32),
      named(2, 4, { class: 'compute', cloudId: '42' }),
    ],
    projects: [{ name: 'web' }, { name: 'theirs' }, { name: 'idle' }],
    aggregates: [{ name: 'rack-1', hosts: ['cmp-01'] }],
    groups: [{ name: 'spread', policy: 'anti-affinity', cloudId: 'group-uuid' }],
    vms: [
      vm('big', named(16, 32), { project: 'web' }),
      vm('small', named(4, 8), { project: 'web' }),
    ],
  });
  for (const { name: on } of hosts) {
    for (const cell of [0, 1]) {
      const at = { on, cells: [cell] };
      start(state, named(4, 8), { ...at, id: `web-${state.vms.size}`, project: 'web' });
      start(state, named(6, 8), { ...at, id: `theirs-${state.vms.size}`, project: 'theirs' });
    }
  }
  return store(state);
}

/** A running VM of project web, on cmp-01. */
export const RUNNING_VM = 'web-2';

/** Fills in the path, and the query's required parameters from their examples. */
export function addressOf({ path, parameters }, at, query = {}) {
  const required = parameters.filter((each) => each.in === 'query' && each.required);
  const given = {
    ...Object.fromEntries(required.map((each) => [each.name, each.schema.example])),
    ...query,
  };
  const search = new URLSearchParams(
    Object.entries(given).filter(([, value]) => value !== undefined),
  );
  return `${path.replace(/\{(\w+)\}/g, (_, name) => at[name] ?? '1')}?${search}`;
}
