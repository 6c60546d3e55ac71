import type { ClassRoom, FlavorOutlook } from '@/lib/capacity/allocation/class-room';
import { judgeClass } from '@/lib/capacity/allocation/class-room-words';
import { formatNumber, listNames } from '@/lib/model/words';
import { FoldedTable } from '../ui/Folded';
import { Badge, TableFrame, TableHead } from '../ui/layout';

/** `isAsked` adds what the request would let its project start. */
export function ClassRoomTable({
  rooms,
  isAsked = false,
}: {
  rooms: ClassRoom[];
  isAsked?: boolean;
}) {
  const amounts = ['Room now', 'Promised', 'Left', ...(isAsked ? ['Asked'] : [])];
  const unlimited = rooms.filter((room) => room.unlimited > 0).map(({ name }) => name);

  function figures({ slots, promised, left }: FlavorOutlook, unit: number, asked: number | null) {
    const values = [slots * unit, promised * unit, left * unit, ...(isAsked ? [asked] : [])];
    return values.map((value) => (value === null ? 'no limit' : formatNumber(value)));
  }

  return (
    <div className="space-y-1.5">
      <TableFrame label="vCPUs by class" stacks>
        <TableHead headers={['Class', ...amounts, 'Answer']} />
        <tbody>
          {rooms.map((room) => (
            <tr key={room.name}>
              <td className="max-sm:col-span-2">
                {room.name}
                {room.best && <div className="text-xs text-muted">as {room.best.flavor}</div>}
              </td>
              {room.best ? (
                figures(room.best, room.best.vcpus, room.asked?.vcpus ?? null).map(
                  (text, column) => (
                    <td key={column} data-label={amounts[column]}>
                      {text}
                    </td>
                  ),
                )
              ) : (
                <td colSpan={amounts.length}>It has no flavor to offer.</td>
              )}
              <td>
                <Answer room={room} isAsked={isAsked} />
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
      <p className="text-xs text-muted">
        In vCPUs, of the flavor that leaves the most. Promised is the room that other projects'
        unused quota could take, in any class on the same hosts. It is more than their unused vCPUs
        where their unused memory would take more.
        {isAsked &&
          ' Asked is the most that the requested quota would let the project add in that class, not only the increase.'}
        {unlimited.length > 0 &&
          ` Other projects with no limit may take all that is left of ${listNames(unlimited)}.`}
      </p>
      <FoldedTable
        summary="In VMs of each flavor"
        label="VMs by flavor"
        headers={['Flavor', 'Class', ...amounts]}
        rows={rooms.flatMap(({ name, flavors }) =>
          flavors.map((outlook) => [outlook.flavor, name, ...figures(outlook, 1, outlook.asked)]),
        )}
      />
    </div>
  );
}

function Answer({ room, isAsked }: { room: ClassRoom; isAsked: boolean }) {
  const { words, isGood } = judgeClass(room, isAsked);
  return <Badge tone={isGood ? 'good' : 'warn'}>{words}</Badge>;
}
