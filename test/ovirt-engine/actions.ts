import { sum } from '@/lib/model/collections';

const MIB = 1024 ** 2;
const HOST_RESERVE = 321 * MIB;
const VM_OVERHEAD = 64 * MIB;

export function residentsOf(engine, host) {
  const incoming = engine.tasks.filter((task) => task.status === 'started' && task.to === host.id);
  return engine.vms.filter(
    (vm) => vm.host?.id === host.id || incoming.some((task) => task.vm === vm),
  );
}

export function schedulingMemoryOf(engine, host) {
  const { percent } = engine.clusters.find(({ id }) => id === host.cluster.id).memory_policy
    .over_commit;
  const committed = sum(residentsOf(engine, host), (vm) => Number(vm.memory) + VM_OVERHEAD);
  return Math.max(0, (host.memory * percent) / 100 - committed - HOST_RESERVE);
}

const ACCEPTED = { body: { status: 'complete' } };

function refuse(detail) {
  const fault = { reason: 'Operation Failed', detail: `[${detail}]` };
  return { status: 409, body: { status: 'failed', fault } };
}

function log(engine, correlationId, code, description, severity = 'normal') {
  engine.events.unshift({
    code: String(code),
    severity,
    description,
    correlation_id: correlationId,
  });
}

/** Puts the VM in a passing `status`, which `finish` ends once its time is up. */
function begin(engine, vm, { correlationId, status, code, to, finish }) {
  vm.status = status;
  const startedAt = performance.now();
  const endsAt = startedAt + (status === 'migrating' ? engine.migrationMs : engine.commandMs);
  engine.tasks.push({ vm, to, correlationId, status: 'started', startedAt, endsAt, finish });
  log(engine, correlationId, code, `VM ${vm.name} is ${status}.`);
  return ACCEPTED;
}

/** Ends the work whose time is up. */
export function advance(engine) {
  for (const task of engine.tasks) {
    if (task.status !== 'started' || task.endsAt > performance.now()) continue;
    const failing = engine.hosts.find(
      ({ id, name }) => id === task.to && engine.failingHosts.includes(name),
    );
    task.status = failing ? 'failed' : 'finished';
    task.finish(!failing);
    if (failing)
      log(engine, task.correlationId, 65, `Host ${failing.name} gave an error.`, 'error');
  }
}

function whyNotOn(engine, vm, hostId) {
  const host = engine.hosts.find(({ id }) => id === hostId);
  if (host?.status !== 'up' || host.id === vm.host?.id) return 'The host is not available.';
  return (
    schedulingMemoryOf(engine, host) < vm.memory && `The host ${host.name} has too little memory.`
  );
}

/** The other VMs of its host that share a positive enforcing group with it. */
function companionsOf(engine, vm) {
  const ids = engine.groups
    .filter(
      ({ vms_rule: rule }) =>
        rule?.enabled === 'true' && rule.positive === 'true' && rule.enforcing === 'true',
    )
    .map((group) => (group.vms.vm ?? []).map(({ id }) => id))
    .filter((members) => members.includes(vm.id))
    .flat();
  return engine.vms.filter(
    (other) => other !== vm && ids.includes(other.id) && other.host?.id === vm.host?.id,
  );
}

function stop(vm) {
  vm.status = 'down';
  delete vm.host;
}

export const VM_ACTIONS = {
  start(engine, vm, body, correlationId) {
    const to = body.vm.placement_policy.hosts.host[0].id;
    const obstacle = vm.status === 'down' ? whyNotOn(engine, vm, to) : 'VM is running.';
    if (obstacle) return refuse(`Cannot run VM. ${obstacle}`);
    vm.host = { id: to };
    const finish = (succeeded) => (succeeded ? Object.assign(vm, { status: 'up' }) : stop(vm));
    return begin(engine, vm, { correlationId, status: 'powering_up', code: 153, to, finish });
  },

  shutdown(engine, vm, _body, correlationId) {
    if (vm.status !== 'up') return refuse('Cannot shutdown VM. VM is not running.');
    const finish = () => stop(vm);
    return begin(engine, vm, { correlationId, status: 'powering_down', code: 73, finish });
  },

  migrate(engine, vm, { host, force, migrate_vms_in_affinity_closure: withGroup }, correlationId) {
    const allowed = force ? ['migratable', 'user_migratable'] : ['migratable'];
    const companions = companionsOf(engine, vm);
    const obstacle =
      (vm.status !== 'up' && 'VM is not running.') ||
      (!allowed.includes(vm.placement_policy.affinity) && 'VM is non migratable.') ||
      (companions.length > 0 &&
        !withGroup &&
        'The host did not satisfy internal filter VmAffinityGroups.') ||
      whyNotOn(engine, vm, host.id);
    if (obstacle) return refuse(`Cannot migrate VM. ${obstacle}`);
    for (const each of [vm, ...companions]) {
      const finish = (succeeded) => Object.assign(each, { status: 'up' }, succeeded && { host });
      begin(engine, each, { correlationId, status: 'migrating', code: 62, to: host.id, finish });
    }
    return ACCEPTED;
  },

  cancelmigration(engine, vm, _body, correlationId) {
    if (vm.status !== 'migrating') return refuse('Cannot cancel migration for non migrating VM.');
    const task = engine.tasks.findLast((each) => each.vm === vm);
    task.status = 'failed';
    task.finish(false);
    log(engine, correlationId, 161, `Migration cancelled (VM: ${vm.name}).`);
    return ACCEPTED;
  },
};

export const HOST_ACTIONS = {
  activate(_engine, host) {
    if (host.status === 'up') return refuse('Cannot activate Host. Host in Up status.');
    Object.assign(host, { status: 'up', status_detail: undefined });
    return ACCEPTED;
  },

  deactivate(engine, host, { reason }) {
    const status =
      residentsOf(engine, host).length > 0 ? 'preparing_for_maintenance' : 'maintenance';
    Object.assign(host, { status, status_detail: reason });
    return ACCEPTED;
  },
};
