import { sum } from '@/lib/model/collections';
import { residentsOf, schedulingMemoryOf } from './actions';
import { cpuUnitsOf, numaNodesOf, references } from './inventory';

function list(key, items) {
  return items.length === 0 ? {} : { [key]: items };
}

function statistics(figures) {
  const each = ([name, datum]) => ({ name, values: { value: [{ datum }] } });
  return list('statistic', Object.entries(figures).map(each));
}

function showHost(engine, host) {
  return {
    max_scheduling_memory: String(schedulingMemoryOf(engine, host)),
    summary: { total: String(residentsOf(engine, host).length) },
    ...host,
  };
}

function hostDetail(engine, host, part) {
  const residents = residentsOf(engine, host);
  if (part === undefined) return showHost(engine, host);
  if (part === 'numanodes') return list('host_numa_node', numaNodesOf(host));
  if (part === 'statistics') {
    const used = sum(residents, (vm) => Number(vm.memory));
    return statistics({ 'memory.used': used, 'cpu.current.user': 12.5, 'cpu.current.system': 2 });
  }
  const { major, minor } = engine.clusters.find(({ id }) => id === host.cluster.id).version;
  // Cluster level 4.7 came with oVirt 4.5, as did this collection.
  if (part !== 'cpuunits' || !host.cpu?.topology || `${major}.${minor}` < '4.7') return undefined;
  const units = cpuUnitsOf(host).map((unit) => {
    const owners = residents.filter((vm) => engine.pins[vm.id]?.includes(Number(unit.cpu_id)));
    return {
      ...unit,
      vms: references(
        'vm',
        owners.map((vm) => vm.id),
      ),
    };
  });
  return list('host_cpu_unit', units);
}

function vmDetail(engine, vm, part) {
  if (part === undefined) return vm;
  if (part === 'numanodes') return {};
  const task = engine.tasks.findLast((each) => each.vm === vm && each.status === 'started');
  const percent = task
    ? (100 * (performance.now() - task.startedAt)) / (task.endsAt - task.startedAt)
    : 0;
  return part === 'statistics'
    ? statistics({ 'migration.progress': Math.floor(percent) })
    : undefined;
}

/** The body of a GET. Undefined is a 404. */
export function read(engine, [collection, id, part], search) {
  const [field, value] = search?.split('=') ?? [];
  const clusterId = engine.clusters.find(({ name }) => name === value)?.id;
  const inCluster = (item) => field !== 'cluster' || item.cluster.id === clusterId;
  const found = (items) => items.find((item) => item.id === id);
  switch (collection) {
    case 'clusters':
      if (id === undefined) return list('cluster', engine.clusters);
      return list(
        'affinity_group',
        engine.groups.filter((group) => group.cluster.id === id),
      );
    case 'hosts':
      if (id) return found(engine.hosts) && hostDetail(engine, found(engine.hosts), part);
      return list(
        'host',
        engine.hosts.filter(inCluster).map((host) => showHost(engine, host)),
      );
    case 'vms':
      if (id) return found(engine.vms) && vmDetail(engine, found(engine.vms), part);
      return list('vm', engine.vms.filter(inCluster));
    case 'affinitylabels':
      if (id) return references(part.slice(0, -1), found(engine.labels)[part]);
      return list(
        'affinity_label',
        engine.labels.map(({ vms: _vms, hosts: _hosts, ...label }) => label),
      );
    case 'jobs': {
      const tasks = engine.tasks.filter((task) => task.correlationId === value);
      return list(
        'job',
        tasks.map(({ status }) => ({ status })),
      );
    }
    case 'events':
      return list(
        'event',
        engine.events.filter((event) => event.correlation_id === value),
      );
    default:
      return undefined;
  }
}
