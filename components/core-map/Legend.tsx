import type { HostMap } from '@/lib/capacity/host-map';
import { cn } from '../ui/cn';
import { LOOKS, type Look, tagAt } from './cpu-look';

const SWATCH =
  'grid size-4 place-items-center rounded-sm border border-transparent font-mono text-[9px] font-bold text-ink';

/** Explains the looks that a map has. `lends` adds the look of a borrowed CPU. */
export function Legend({ looks, lends }: { looks: Set<Look>; lends?: boolean }) {
  const shown = Object.entries(LOOKS).filter(
    ([look]) => look === 'free' || looks.has(look as Look),
  );
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {shown.map(([look, { label, mark, className }]) => (
        <li key={look} className="flex items-center gap-1.5">
          <span aria-hidden className={cn(SWATCH, className)}>
            {look === 'pinned' ? 'A' : mark}
          </span>
          {label}
        </li>
      ))}
      {lends && (
        <li className="flex items-center gap-1.5">
          <span aria-hidden className={cn(SWATCH, 'border-2 border-dotted border-ink')} />
          Borrowed by the low-priority VM pointed at
        </li>
      )}
    </ul>
  );
}

/** Says which VM each letter on these maps stands for. */
export function TagKey({ maps, tagOrder }: { maps: HostMap[]; tagOrder: string[] }) {
  const pinned = maps.flatMap(({ vms }) => vms).filter(({ pins }) => pins.length > 0);
  const names = new Map(pinned.map(({ id, name }) => [id, name]));
  if (!tagOrder.some((id) => names.has(id))) return null;
  return (
    <ul aria-label="Letters" className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {tagOrder.map(
        (id, index) =>
          names.has(id) && (
            <li key={tagAt(index)} className="wrap-anywhere">
              <span className="font-mono font-bold text-ink">{tagAt(index)}</span> {names.get(id)}
            </li>
          ),
      )}
    </ul>
  );
}
