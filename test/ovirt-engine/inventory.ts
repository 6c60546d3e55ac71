import { range } from '@/lib/model/collections';

const GIB = 1024 ** 3;

const CLUSTER_ID = 'cluster-main';

/* Objects in the engine's own JSON, where numbers and flags are strings. */

export function references(key, ids) {
  return ids.length === 0 ? {} : { [key]: ids.map((id) => ({ id })) };
}

export function engineCluster(name, rest = {}) {
  return {
    id: `cluster-${name}`,
    name,
    version: { major: '4', minor: '7' },
    memory_policy: { over_commit: { percent: '100' } },
    threads_as_cores: 'false',
    scheduling_policy: { id: 'b4ed2332-a7ac-4d5f-9596-99a439cb2812' },
    custom_scheduling_policy_properties: {
      property: [
        { name: 'HighUtilization', value: '80' },
        { name: 'CpuOverCommitDurationMinutes', value: '2' },
      ],
    },
    ...rest,
  };
}

/** Two sockets, each a NUMA node of four cores with two threads. Its id is `host-NAME`. */
export function engineHost(name, { gib = 64, ...rest } = {}) {
  return {
    id: `host-${name}`,
    name,
    status: 'up',
    cluster: { id: CLUSTER_ID },
    cpu: { topology: { sockets: '2', cores: '4', threads: '2' } },
    memory: String(gib * GIB),
    ...rest,
  };
}

/** Down unless it is `on` a host. Its id is `vm-NAME`. */
export function engineVm(name, { on, vcpus = 2, gib = 4, ...rest } = {}) {
  return {
    id: `vm-${name}`,
    name,
    status: on ? 'up' : 'down',
    ...(on && { host: { id: `host-${on}` } }),
    cluster: { id: CLUSTER_ID },
    cpu: { topology: { sockets: String(vcpus), cores: '1', threads: '1' } },
    memory: String(gib * GIB),
    placement_policy: { affinity: 'migratable' },
    high_availability: { enabled: 'false', priority: '0' },
    ...rest,
  };
}

/** A rule is `must`, `must-not`, `should` or `should-not`. Members are given by name. */
export function affinityGroup(name, { amongVms, toHosts, vms = [], hosts = [], ...rest }) {
  const ruleOf = (rule) => ({
    enabled: String(rule !== undefined),
    positive: String(!rule?.endsWith('-not')),
    enforcing: String(rule?.startsWith('must') ?? false),
  });
  return {
    id: `group-${name}`,
    name,
    cluster: { id: CLUSTER_ID },
    priority: 1,
    vms_rule: ruleOf(amongVms),
    hosts_rule: ruleOf(toHosts),
    vms: references(
      'vm',
      vms.map((vm) => `vm-${vm}`),
    ),
    hosts: references(
      'host',
      hosts.map((host) => `host-${host}`),
    ),
    ...rest,
  };
}

export function defaultInventory() {
  return {
    clusters: [engineCluster('main')],
    hosts: ['ovh-1', 'ovh-2', 'ovh-3'].map((name) => engineHost(name)),
    vms: [
      engineVm('web-1', { on: 'ovh-1' }),
      engineVm('web-2', { on: 'ovh-2' }),
      engineVm('db-1', { on: 'ovh-1', vcpus: 4, gib: 16, high_availability: { enabled: 'true' } }),
      engineVm('cache-1', { on: 'ovh-2', gib: 8 }),
      engineVm('spare-1'),
    ],
    groups: [affinityGroup('web-apart', { amongVms: 'must-not', vms: ['web-1', 'web-2'] })],
    /** Each with `vms` and `hosts` as lists of ids. */
    labels: [],
    /** The CPUs that each VM has to itself, by its id. */
    pins: {},
    /** Replies that replace the stand-in's own, by path under the API. */
    replies: {},
  };
}

/** Numbered as Linux numbers them: every core's first thread, then the second. */
export function cpuUnitsOf({ cpu }) {
  const { sockets, cores, threads } = cpu.topology;
  const coreCount = sockets * cores;
  return range(0, coreCount * threads).map((id) => ({
    cpu_id: String(id),
    core_id: String((id % coreCount) % cores),
    socket_id: String(Math.floor((id % coreCount) / cores)),
  }));
}

export function numaNodesOf(host) {
  if (!host.cpu?.topology || host.numa_supported === 'false') return [];
  const { sockets } = host.cpu.topology;
  return range(0, Number(sockets)).map((index) => {
    const units = cpuUnitsOf(host).filter((unit) => unit.socket_id === String(index));
    return {
      index: String(index),
      memory: String(Math.floor(host.memory / 1024 ** 2 / sockets)),
      cpu: { cores: { core: units.map((unit) => ({ index: unit.cpu_id })) } },
    };
  });
}
