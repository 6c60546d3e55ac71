import type { ReactNode } from 'react';
import { formatNumber } from '@/lib/model/words';
import { cn } from './cn';

export function Bar({ share, className }: { share: number; className?: string }) {
  return (
    <span aria-hidden className={cn('block h-1.5 overflow-hidden rounded-full bg-line', className)}>
      <span
        className={cn('block h-full transition-[width]', share > 1 ? 'bg-bad' : 'bg-level-3')}
        style={{ width: `${Math.min(100, 100 * share)}%` }}
      />
    </span>
  );
}

interface UseProps {
  used: number;
  /** Infinity for no limit. */
  capacity: number;
  format?(amount: number): string;
  /** What to say instead of "0 of 0". */
  none?: string;
}

export function shareOf(used: number, capacity: number): number {
  if (capacity > 0) return used / capacity;
  return used > 0 ? 2 : 0;
}

function describeUse({ used, capacity, format = formatNumber, none = 'none' }: UseProps): string {
  if (capacity === 0 && used === 0) return none;
  return capacity === Infinity ? format(used) : `${format(used)} of ${format(capacity)}`;
}

export function Meter({ label, note, ...use }: UseProps & { label: string; note?: ReactNode }) {
  const isBounded = use.capacity > 0 && use.capacity < Infinity;
  return (
    <div className="min-w-0 space-y-1.5">
      <div className="eyebrow">{label}</div>
      <div className="flex items-baseline justify-between gap-2">
        <span className="font-medium sm:text-base">{describeUse(use)}</span>
        {isBounded && (
          <span className="text-xs text-muted">{Math.round((100 * use.used) / use.capacity)}%</span>
        )}
      </div>
      <Bar share={shareOf(use.used, use.capacity)} />
      {note && <div className="text-xs text-muted">{note}</div>}
    </div>
  );
}

/** A figure that is no share of anything, for a row of meters. */
export function Figure({
  label,
  note,
  children,
}: {
  label: string;
  note?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className="min-w-0 space-y-1">
      <div className="eyebrow">{label}</div>
      <div className="font-medium sm:text-base">{children}</div>
      {note && <div className="text-xs text-muted">{note}</div>}
    </div>
  );
}

export function MeterRow({ children }: { children: ReactNode }) {
  return (
    <div className="grid grid-cols-[repeat(auto-fit,minmax(10rem,1fr))] gap-x-8 gap-y-4 border-y py-4">
      {children}
    </div>
  );
}

/** A meter that fits a table cell. */
export function InlineMeter(use: UseProps) {
  if (use.capacity === Infinity) return describeUse(use);
  if (use.capacity === 0 && use.used === 0)
    return <span className="whitespace-nowrap text-muted">{describeUse(use)}</span>;
  return (
    <span className="flex items-center gap-2 whitespace-nowrap">
      <Bar share={shareOf(use.used, use.capacity)} className="w-12 shrink-0" />
      {describeUse(use)}
    </span>
  );
}
