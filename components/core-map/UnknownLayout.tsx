import type { HostMap } from '@/lib/capacity/host-map';
import { formatMiB } from '@/lib/model/words';
import { Meter } from '../ui/Meter';

/** Stands where the core map would, with what is known of the host as a whole. */
export function UnknownLayout({ map, label }: { map: HostMap; label: string }) {
  const { dedicatedCpus, sharedVcpus, memoryMiB } = map.totals;
  return (
    <section
      aria-label={label}
      className="space-y-2.5 rounded-xl border border-dashed border-edge p-3"
    >
      <p className="text-xs text-muted">
        <span className="eyebrow mr-2 text-ink">Layout unknown</span>
        Use is counted for {map.name} as a whole
        {map.known === 'name' && ', and its capacity is unknown'}.
      </p>
      <div className="grid grid-cols-[repeat(auto-fit,minmax(8rem,1fr))] gap-x-6 gap-y-3">
        <Meter label="Dedicated CPUs" {...dedicatedCpus} />
        <Meter label="Shared vCPUs" {...sharedVcpus} />
        <Meter label="Memory" {...memoryMiB} format={formatMiB} />
      </div>
    </section>
  );
}
