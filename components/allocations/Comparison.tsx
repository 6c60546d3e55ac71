import type { Allocation } from '@/lib/model/allocation';
import type { Quota } from '@/lib/model/cluster';
import { QUOTA_LINES } from '../inventory/quota-lines';
import { TableFrame, TableHead } from '../ui/layout';
import { describeLimit } from './words';

/** To ask for no limit on these is itself something to review. */
const ALWAYS_SHOWN: (keyof Quota)[] = ['vms', 'vcpus', 'memoryMiB', 'publicIps'];

interface Props {
  used: Record<keyof Quota, number>;
  /** Null for a project that does not exist. */
  current: Allocation | null;
  requested: Allocation;
  granted: Allocation | null;
}

export function Comparison({ used, current, requested, granted }: Props) {
  const columns = [current, requested, granted].filter((allocation) => allocation !== null);
  const limited = QUOTA_LINES.filter(
    ({ key }) =>
      ALWAYS_SHOWN.includes(key) ||
      used[key] > 0 ||
      columns.some(({ quota }) => quota[key] !== null),
  );
  const rows = [
    ...limited.map(({ key, label, format }) => ({
      label,
      used: format(used[key]),
      textOf: ({ quota }: Allocation) => describeLimit(quota[key], format),
    })),
    {
      label: 'Classes',
      used: '',
      textOf: ({ classes }: Allocation) => classes.toSorted().join(', ') || 'none',
    },
    ...(requested.startsOn || granted?.startsOn
      ? [{ label: 'Starts on', used: '', textOf: ({ startsOn }: Allocation) => startsOn ?? '' }]
      : []),
    { label: 'Ends on', used: '', textOf: ({ endsOn }: Allocation) => endsOn ?? 'no end' },
  ];
  return (
    <TableFrame label="Used, current and requested">
      <TableHead
        headers={[
          'What',
          ...(current ? ['Used', 'Current'] : []),
          'Requested',
          ...(granted ? ['Granted'] : []),
        ]}
      />
      <tbody>
        {rows.map(({ label, used: use, textOf }) => {
          const texts = columns.map(textOf);
          return (
            <tr key={label}>
              <td className="text-muted">{label}</td>
              {current && <td>{use}</td>}
              {texts.map((text, index) => (
                <td
                  key={index}
                  className={index > 0 && text !== texts[index - 1] ? 'font-semibold' : undefined}
                >
                  {text}
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </TableFrame>
  );
}
