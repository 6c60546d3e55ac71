import { summariseReading } from '@/lib/formats/read-file';
import { readFiles } from '@/lib/formats/read-files';
import { type InputFile, ofKind, type Reading } from '@/lib/formats/reading';
import { clusterSchema } from '@/lib/model/cluster';
import { conflict, invalid, parseInput, stale } from '@/lib/model/errors';
import type { ImportPreview } from '@/lib/model/import-preview';
import { emptySnapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import { listNames } from '@/lib/model/words';
import { runtime } from '@/lib/platform/runtime';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { requireAdmin } from '../access';
import { inNewCluster } from '../inventory/clusters';
import { refuseWhileBusy } from '../operations/begin';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { readCluster } from '../store/read-cluster';
import { readVmUsage } from '../usage/from-files';
import { rollUp, rollUpHostSamples } from '../usage/roll-up';
import { outlineSnapshot } from './outline';
import { outlineFiles } from './outline-files';
import { compareWith, countChanges, fingerprintOf, publish } from './publish';

export interface ImportRequest {
  files: InputFile[];
  /** The cluster to import into. It is created if need be. A snapshot names its own. */
  cluster?: string;
  /** For host files: the hosts that they describe, such as `cmp-[01-20]` or `@aggregate`. Without it, their paths say. */
  hosts?: string;
  /** For host files that do not state it: each host's memory. */
  memoryMiB?: number;
}

/** Says what an import would do, and changes nothing. */
export async function previewImport(actor: Actor, request: ImportRequest): Promise<ImportPreview> {
  const job = await readRequest(actor, request);
  if (!job.exists) return workOut(job, new ClusterState(emptySnapshot(job.cluster)), false).preview;
  const { row, state } = await readCluster({ name: job.cluster.name });
  return workOut(job, state, row.driver !== 'simulated').preview;
}

/** Imports all or nothing. With a preview's `fingerprint`, only if it still does what was shown. */
export async function runImport(
  actor: Actor,
  request: ImportRequest,
  fingerprint?: string,
): Promise<ImportPreview> {
  const job = await readRequest(actor, request);

  async function apply(change: ClusterChange): Promise<ImportPreview> {
    const isConnected = change.row.driver !== 'simulated';
    const { after, differences, vmUsage, preview } = workOut(job, change.state, isConnected);
    if (job.snapshot || listsVms(job.readings)) await refuseWhileBusy(change);
    if (fingerprint && fingerprint !== preview.fingerprint)
      throw stale(`Cluster ${job.cluster.name}`);
    await publish(change, after, differences);
    if (after.usage.length > 0) await rollUpHostSamples(change.tx, change.row.id);
    await rollUp(change.tx, change.row.id, 'vm', vmUsage);
    await change.audit(
      'cluster.import',
      `Imported ${listNames(job.readings.map(({ file }) => file))}`,
    );
    return preview;
  }

  return job.exists
    ? changeCluster(actor, { name: job.cluster.name }, apply)
    : inNewCluster(actor, job.cluster, apply);
}

type Job = Awaited<ReturnType<typeof readRequest>>;

async function readRequest(actor: Actor, request: ImportRequest) {
  requireAdmin(actor);
  if (request.files.length === 0) throw invalid('Choose at least one file.', 'files');
  const { readings, skipped } = await readFiles(request.files);
  const [first] = readings;
  const snapshot = readings.length === 1 && first?.kind === 'snapshot' ? first.snapshot : undefined;
  const whole = readings.find((reading) => reading.kind === 'snapshot');
  if (whole && !snapshot)
    throw invalid(`${whole.file} holds a whole cluster. Import it on its own.`, 'files');

  const name = request.cluster?.trim() || snapshot?.cluster.name;
  if (!name) throw invalid('Name the cluster that these files belong to.', 'cluster');
  // Lists come from a cloud whose scheduler and Nova build we know nothing of.
  const settings =
    ofKind(readings, 'tables').length > 0 ? { policyAssumed: true, priorityEnforced: false } : {};
  const cluster = parseInput(clusterSchema, { settings, ...snapshot?.cluster, name });
  const exists = (await runtime().db.cluster.count({ where: { name: cluster.name } })) > 0;
  return { request, readings, skipped, snapshot, cluster, exists };
}

function listsVms(readings: Reading[]): boolean {
  return ofKind(readings, 'tables').some(({ tables }) => tables.some(({ kind }) => kind === 'vms'));
}

function listsInventory(reading: Reading): boolean {
  if (reading.kind !== 'tables') return reading.kind === 'snapshot';
  return reading.tables.some(({ kind }) => kind !== 'usage' && kind !== 'vmUsage');
}

function refuseInventory({ readings, cluster }: Job): void {
  const inventory = readings.find(listsInventory);
  if (!inventory) return;
  throw conflict(
    `${cluster.name} takes its hosts and VMs from its cloud, so ${inventory.file} cannot go into it. Import only host files and usage here, or name another cluster.`,
    'cluster',
  );
}

function workOut(job: Job, current: ClusterState, isConnected: boolean) {
  const { request, readings, skipped, snapshot, cluster, exists } = job;
  if (isConnected) refuseInventory(job);
  const { after, notes, gaps } = snapshot
    ? outlineSnapshot(current, snapshot)
    : outlineFiles(current, readings, {
        isConnected,
        hosts: request.hosts ?? '',
        memoryMiB: request.memoryMiB ?? null,
      });
  const differences = compareWith(current, after);
  const vmUsage = readVmUsage(readings, after.vms);
  notes.push(...vmUsage.notes);
  if (snapshot && differences.settingsChanged)
    notes.push("The cluster's settings and policy are replaced by the file's.");
  const preview: ImportPreview = {
    cluster: cluster.name,
    createsCluster: !exists,
    changes: countChanges(differences),
    files: readings.map((reading) => ({ name: reading.file, summary: summariseReading(reading) })),
    skipped,
    gaps,
    notes,
    fingerprint: fingerprintOf(differences),
  };
  return { after, differences, vmUsage: vmUsage.measurements, preview };
}
