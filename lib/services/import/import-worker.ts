import { itemAt } from '@/lib/model/collections';
import { serveJob } from '../threads/serve-job';
import { type ImportRequest, type Question, readUpload, workOut } from './work-out';

await serveJob<ImportRequest | Question>((job, snapshots) =>
  'upload' in job ? workOut(job, itemAt(snapshots, 0)) : readUpload(job),
);
