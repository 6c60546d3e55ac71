import { z } from 'zod';
import { conflict } from '@/lib/model/errors';
import { type HostStatus, isOut, type RequestedStatus } from '@/lib/model/host';
import { PLATFORM_FACTS } from '@/lib/model/platforms';
import { cleanName, printable } from '../clean-text';
import { type Command, type Driver, MoveRefused, type Observation, type VmReport } from '../driver';
import { afterSending, beforeSending, hasStatus, messageOf, nullOn } from '../http/failures';
import { route } from '../http/replies';
import { DISABLED_REASONS } from '../marks';
import {
  checkStillDue,
  deletedMeanwhile,
  STUCK_AFTER_MS,
  targetOf,
  withoutTrace,
} from '../patience';
import type { Engine } from './engine';
import { readHardware, statusOf } from './hosts';
import { listHosts } from './picture';
import {
  type EngineHost,
  type EngineVm,
  eventSchema,
  hostSchema,
  jobSchema,
  listOf,
  statisticsSchema,
  vmSchema,
} from './schemas';
import { cellsOf, isExclusive, isHostedEngine, reportOn } from './vms';

/** The code of the event that a successful `cancelmigration` leaves. */
const MIGRATION_CANCELLED = 161;

const ON_THE_WAY = [
  'wait_for_launch',
  'powering_up',
  'restoring_state',
  'powering_down',
  'migrating',
];
const NO_HOST = /scheduling constraints|did not satisfy/i;
const OUT_OF_SIGHT = ['unknown', 'not_responding'];

/** The engine files all that a command causes under the operation's id, its correlation id. */
export function engineDriver(engine: Engine): Driver {
  return {
    async send(command) {
      const { path, body } = await beforeSending(() => prepare(engine, command));
      checkStillDue(command);
      await engine.act(path, body, command.operationId).catch((error) => {
        const isUnsuited =
          command.kind === 'migrate' &&
          hasStatus(error, 400, 409) &&
          NO_HOST.test(messageOf(error));
        throw isUnsuited ? new MoveRefused(messageOf(error), 'move') : error;
      });
      return command.operationId;
    },
    observe: (command) => afterSending(() => observe(engine, command)),
    abort: (command) => afterSending(() => abort(engine, command)),
    setHostStatus: (host, status, reason) => setHostStatus(engine, host, status, reason),
    // The engine does not watch a host in maintenance, and checks it when it is activated.
    answersSince: async (host) => !isOut(statusOf(await findHost(engine, host))),
  };
}

async function findHost(engine: Engine, name: string): Promise<EngineHost> {
  const host = (await listHosts(engine, await engine.cluster())).find((each) => each.name === name);
  if (!host) throw conflict(`The engine has no host named ${name} in this cluster.`);
  return host;
}

async function findVm(engine: Engine, { vm }: Command): Promise<EngineVm | null> {
  return vm.cloudId ? nullOn([404], engine.get(route`/vms/${vm.cloudId}`, vmSchema)) : null;
}

/** The engine's scheduler checks the host. `force` only lifts "manual migration" (`VmValidator`). */
async function prepare(engine: Engine, command: Command): Promise<{ path: string; body: object }> {
  const { kind, vm } = command;
  if (!vm.cloudId || kind === 'delete') {
    throw conflict("Headroom neither creates nor deletes VMs on oVirt. Use the engine's portal.");
  }
  const path = route`/vms/${vm.cloudId}`;
  const target = async () => ({ id: (await findHost(engine, targetOf(command))).id });
  switch (kind) {
    // A VM that is down holds no room, so evicting it is stopping it.
    case 'evict':
    case 'stop':
      return { path: `${path}/shutdown`, body: {} };
    case 'evacuate':
      throw conflict(`${PLATFORM_FACTS.ovirt.lacks.evacuation}`);
    case 'resize':
    case 'confirm':
    case 'revert':
      throw conflict(`${PLATFORM_FACTS.ovirt.lacks.resize}`);
    case 'repin':
      throw conflict('oVirt chooses the pins itself.');
    case 'migrate': {
      const current = await findVm(engine, command);
      const force = current && isHostedEngine(current) ? true : undefined;
      const closure = command.withGroup && { migrate_vms_in_affinity_closure: true };
      return { path: `${path}/migrate`, body: { host: await target(), force, ...closure } };
    }
    case 'start': {
      const hosts = { host: [await target()] };
      return { path: `${path}/start`, body: { vm: { placement_policy: { hosts } } } };
    }
  }
}

async function readTrace(engine: Engine, { operationId }: Command) {
  const query = { search: `correlation_id=${operationId}` };
  const jobs = await engine.get('/jobs', listOf('job', jobSchema), query);
  const found = await engine.get('/events', listOf('event', eventSchema), query);
  const events = found.filter((event) => event.correlation_id === operationId);
  return {
    exists: jobs.length + events.length > 0,
    isRunning: jobs.some((job) => job.status === 'started'),
    wasCancelled: events.some((event) => event.code === MIGRATION_CANCELLED),
    error: events.find((event) => event.severity === 'error')?.description,
  };
}

async function observe(engine: Engine, command: Command): Promise<Observation> {
  const { kind, vm } = command;
  if (!vm.cloudId || kind === 'delete') return withoutTrace(command);
  // The trace first: a VM read before the command arrived would look like a failure.
  const trace = await readTrace(engine, command);
  const found = await findVm(engine, command);
  if (!found) return deletedMeanwhile(command);
  const report = await readReport(engine, found);

  const isDone =
    kind === 'stop' || kind === 'evict'
      ? found.status === 'down'
      : found.status === 'up' && (kind === 'start' || report.placement?.host === vm.claim?.host);
  if (isDone) return { state: 'succeeded', report };
  if (!trace.exists) return withoutTrace(command, report);
  if (OUT_OF_SIGHT.includes(found.status)) {
    return { state: 'unknown', error: `The engine has lost touch with ${vm.name}.` };
  }
  // A job can stay open for ever if the engine restarts under it.
  const hasLiveJob = trace.isRunning && Date.now() - command.sentAt.getTime() < STUCK_AFTER_MS;
  if (hasLiveJob || ON_THE_WAY.includes(found.status)) {
    return { state: 'running', progress: await progressOf(engine, command, found) };
  }
  // The cancellation may have been logged after the trace was read.
  const { wasCancelled, error } = await readTrace(engine, command);
  if (wasCancelled && found.status === 'up') return { state: 'cancelled', report };
  const where = report.placement ? ` on ${report.placement.host}` : '';
  const standing = `${vm.name} is ${report.cloudState ?? report.state}${where}`;
  const failure = `The engine took the command to ${kind}, but ${standing}. ${error ?? ''}`;
  return { state: 'failed', error: printable(failure), report };
}

async function readReport(engine: Engine, vm: EngineVm): Promise<VmReport> {
  if (!vm.host) return reportOn(vm, undefined, []);
  const { id } = vm.host;
  const { name } = await engine.get(route`/hosts/${id}`, z.object({ name: z.string() }));
  const cells = isExclusive(vm) ? cellsOf(vm, await readHardware(engine, id)) : [];
  return reportOn(vm, cleanName(name, id), cells);
}

async function progressOf(
  engine: Engine,
  command: Command,
  { id, status }: EngineVm,
): Promise<number> {
  if (status !== 'migrating') return 0.5;
  const figures = await engine.get(route`/vms/${id}/statistics`, statisticsSchema);
  const percent = figures.get('migration.progress') ?? 0;
  // The figure is gone, too, if the migration has ended since the VM was read.
  const hasEnded = percent === 0 && (await findVm(engine, command))?.status !== 'migrating';
  return Math.min(0.99, hasEnded ? 1 : percent / 100);
}

async function abort(engine: Engine, command: Command): Promise<void> {
  if (command.kind !== 'migrate') return;
  // The engine cancels whichever migration the VM is in, which must be ours.
  const trace = await readTrace(engine, command);
  const vm = await findVm(engine, command);
  if (!trace.isRunning || trace.wasCancelled || vm?.status !== 'migrating') return;
  const path = route`/vms/${vm.id}/cancelmigration`;
  await nullOn([400, 409], engine.act(path, {}, command.operationId));
}

async function setHostStatus(
  engine: Engine,
  name: string,
  wanted: RequestedStatus,
  reason?: string,
): Promise<HostStatus> {
  const host = await findHost(engine, name);
  const current = statusOf(host, reason);
  const path = route`/hosts/${host.id}`;
  if (wanted === 'enabled') {
    if (current !== 'maintenance' && current !== 'standby') return current;
    await engine.act(`${path}/activate`, {});
  } else {
    // The engine would move the VMs away itself, to hosts of its own choice.
    if (wanted === 'down' || current !== 'enabled' || host.summary?.total) return current;
    await engine.act(`${path}/deactivate`, { reason: reason ?? DISABLED_REASONS[wanted] });
  }
  return statusOf(await afterSending(() => engine.get(path, hostSchema)), reason);
}
