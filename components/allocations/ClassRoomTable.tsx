import type { ClassRoom, FlavorOutlook } from '@/lib/capacity/allocation/class-room';
import { formatNumber, listNames } from '@/lib/model/words';
import { FoldedTable } from '../ui/Folded';
import { Badge, TableFrame, TableHead } from '../ui/layout';

export function isShort({ best }: ClassRoom): boolean {
  return !best || best.left < (best.asked ?? 1);
}

/** `isAsked` adds what the request would let its project start. */
export function ClassRoomTable({ rooms, isAsked }: { rooms: ClassRoom[]; isAsked?: boolean }) {
  const amounts = ['Room now', 'Promised', 'Left', ...(isAsked ? ['Asked'] : [])];
  const unlimited = rooms.filter((room) => room.unlimited > 0).map(({ name }) => name);

  function figures({ slots, promised, left, asked }: FlavorOutlook, unit: number) {
    const values = [slots, promised, left, ...(isAsked ? [asked] : [])];
    return values.map((value) => (value === null ? 'no limit' : formatNumber(value * unit)));
  }

  return (
    <div className="space-y-1.5">
      <TableFrame label="vCPUs by class">
        <TableHead headers={['Class', ...amounts, 'Answer']} />
        <tbody>
          {rooms.map((room) => (
            <tr key={room.name}>
              <td>
                {room.name}
                {room.best && <div className="text-xs text-muted">as {room.best.flavor}</div>}
              </td>
              {room.best ? (
                figures(room.best, room.best.vcpus).map((text, column) => (
                  <td key={column}>{text}</td>
                ))
              ) : (
                <td colSpan={amounts.length}>It has no flavor to offer.</td>
              )}
              <td>
                <Badge tone={isShort(room) ? 'warn' : 'good'}>{answerFor(room)}</Badge>
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
      <p className="text-xs text-muted">
        In vCPUs, of the flavor that leaves the most. Promised is other projects' unused quota.
        {isAsked &&
          ' Asked is all that the requested quota would leave unused, not only the increase.'}
        {unlimited.length > 0 &&
          ` Other projects with no limit may take all that is left of ${listNames(unlimited)}.`}
      </p>
      <FoldedTable
        summary="In VMs of each flavor"
        label="VMs by flavor"
        headers={['Flavor', 'Class', ...amounts]}
        rows={rooms.flatMap(({ name, flavors }) =>
          flavors.map((outlook) => [outlook.flavor, name, ...figures(outlook, 1)]),
        )}
      />
    </div>
  );
}

function answerFor(room: ClassRoom): string {
  if (!room.best?.left) return 'None left';
  if (isShort(room)) return 'Only in part';
  return room.best.asked === null ? 'Has room' : 'Fits';
}
