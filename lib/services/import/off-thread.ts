import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { sum } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { sharedValue } from '@/lib/platform/runtime';
import { inThread } from '../threads/in-thread';
import {
  type ImportRequest,
  type Outcome,
  type Question,
  readUpload,
  type Upload,
  workOut,
} from './work-out';

/** Below both, the work takes less time than starting a thread does. */
const SMALL = { bytes: 64 * 1024, hostsAndVms: 1000 };
const KEEP_UPLOAD_MS = 5 * 60_000;
const GIVE_UP_MS = 10 * 60_000;

export async function readOffThread(request: ImportRequest): Promise<Upload> {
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

export async function workOutOffThread(question: Question, before: Snapshot): Promise<Outcome> {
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
