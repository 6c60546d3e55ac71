import type { FlavorCapacity } from '@/lib/capacity/flavor-tally';
import { describeLimits, describeSlots } from '@/lib/capacity/report-words';
import { count, formatMiB } from '@/lib/model/words';
import { clusterPaths, withQuery } from '../paths';
import { TextLink } from '../ui/Button';
import { Folded } from '../ui/Folded';
import { TableFrame, TableHead } from '../ui/layout';
import { Bar } from '../ui/Meter';

const SHOWN = 24;
/** Or where every flavor is scarce, a single slot would look like plenty. */
const LEAST_FULL_BAR = 50;

interface Props {
  cluster: string;
  flavors: FlavorCapacity[];
}

function roomOf({ slots, setAsideSlots }: FlavorCapacity): number {
  return slots || setAsideSlots;
}

/** A flavor that no host suits has not run out, and so comes last. */
function rankOf(flavor: FlavorCapacity): number {
  return roomOf(flavor) > 0 || flavor.suitedHosts > 0 ? roomOf(flavor) : Number.MAX_SAFE_INTEGER;
}

/** The flavors with the least room first. */
export function FlavorSlots({ cluster, flavors }: Props) {
  const sorted = flavors.toSorted((a, b) => rankOf(a) - rankOf(b));
  const rest = sorted.slice(SHOWN);
  return (
    <>
      <SlotBars label="Slots by flavor" cluster={cluster} flavors={sorted.slice(0, SHOWN)} />
      {rest.length > 0 && (
        <Folded summary={count(rest.length, 'more flavor')}>
          <SlotBars label="Slots of the other flavors" cluster={cluster} flavors={rest} />
        </Folded>
      )}
    </>
  );
}

function SlotBars({ label, cluster, flavors }: Props & { label: string }) {
  const { fit } = clusterPaths(cluster);
  const most = Math.max(LEAST_FULL_BAR, ...flavors.map(roomOf));
  return (
    <TableFrame label={label}>
      <TableHead headers={['Flavor', 'More fit', 'Limited by', 'Size']} />
      <tbody>
        {flavors.map((flavor) => {
          const { name, unknownHosts } = flavor;
          const isOut = roomOf(flavor) + unknownHosts === 0;
          return (
            <tr key={name}>
              <td>
                <TextLink href={withQuery(fit, { flavor: name })}>{name}</TextLink>
              </td>
              <td className={`font-semibold whitespace-nowrap ${isOut ? 'text-bad' : ''}`}>
                <span className="flex items-center gap-3">
                  <Bar share={roomOf(flavor) / most} className="h-2.5 w-20 shrink-0 sm:w-56" />
                  {describeSlots(flavor)}
                </span>
              </td>
              <td className="min-w-56">{describeLimits(flavor)}</td>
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
