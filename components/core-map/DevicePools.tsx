import type { MappedPool, MappedVm } from '@/lib/capacity/host-map';
import { range } from '@/lib/model/collections';
import { listNames } from '@/lib/model/words';
import { cn } from '../ui/cn';

interface Props {
  pools: MappedPool[];
  vms: ReadonlyMap<string, MappedVm>;
  litIds: string[];
  onPoint(vmId: string): void;
}

/** A tile for each device, filled where a VM holds it. The words beside them say the same. */
export function DevicePools({ pools, vms, litIds, onPoint }: Props) {
  if (pools.length === 0) return null;
  return (
    <ul aria-label="Devices" className="space-y-1.5">
      {pools.map(({ name, total, vmIds, isGuessed }) => {
        const holders = [...new Set(vmIds)].flatMap((id) => vms.get(id)?.name ?? []);
        const heldBy =
          holders.length > 0 &&
          `. ${isGuessed ? 'Perhaps held' : 'Held'} by ${listNames(holders, 4)}`;
        return (
          <li key={name} className="flex items-start gap-2 text-xs">
            <span aria-hidden className="flex max-w-1/2 shrink-0 flex-wrap gap-0.5 pt-px">
              {range(0, Math.max(total, vmIds.length)).map((position) => {
                const vmId = vmIds[position];
                return (
                  // biome-ignore lint/a11y/noStaticElementInteractions: the words name the holders too
                  <span
                    key={position}
                    onMouseEnter={vmId === undefined ? undefined : () => onPoint(vmId)}
                    className={cn(
                      'h-3.5 w-5 rounded-xs border border-edge',
                      vmId !== undefined && 'border-transparent bg-level-3',
                      vmId !== undefined && litIds.includes(vmId) && 'border-2 border-ink',
                    )}
                  />
                );
              })}
            </span>
            <span className="min-w-0 wrap-anywhere">
              <span className="font-mono">{name}</span>
              <span className="text-muted">
                : {Math.max(0, total - vmIds.length)} of {total} free{heldBy}
              </span>
            </span>
          </li>
        );
      })}
    </ul>
  );
}
