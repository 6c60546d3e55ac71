import { createHash } from 'node:crypto';
import { deserialize } from 'node:v8';
import pLimit from 'p-limit';
import { sum } from '@/lib/model/collections';
import { type Consequence, requireConsent } from '@/lib/model/consent';
import { invalid, stale } from '@/lib/model/errors';
import type { ImportPreview, ImportProgress } from '@/lib/model/import-preview';
import { emptySnapshot, type Snapshot } from '@/lib/model/snapshot';
import type { Actor } from '@/lib/model/user';
import { count, listNames } from '@/lib/model/words';
import { runtime, sharedValue } from '@/lib/platform/runtime';
import { authorise } from '../access';
import { isBlank, stageCluster } from '../inventory/staging';
import { refuseWhileBusy } from '../operations/begin';
import { isConnected } from '../operations/driver-of';
import { refuseDuringPlan } from '../plans/in-progress';
import { type ClusterChange, changeCluster } from '../store/cluster-change';
import { isUnchangedSince, type LoadedCluster, readCluster } from '../store/read-cluster';
import { applyWrite, type Write } from '../store/writes';
import { inThread } from '../threads/in-thread';
import {
  type ImportRequest,
  type Outcome,
  type Question,
  readUpload,
  type Upload,
  workOut,
} from './work-out';

export type { ImportRequest };

type Report = (progress: ImportProgress) => void;

/** Fewer rows are written in about a second, so a blank cluster is simply filled. */
const ROWS_WORTH_STAGING = 5000;

/** Says what an import would do, and changes nothing. */
export async function previewImport(
  actor: Actor,
  request: ImportRequest,
  report: Report = () => {},
): Promise<ImportPreview> {
  const { upload, target } = await begin(actor, request, report);
  return (await compare(upload, target, { wantsWrites: false })).preview;
}

/**
 * Imports all or nothing. With a preview's `fingerprint`, only if it still does what was shown.
 * Without that it removes nothing and reaches no running VM, unless it is `confirmed`.
 */
export async function runImport(
  actor: Actor,
  { confirmed = false, ...request }: ImportRequest & { confirmed?: boolean },
  fingerprint?: string,
  report: Report = () => {},
): Promise<ImportPreview> {
  const { upload, target } = await begin(actor, request, report);
  const outcome = await compare(upload, target, { wantsWrites: true });
  const consent = { fingerprint, confirmed };
  const isStaged =
    !target || (outcome.rows > ROWS_WORTH_STAGING && (await isBlank(runtime().db, target.row.id)));
  if (isStaged) {
    requireAgreed(upload, outcome, consent);
    const writes = opened(outcome, report);
    await stageCluster(
      actor,
      { cluster: outcome.cluster, writes, replacing: target?.row },
      (change) => record(change, outcome),
    );
    return outcome.preview;
  }

  return changeCluster(actor, 'configure', { id: target.row.id }, async (change) => {
    await (upload.listsVms ? refuseWhileBusy(change) : refuseDuringPlan(change.tx, change));
    // Under the lock nothing can change again, so a busy cluster cannot put the import off for ever.
    const current = (await isUnchangedSince(change.tx, change.row, target.row.revision))
      ? outcome
      : await compare(upload, change, { wantsWrites: true });
    requireAgreed(upload, current, consent);
    if (current.settingsChanged) await change.saveCluster(current.cluster);
    for (const write of opened(current, report)) await applyWrite(change, write);
    await record(change, current);
    return current.preview;
  });
}

/** Reads the files, and the cluster that they are for if it exists. */
async function begin(
  actor: Actor,
  request: ImportRequest,
  report: Report,
): Promise<{ upload: Upload; target: LoadedCluster | null }> {
  authorise(actor, 'configure');
  if (request.files.length === 0) throw invalid('Choose at least one file.', 'files');
  report({ stage: 'reading' });
  const upload = await readOffThread(request);
  report({ stage: 'comparing' });
  const { name } = upload.cluster;
  const exists = (await runtime().db.cluster.count({ where: { name } })) > 0;
  return { upload, target: exists ? await readCluster({ name }) : null };
}

function compare(
  upload: Upload,
  target: LoadedCluster | null,
  { wantsWrites }: { wantsWrites: boolean },
): Promise<Outcome> {
  return workOutOffThread(
    { upload, wantsWrites, exists: target !== null, isConnected: !!target && isConnected(target) },
    target?.state.toSnapshot() ?? emptySnapshot(upload.cluster),
  );
}

function requireAgreed(
  { isSnapshot }: Upload,
  { preview }: Outcome,
  { fingerprint, confirmed }: { fingerprint?: string; confirmed: boolean },
): void {
  if (fingerprint && fingerprint !== preview.fingerprint) throw stale(`Cluster ${preview.cluster}`);
  requireConsent(
    [...(isSnapshot ? removalsIn(preview) : []), ...preview.consequences],
    confirmed || Boolean(fingerprint),
  );
}

function removalsIn({ changes, cluster }: ImportPreview): Consequence[] {
  const removals = changes
    .filter(({ removed }) => removed > 0)
    // Each kind is a plain plural, such as "hosts".
    .map(({ what, removed }) => count(removed, what.slice(0, -1)));
  if (removals.length === 0) return [];
  return [
    { summary: `This would remove ${listNames(removals)} from cluster ${cluster}.`, details: [] },
  ];
}

/** Opens each batch when its turn has come. */
function* opened({ batches, rows }: Outcome, report: Report): Generator<Write> {
  let rowsDone = 0;
  for (const batch of batches) {
    report({ stage: 'writing', rowsDone, rows });
    const write: Write = deserialize(batch);
    yield write;
    rowsDone += write.rows.length;
  }
  report({ stage: 'writing', rowsDone, rows });
}

function record(change: ClusterChange, { preview }: Outcome): Promise<void> {
  const files = preview.files.map(({ name }) => name);
  return change.audit('cluster.import', `Imported ${listNames(files)}`);
}

/** Below both, the work takes less time than starting a thread does. */
const SMALL = { bytes: 64 * 1024, hostsAndVms: 1000 };
const KEEP_UPLOAD_MS = 5 * 60_000;
const GIVE_UP_MS = 10 * 60_000;

async function readOffThread(request: ImportRequest): Promise<Upload> {
  const isSmall = sum(request.files, ({ bytes }) => bytes.length) < SMALL.bytes;
  if (isSmall) return readUpload(request);

  // An import follows its preview with the same files, which need not be read again.
  const recent = sharedValue('last-upload', () => new Map<string, Upload>());
  const digest = digestOf(request);
  const known = recent.get(digest);
  if (known) return known;
  recent.clear();
  const upload = await inImportThread<Upload>([], request);
  recent.set(digest, upload);
  setTimeout(() => recent.delete(digest), KEEP_UPLOAD_MS).unref();
  return upload;
}

function digestOf({ files, ...options }: ImportRequest): string {
  const listed = files.map(({ name, bytes }) => [name, bytes.length]);
  const hash = createHash('sha256').update(JSON.stringify([options, listed]));
  for (const { bytes } of files) hash.update(bytes);
  return hash.digest('hex');
}

async function workOutOffThread(question: Question, before: Snapshot): Promise<Outcome> {
  const isSmall =
    question.upload.readings.length < SMALL.bytes &&
    before.hosts.length + before.vms.length < SMALL.hostsAndVms;
  return isSmall ? workOut(question, before) : inImportThread([before], question);
}

/** One at a time, because each may take as much memory as the cluster itself. */
function inImportThread<Answer>(snapshots: Snapshot[], job: ImportRequest | Question) {
  const inTurn = sharedValue('import-threads', () => pLimit(1));
  return inTurn(() => inThread<Answer>('import-worker', snapshots, job, { giveUpMs: GIVE_UP_MS }));
}
