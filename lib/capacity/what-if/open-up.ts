import type { Metadata } from '@/lib/model/fields';
import { type Flavor, SPOT_CLASS } from '@/lib/model/flavor';
import type { Snapshot } from '@/lib/model/snapshot';
import { AGGREGATE_SCOPE, aggregateRequirements } from '@/lib/scheduler/filters/aggregate-specs';
import { AGGREGATE_RATIOS_FILTER, RATIO_KEYS } from '@/lib/scheduler/ratios';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import type { HostState } from '@/lib/scheduler/state/host-state';

export const STANDARD_CLASSES = ['standard', SPOT_CLASS];
export const OPTIMISED_CLASSES = ['compute', 'memory'];
const GENERAL_CLASSES = [...STANDARD_CLASSES, ...OPTIMISED_CLASSES];

/** Aggregates that a deployment makes start with this, so that the next one can replace them. */
export const OWN_PREFIX = 'what-if-';

const NEEDED_FILTERS = ['flavor-class', 'type-affinity', AGGREGATE_RATIOS_FILTER];
const FENCES = ['flavor_class', 'instance_type', ...Object.values(RATIO_KEYS)];

export function isGeneral(flavor: Flavor): boolean {
  return GENERAL_CLASSES.includes(flavor.class);
}

/** Leaves out hosts that are kept for a project or for other classes, such as GPU hosts. */
export function generalHosts({ hosts, flavors }: ClusterState): HostState[] {
  const admits = (values: Set<string> | undefined, isWanted: (value: string) => boolean) =>
    !values || [...values].some(isWanted);
  return hosts.filter(
    ({ profile: { values }, spec }) =>
      spec.known !== 'name' &&
      ![...values.keys()].some((key) => key.startsWith('filter_tenant_id')) &&
      admits(values.get('flavor_class'), (name) => GENERAL_CLASSES.includes(name)) &&
      admits(values.get('instance_type'), (name) =>
        GENERAL_CLASSES.includes(flavors.get(name)?.class ?? ''),
      ),
  );
}

/** Takes away whatever ties general flavors to some of these hosts, and the aggregates' ratios. */
export function openUp(state: ClusterState, hosts: HostState[]): Snapshot {
  const snapshot = state.toSnapshot();
  const opened = new Set(hosts.flatMap(({ profile }) => profile.aggregates));
  const freed = new Map<Flavor, Flavor>();
  function free(flavor: Flavor): Flavor {
    if (!isGeneral(flavor)) return flavor;
    const keys = aggregateRequirements(flavor).flatMap(({ key }) => [key, AGGREGATE_SCOPE + key]);
    const same = freed.get(flavor) ?? { ...flavor, extraSpecs: without(flavor.extraSpecs, keys) };
    freed.set(flavor, same);
    return same;
  }
  const filters = [...new Set([...state.policy.filters, ...NEEDED_FILTERS])];
  return {
    ...snapshot,
    cluster: { ...snapshot.cluster, policy: { ...state.policy, filters } },
    aggregates: snapshot.aggregates
      .filter(({ name }) => !name.startsWith(OWN_PREFIX))
      .map((each) =>
        opened.has(each) ? { ...each, metadata: without(each.metadata, FENCES) } : each,
      ),
    flavors: snapshot.flavors.map(free),
    vms: snapshot.vms.map((vm) => ({ ...vm, flavor: free(vm.flavor) })),
  };
}

function without(metadata: Metadata, keys: string[]): Metadata {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => !keys.includes(key)));
}
