import type { MappedVm } from '@/lib/capacity/host-map';
import { formatMiB } from '@/lib/model/words';
import { PriorityBadge, VmStatusBadge } from '../inventory/badges';
import { clusterPaths } from '../paths';
import { TextLink } from '../ui/Button';
import { cn } from '../ui/cn';
import { Badge, TableFrame, TableHead } from '../ui/layout';
import { SaveCsvButton } from '../ui/SaveCsv';
import { describeCpus } from './cpu-look';

const CSV_HEADERS = ['VM', 'Flavor', 'vCPUs', 'Memory (MiB)', 'Priority', 'Runs on', 'State'];

interface Props {
  cluster: string;
  vms: MappedVm[];
  tags: Map<string, string>;
  litIds: string[];
  onPoint(vmId: string | null): void;
}

export function VmList({ cluster, vms, tags, litIds, onPoint }: Props) {
  const hasPriority = vms.some(({ priority }) => priority);
  const rows = vms.map((vm) => [
    vm.name,
    vm.flavor,
    vm.isSizeUnknown ? null : vm.vcpus,
    vm.isSizeUnknown ? null : vm.memoryMiB,
    vm.priority ?? 'normal',
    describeCpus(vm),
    vm.arriving ? 'arriving' : vm.state,
  ]);
  return (
    <div className="space-y-2.5">
      <TableFrame label="VMs on this host">
        <TableHead
          headers={[
            'Tag',
            'VM',
            'Flavor',
            'vCPUs',
            'Memory',
            ...(hasPriority ? ['Priority'] : []),
            'CPUs',
          ]}
        />
        <tbody onMouseLeave={() => onPoint(null)} onBlur={() => onPoint(null)}>
          {vms.map((vm) => (
            <tr
              key={`${vm.id} ${vm.flavor}`}
              onMouseEnter={() => onPoint(vm.id)}
              onFocus={() => onPoint(vm.id)}
              className={cn(litIds.includes(vm.id) && 'bg-accent-soft')}
            >
              <td className="font-mono font-semibold">
                {tags.get(vm.id) ?? (vm.range.length > 0 ? '≈' : '?')}
              </td>
              <td className="space-x-2 whitespace-nowrap">
                <TextLink href={clusterPaths(cluster).vm(vm.id)}>{vm.name}</TextLink>
                {vm.arriving && <Badge tone="accent">arriving</Badge>}
                {!vm.arriving && vm.state !== 'running' && <VmStatusBadge status={vm.state} />}
              </td>
              <td>{vm.flavor}</td>
              <td>{vm.isSizeUnknown ? 'unknown' : vm.vcpus}</td>
              <td className="whitespace-nowrap">
                {vm.isSizeUnknown ? 'unknown' : formatMiB(vm.memoryMiB)}
              </td>
              {hasPriority && (
                <td>
                  <PriorityBadge priority={vm.priority} />
                </td>
              )}
              <td className="min-w-48 font-mono text-xs">{describeCpus(vm)}</td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
      <SaveCsvButton label="VMs on this host" rows={[CSV_HEADERS, ...rows]} />
    </div>
  );
}
