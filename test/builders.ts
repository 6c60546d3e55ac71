import { aggregateSchema, clusterSchema, groupSchema, projectSchema } from '@/lib/model/cluster';
import { flavorSchema } from '@/lib/model/flavor';
import { hostSchema } from '@/lib/model/host';
import { uniformCells } from '@/lib/model/layout';
import { prepareChecks, shortagesOn } from '@/lib/scheduler/checks';
import { DEFAULT_POLICY } from '@/lib/scheduler/presets';
import { newVm, requestFor } from '@/lib/scheduler/request';
import { placeOn, runningAt, schedule } from '@/lib/scheduler/schedule';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';

export const GIB = 1024;

/** A host of equal NUMA nodes with no reserve. `cpus` and `gib` are per node. */
export function host(
  name,
  { nodes = 1, cpus = 8, threads = 1, gib = 64, hugePages, ...rest } = {},
) {
  const cells = uniformCells({
    cellCount: nodes,
    coresPerCell: cpus / threads,
    threadsPerCore: threads,
    memoryMiBPerCell: gib * GIB,
    hugePagesPerCell: hugePages,
  });
  return hostSchema.parse({ name, cells, reservedMemoryMiB: 0, ...rest });
}

/** A host whose CPUs are all in its shared set. Without a set, Nova would pin on them too. */
export function sharedHost(name, options = {}) {
  const { nodes = 1, cpus = 8 } = options;
  return host(name, { sharedSet: `0-${nodes * cpus - 1}`, ...options });
}

/** A host whose CPUs are all dedicated. */
export function pinnedHost(name, options = {}) {
  const { nodes = 1, cpus = 8 } = options;
  return host(name, { dedicatedSet: `0-${nodes * cpus - 1}`, ...options });
}

export function flavor(vcpus, gib = 1, extraSpecs = {}, rest = {}) {
  return flavorSchema.parse({
    name: `s${vcpus}.${gib}`,
    vcpus,
    memoryMiB: gib * GIB,
    extraSpecs,
    ...rest,
  });
}

export function pinned(vcpus, gib = 1, extraSpecs = {}, rest = {}) {
  return flavor(
    vcpus,
    gib,
    { 'hw:cpu_policy': 'dedicated', ...extraSpecs },
    { name: `p${vcpus}.${gib}`, ...rest },
  );
}

/** The default policy with more filters on, and with `rest` in place of its other parts. */
export function policy(moreFilters = [], rest = {}) {
  return { ...DEFAULT_POLICY, filters: [...DEFAULT_POLICY.filters, ...moreFilters], ...rest };
}

export function snapshot(hosts, parts = {}) {
  const { name = 'test', settings, policy = null, aggregates = [], groups = [] } = parts;
  const { projects = [{ name: 'default' }], flavors = [], vms = [], usage = [] } = parts;
  return {
    cluster: clusterSchema.parse({ name, settings, policy }),
    hosts,
    aggregates: aggregates.map((each) => aggregateSchema.parse(each)),
    groups: groups.map((each) => groupSchema.parse(each)),
    projects: projects.map((each) => projectSchema.parse(each)),
    flavors,
    vms,
    usage,
  };
}

export function cluster(hosts, parts) {
  return new ClusterState(snapshot(hosts, parts));
}

export function vm(id, vmFlavor, options = {}) {
  return newVm(id, vmFlavor, { project: 'default', ...options });
}

export function request(state, vmFlavor, options) {
  return requestFor(state, vm('wanted', vmFlavor, options));
}

/** Starts a VM through the scheduler, `on` one host and its `cells` if given. Null if refused. */
export function start(
  state,
  vmFlavor,
  { id = `vm-${state.vms.size}`, on, cells, ...options } = {},
) {
  const created = vm(id, vmFlavor, options);
  const wanted = requestFor(state, created);
  const placement = on
    ? placeOn(state, wanted, state.host(on), cells)
    : schedule(state, wanted).placement;
  if (!placement) return null;
  state.put(runningAt(created, placement));
  return state.vm(id);
}

/** Starts VMs until one is refused, and gives those that started. */
export function fill(state, vmFlavor, options) {
  const started = [];
  for (let next = start(state, vmFlavor, options); next; next = start(state, vmFlavor, options)) {
    started.push(next);
  }
  return started;
}

export function shortages(state, hostName, vmFlavor, options) {
  return shortagesOn(prepareChecks(state, request(state, vmFlavor, options)), state.host(hostName));
}
