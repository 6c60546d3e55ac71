import type { ClassRoom } from '@/lib/capacity/allocation/class-room';
import { count, formatNumber } from '@/lib/model/words';
import { TableFrame, TableHead } from '../ui/layout';
import { Notice } from '../ui/Notice';

export function isShort({ best }: ClassRoom): boolean {
  return !best || best.left < (best.asked ?? 1);
}

export function describeRoom({ name, best, unlimited }: ClassRoom): string {
  if (!best) return `The ${name} class has no flavor to offer.`;
  const vcpus = (vms: number) => count(vms * best.vcpus, 'vCPU');
  const sentences = [
    `The ${name} class has ${vcpus(best.left)} left, counted as ${best.flavor}.`,
    best.promised > 0 &&
      `There is room for ${vcpus(best.slots)}, and ${formatNumber(best.promised * best.vcpus)} are promised to others.`,
    best.asked !== null && `The request would allow ${vcpus(best.asked)} more.`,
    unlimited > 0 &&
      `${count(unlimited, 'other project has', 'other projects have')} no limit, and may take any of it.`,
  ];
  return sentences.filter(Boolean).join(' ');
}

/** `isAsked` adds what the request would let its project start. */
export function ClassRoomTable({ room, isAsked }: { room: ClassRoom; isAsked?: boolean }) {
  return (
    <div className="space-y-1.5">
      <Notice tone={isShort(room) ? 'warn' : 'good'}>{describeRoom(room)}</Notice>
      {room.flavors.length > 0 && (
        <details>
          <summary className="cursor-pointer py-1 text-xs text-muted">
            The {room.name} class, in VMs of each flavor
          </summary>
          <TableFrame label={`Slots of class ${room.name}`}>
            <TableHead
              headers={[
                'Flavor',
                'Fit now',
                'Promised to others',
                'Left',
                ...(isAsked ? ['Request allows'] : []),
              ]}
            />
            <tbody>
              {room.flavors.map(({ flavor, slots, promised, left, asked }) => (
                <tr key={flavor}>
                  <td>{flavor}</td>
                  <td>{formatNumber(slots)}</td>
                  <td>{formatNumber(promised)}</td>
                  <td>{formatNumber(left)}</td>
                  {isAsked && <td>{asked === null ? 'no limit' : formatNumber(asked)}</td>}
                </tr>
              ))}
            </tbody>
          </TableFrame>
        </details>
      )}
    </div>
  );
}
