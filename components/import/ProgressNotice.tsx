import type { ImportProgress } from '@/lib/model/import-preview';
import { count, formatNumber } from '@/lib/model/words';
import { Bar } from '../ui/Meter';
import { Notice } from '../ui/Notice';

/** Until the server has said anything, the files are on their way. */
export function ProgressNotice({ progress }: { progress?: ImportProgress }) {
  if (!progress) return <Notice>Sending the files…</Notice>;
  if (progress.stage === 'reading') return <Notice>Reading and checking the files…</Notice>;
  if (progress.stage !== 'writing') return <Notice>Working out what changes…</Notice>;
  const { rowsDone, rows } = progress;
  if (rowsDone === rows) return <Notice>Opening the cluster…</Notice>;
  return (
    <Notice>
      Storing {count(rows, 'row')}. Nobody sees them until all are there.
      {/* Hidden, because a screen reader would announce every step. */}
      <span aria-hidden className="mt-1.5 flex items-center gap-2 text-xs text-muted">
        <Bar share={rowsDone / rows} className="w-48" />
        {formatNumber(rowsDone)}
      </span>
    </Notice>
  );
}
