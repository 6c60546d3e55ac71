import type { Mix } from '@/lib/capacity/what-if/arrivals';
import type { Order, Sizing } from '@/lib/capacity/what-if/sizing';
import { describeSizing, describeTrial } from '@/lib/capacity/what-if/sizing-words';
import { formatNumber, listNames } from '@/lib/model/words';
import { TableFrame, TableHead } from '../ui/layout';
import { Notice } from '../ui/Notice';
import { SaveCsvButton } from '../ui/SaveCsv';

interface Props {
  sizing: Sizing;
  /** How many kinds there were to choose from. */
  kinds: number;
  /** Set where the demand is the forecast's. */
  expected?: { demand: Mix; days: number };
}

export function SizingAnswer({ sizing, kinds, expected }: Props) {
  const gains = expected?.demand
    .toSorted((a, b) => b.amount - a.amount)
    .map(({ flavor, amount }) => `${formatNumber(amount)} ${flavor}`);
  return (
    <div className="space-y-2.5">
      {sizing.orders === null ? (
        <Notice tone="warn" details={sizing.reasons}>
          {describeSizing(sizing)}
        </Notice>
      ) : (
        <Notice tone="good">
          <strong>{describeSizing(sizing)}</strong> {describeTrial(sizing, kinds)}
        </Notice>
      )}
      {sizing.orders && sizing.orders.length > 0 && <Orders orders={sizing.orders} />}
      {expected && gains && gains.length > 0 && (
        <p className="text-xs text-muted">
          In {expected.days} days the forecast expects these more: {listNames(gains, 10)}. Room that
          shrinking flavors would free is not counted.
        </p>
      )}
    </div>
  );
}

function Orders({ orders }: { orders: Order[] }) {
  const isPriced = orders.some(({ price }) => price !== undefined);
  const headers = ['Like', 'Size', 'Needed', 'Spare', ...(isPriced ? ['Price', 'Cost'] : [])];
  const rows = orders.map(({ like, size, hosts, spares, price }) => [
    like,
    size,
    hosts,
    spares,
    ...(price === undefined ? [] : [price, price * (hosts + spares)]),
  ]);
  return (
    <>
      <TableFrame label="Hosts to buy">
        <TableHead headers={headers} />
        <tbody>
          {rows.map((row) => (
            <tr key={row[0]}>
              {row.map((cell, index) => (
                <td key={index}>{typeof cell === 'number' ? formatNumber(cell) : cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </TableFrame>
      <SaveCsvButton label="Hosts to buy" rows={[headers, ...rows]} />
    </>
  );
}
