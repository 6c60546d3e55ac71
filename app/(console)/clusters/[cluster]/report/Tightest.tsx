import { keyOfRow } from '@/components/capacity/ForecastTable';
import { Section, TableFrame, TableHead } from '@/components/ui/layout';
import { InlineMeter } from '@/components/ui/Meter';
import { SaveCsvButton } from '@/components/ui/SaveCsv';
import { type Forecast, fullnessOf } from '@/lib/capacity/forecast/forecast';
import { formatAmount, labelOfPool } from '@/lib/capacity/forecast/pools';
import { describeRoom, labelOfScope } from '@/lib/capacity/forecast/words';
import type { CapacityReport } from '@/lib/capacity/report';
import { describeLimits, describeSlots } from '@/lib/capacity/report-words';

/** So many fit on the page. An export has them all. */
const SHOWN = { pools: 6, flavors: 5 };

export function TightestPools({ forecast }: { forecast: Forecast }) {
  const rows = forecast.scopes
    .filter(({ kind }) => kind !== 'flavor')
    .flatMap((scope) => scope.pools.map((pool) => ({ scope, pool })))
    .sort((a, b) => fullnessOf(b.pool) - fullnessOf(a.pool));
  const csv = [
    ['Kind', 'Name', 'Pool', 'Unit', 'Used', 'Room'],
    ...rows.map(({ scope: { kind, name }, pool: { pool, used, room } }) => [
      kind,
      name,
      labelOfPool(pool),
      pool === 'memory' ? 'MiB' : 'count',
      used,
      room,
    ]),
  ];
  return (
    <Section
      title="What is tight"
      note="The fullest pools of the cluster and its aggregates. A host that is out of service adds its use, and no room."
      aside={<SaveCsvButton label="Pools" rows={csv} />}
    >
      <TableFrame label="The fullest pools" stacks>
        <TableHead headers={['For', 'Pool', 'Used', 'Full', 'Room']} />
        <tbody>
          {rows.slice(0, SHOWN.pools).map(({ scope, pool }) => (
            <tr key={keyOfRow({ scope, pool })}>
              <td>{labelOfScope(scope)}</td>
              <td>{labelOfPool(pool.pool)}</td>
              <td className="max-sm:col-span-2">
                <InlineMeter
                  used={pool.used}
                  capacity={pool.used + pool.room}
                  format={(amount) => formatAmount(pool.pool, amount)}
                />
              </td>
              <td data-label="Full">{Math.round(100 * fullnessOf(pool))}%</td>
              <td data-label="Room">{describeRoom(scope, pool)}</td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}

export function TightestFlavors({ flavors }: Pick<CapacityReport, 'flavors'>) {
  const rows = flavors
    .filter(
      ({ problem, suitedHosts, setAsideSlots }) => !problem && suitedHosts + setAsideSlots > 0,
    )
    .sort((a, b) => a.slots + a.setAsideSlots - (b.slots + b.setAsideSlots));
  if (rows.length === 0) return null;
  const csv = [
    ['Flavor', 'Slots', 'Slots set aside for projects', 'Slots if room lay in one piece', 'Limit'],
    ...rows.map((room) => [
      room.name,
      room.slots,
      room.setAsideSlots,
      room.pooledSlots,
      describeLimits(room),
    ]),
  ];
  return (
    <Section
      title="The flavors with the least room"
      note="A slot is room for one more VM."
      aside={<SaveCsvButton label="Slots" rows={csv} />}
    >
      <TableFrame label="The flavors with the least room">
        <TableHead headers={['Flavor', 'Slots', 'What limits it']} />
        <tbody>
          {rows.slice(0, SHOWN.flavors).map((room) => (
            <tr key={room.name}>
              <td>{room.name}</td>
              <td>{describeSlots(room)}</td>
              <td>{describeLimits(room)}</td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}
