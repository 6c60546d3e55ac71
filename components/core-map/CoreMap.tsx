'use client';

import { useState } from 'react';
import type { HostMap, MappedCpu, MappedVm } from '@/lib/capacity/host-map';
import { count, formatMiB } from '@/lib/model/words';
import { cn } from '../ui/cn';
import { Meter } from '../ui/Meter';
import { useRovingFocus } from '../ui/use-roving-focus';
import { CellBox } from './CellBox';
import { describeCpu, describeVm, LOOKS, lookOf, tagAt } from './cpu-look';
import { DevicePools } from './DevicePools';
import { Legend, TagKey } from './Legend';
import { VmList } from './VmList';

interface Props {
  map: HostMap;
  /** Tells apart several maps of one host. */
  label?: string;
  /** A VM to outline while nothing is pointed at. */
  markedVmId?: string;
  /** Lists the host's VMs below the map, as links into this cluster. */
  listIn?: string;
  /** Small tiles and no legend, for maps that stand side by side. */
  compact?: boolean;
  /** Tags only these VMs, in this order, so that each keeps its tag from map to map. */
  tagOrder?: string[];
}

type Pointed = { cpu: MappedCpu } | { vmId: string } | null;

export function CoreMap({
  map,
  label = `Cores of ${map.name}`,
  markedVmId,
  listIn,
  compact,
  tagOrder,
}: Props) {
  const [pointed, setPointed] = useState<Pointed>(null);
  const cpus = map.cells.flatMap((cell) => cell.cores.flat());
  const roving = useRovingFocus(String(cpus[0]?.cpu));
  const vmsById = new Map(map.vms.map((vm) => [vm.id, vm]));
  const vmsOf = (ids: string[]) => ids.flatMap((id) => vmsById.get(id) ?? []);
  const tagged = tagOrder ?? map.vms.filter((vm) => vm.pins.length > 0).map((vm) => vm.id);
  const tags = new Map(tagged.map((id, index) => [id, tagAt(index)]));

  const pointedIds = pointed && ('cpu' in pointed ? pointed.cpu.vmIds : [pointed.vmId]);
  const litVms = vmsOf(pointedIds ?? (markedVmId ? [markedVmId] : []));
  const ranged = new Set(litVms.flatMap((vm) => vm.range));
  const cellWidthRem = map.cells.some((cell) => cell.cores.length > 16) ? 26 : 20;
  const isSmall = compact || cpus.length > 160;

  function renderCpu(cpu: MappedCpu) {
    const holders = vmsOf(cpu.vmIds);
    const holder = holders.find((vm) => vm.arriving) ?? holders[0];
    const tagIndex = holder ? tagged.indexOf(holder.id) : -1;
    const look = LOOKS[cpu.use === 'pinned' && tagIndex < 0 ? 'bystander' : lookOf(cpu, holders)];
    const isLit = ranged.has(cpu.cpu) || holders.some((vm) => litVms.includes(vm));
    const isBorrowed = ranged.has(cpu.cpu) && cpu.use !== 'shared';
    const tag = cpu.use === 'conflict' || tagIndex < 0 ? '' : tagAt(tagIndex);
    return (
      <button
        key={cpu.cpu}
        type="button"
        data-roving={cpu.cpu}
        data-lit={isLit || undefined}
        data-borrowed={isBorrowed || undefined}
        tabIndex={roving.current === String(cpu.cpu) ? 0 : -1}
        aria-label={describeCpu(cpu, holders)}
        onMouseEnter={() => setPointed({ cpu })}
        onFocus={() => setPointed({ cpu })}
        className={cn(
          'grid content-center rounded border border-transparent font-mono transition-[background-color,filter]',
          isSmall ? 'h-6.5 gap-px text-[9px]/none' : 'h-9 gap-0.5 text-[10px]/none',
          look.className,
          tagIndex % 2 === 1 && look.pale,
          isLit && 'border-2 border-solid border-ink',
          isBorrowed && 'border-dotted',
          !isLit && pointedIds?.length && 'grayscale-75',
        )}
      >
        <span>{cpu.cpu}</span>
        <span className="h-[1em] font-bold">{look.mark + tag}</span>
      </button>
    );
  }

  const poolsOn = (cell: number | null) =>
    (map.devices ?? []).filter(
      (pool) => (map.cells.some(({ id }) => id === pool.cell) ? pool.cell : null) === cell,
    );
  const devicesOn = (cell: number | null) => (
    <DevicePools
      pools={poolsOn(cell)}
      vms={vmsById}
      litIds={litVms.map((vm) => vm.id)}
      onPoint={(vmId) => setPointed({ vmId })}
    />
  );
  const list = listIn !== undefined && map.vms.length > 0 && (
    <VmList
      cluster={listIn}
      vms={map.vms}
      tags={tags}
      litIds={litVms.map((vm) => vm.id)}
      onPoint={(vmId) => setPointed(vmId === null ? null : { vmId })}
    />
  );
  // The host's own page, which lists the VMs, already shows its totals.
  if (map.cells.length === 0) {
    return (
      <>
        {listIn === undefined && <UnknownLayout map={map} label={label} />}
        {devicesOn(null)}
        {list}
      </>
    );
  }

  return (
    <div className="space-y-2.5">
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls */}
      <div
        role="group"
        aria-label={label}
        onKeyDown={roving.onKeyDown}
        onMouseLeave={() => setPointed(null)}
        onBlur={() => setPointed(null)}
        className="grid gap-2 rounded-xl bg-sunken p-2"
        style={{
          gridTemplateColumns: `repeat(auto-fit, minmax(min(100%, ${cellWidthRem}rem), 1fr))`,
        }}
      >
        {map.cells.map((cell) => (
          <CellBox key={cell.id} cell={cell} renderCpu={renderCpu}>
            {devicesOn(cell.id)}
          </CellBox>
        ))}
        {poolsOn(null).length > 0 && (
          <div className="col-span-full px-3 py-1.5">{devicesOn(null)}</div>
        )}
      </div>
      <p className="min-h-4 truncate font-mono text-xs text-muted">
        {readout(pointed, litVms, compact)}
      </p>
      {!compact && (
        <Legend
          looks={new Set(cpus.map((cpu) => lookOf(cpu, vmsOf(cpu.vmIds))))}
          lends={map.vms.some((vm) => vm.priority === 'low')}
        />
      )}
      {!compact && !list && <TagKey maps={[map]} tagOrder={tagged} />}
      {map.unlocatedCpus > 0 && (
        <p className="text-xs text-muted">
          VMs take {count(map.unlocatedCpus, 'more dedicated CPU')} than the map shows. Only virsh
          dumpxml says which.
        </p>
      )}
      {list}
    </div>
  );
}

function readout(pointed: Pointed, litVms: MappedVm[], compact?: boolean): string {
  if (litVms.length > 0) return litVms.map(describeVm).join(' | ');
  if (pointed && 'cpu' in pointed) return describeCpu(pointed.cpu, []);
  return compact ? '' : 'Point at a CPU or a VM, or walk the map with the arrow keys.';
}

/** Stands where the core map would, with what is known of the host as a whole. */
function UnknownLayout({ map, label }: { map: HostMap; label: string }) {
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
