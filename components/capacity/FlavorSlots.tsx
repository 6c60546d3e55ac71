import type { FlavorCapacity } from '@/lib/capacity/flavor-tally';
import { describeLimits, describePools, describeSlots } from '@/lib/capacity/report-words';
import { count, formatMiB, formatNumber } from '@/lib/model/words';
import { clusterPaths, withQuery } from '../paths';
import { TextLink } from '../ui/Button';
import { TableFrame, TableHead } from '../ui/layout';

export function FlavorSlots({ cluster, flavors }: { cluster: string; flavors: FlavorCapacity[] }) {
  const { fit } = clusterPaths(cluster);
  return (
    <TableFrame label="Slots by flavor">
      <TableHead
        headers={['Flavor', 'Slots', 'If unfragmented', 'Limited by', 'Stranded once full', 'Size']}
      />
      <tbody>
        {flavors.map((flavor) => {
          const { name, slots, pooledSlots, suitedHosts, setAsideSlots, unknownHosts } = flavor;
          const isOut = slots + setAsideSlots + unknownHosts === 0;
          return (
            <tr key={name}>
              <td>
                <TextLink href={withQuery(fit, { flavor: name })}>{name}</TextLink>
              </td>
              <td className={`font-semibold whitespace-nowrap ${isOut ? 'text-bad' : ''}`}>
                {describeSlots(flavor)}
              </td>
              <td>{suitedHosts > 0 ? formatNumber(pooledSlots) : '–'}</td>
              <td className="min-w-56">{describeLimits(flavor)}</td>
              <td className="min-w-44">{suitedHosts > 0 ? describePools(flavor.stranded) : '–'}</td>
              <td className="whitespace-nowrap text-muted">
                {count(flavor.vcpus, 'vCPU')}, {formatMiB(flavor.memoryMiB)}
              </td>
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}
