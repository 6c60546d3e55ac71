import { type Reading, readFile, summariseReading } from '@/lib/formats/read-file';
import { clusterSchema } from '@/lib/model/cluster';
import { invalid, parseInput, stale } from '@/lib/model/errors';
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
import { outlineHosts, outlineSnapshot } from './outline';
import { compareWith, countChanges, fingerprintOf, publish } from './publish';

export interface ImportRequest {
  files: { name: string; bytes: Uint8Array }[];
  /** The cluster to import into. It is created if need be. A snapshot names its own. */
  cluster?: string;
  /** For host files: the hosts that they describe, such as `cmp-[01-20]`. */
  hosts?: string;
  /** For host files that do not state it: each host's memory. */
  memoryMiB?: number;
}

/** Says what an import would do, and changes nothing. */
export async function previewImport(actor: Actor, request: ImportRequest): Promise<ImportPreview> {
  const job = await readRequest(actor, request);
  const state = job.exists
    ? (await readCluster({ name: job.cluster.name })).state
    : new ClusterState(emptySnapshot(job.cluster));
  return workOut(job, state).preview;
}

/** Imports all or nothing. With a preview's `fingerprint`, only if it still does what was shown. */
export async function runImport(
  actor: Actor,
  request: ImportRequest,
  fingerprint?: string,
): Promise<ImportPreview> {
  const job = await readRequest(actor, request);

  async function apply(change: ClusterChange): Promise<ImportPreview> {
    if (job.snapshot) await refuseWhileBusy(change);
    const { after, differences, preview } = workOut(job, change.state);
    if (fingerprint && fingerprint !== preview.fingerprint)
      throw stale(`Cluster ${job.cluster.name}`);
    await publish(change, after, differences);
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
  // A file's name goes into messages and the audit log.
  const readings: Reading[] = request.files.map(({ name, bytes }) =>
    readFile(name.replace(/\p{Cc}/gu, ''), bytes),
  );
  const [first] = readings;
  const snapshot = readings.length === 1 && first?.kind === 'snapshot' ? first.snapshot : undefined;
  const whole = readings.find((reading) => reading.kind === 'snapshot');
  if (whole && !snapshot)
    throw invalid(`${whole.file} holds a whole cluster. Import it on its own.`, 'files');

  const name = request.cluster?.trim() || snapshot?.cluster.name;
  if (!name) throw invalid('Name the cluster that these hosts belong to.', 'cluster');
  const cluster = parseInput(clusterSchema, { ...snapshot?.cluster, name });
  const exists = (await runtime().db.cluster.count({ where: { name: cluster.name } })) > 0;
  return { request, readings, snapshot, cluster, exists };
}

function workOut({ request, readings, snapshot, cluster, exists }: Job, current: ClusterState) {
  const { after, notes } = snapshot
    ? outlineSnapshot(current, snapshot)
    : outlineHosts(current, readings, {
        hosts: request.hosts ?? '',
        memoryMiB: request.memoryMiB ?? null,
      });
  const differences = compareWith(current, after);
  if (differences.settingsChanged)
    notes.push("The cluster's settings and policy are replaced by the file's.");
  const preview: ImportPreview = {
    cluster: cluster.name,
    createsCluster: !exists,
    changes: countChanges(differences),
    files: readings.map((reading) => ({ name: reading.file, summary: summariseReading(reading) })),
    notes,
    fingerprint: fingerprintOf(differences),
  };
  return { after, differences, preview };
}
