'use client';

import { Button } from '../ui/Button';
import { TableFrame, TableHead } from '../ui/layout';

/** Cells as they were typed. The first names the row. */
export type Rows = string[][];

interface Column {
  header: string;
  options?: { value: string; label: string }[];
}

const escapeCell = (cell: string | number) =>
  String(cell).replace(/[%,;]/g, (sign) => encodeURIComponent(sign));
const unescapeCell = (cell: string) =>
  cell.replace(/%(25|2C|3B)/g, (code) => decodeURIComponent(code));

/** For the page's address: `a,1,2;b,3,4`. */
export function writeRows(rows: (string | number)[][]): string {
  return rows.map((row) => row.map(escapeCell).join(',')).join(';');
}

export function readRows(text: string): Rows {
  return text === '' ? [] : text.split(';').map((row) => row.split(',').map(unescapeCell));
}

interface Props {
  label: string;
  columns: Column[];
  rows: Rows;
  newRow: string[];
  onChange(text: string): void;
}

export function RowsEditor({ label, columns, rows, newRow, onChange }: Props) {
  const save = (changed: Rows) => onChange(writeRows(changed));

  function renderCell(row: string[], index: number, { header, options }: Column, column: number) {
    const control = {
      'aria-label': `${header}, row ${index + 1}`,
      value: row[column] ?? '',
      onChange({ target }: { target: { value: string } }) {
        const cells = columns.map((_, each) =>
          each === column ? target.value : (row[each] ?? ''),
        );
        save(rows.with(index, cells));
      },
    };
    if (column === 0) return <input {...control} autoComplete="off" className="control min-w-28" />;
    if (!options) return <input {...control} inputMode="decimal" className="control min-w-18" />;
    return (
      <select {...control} className="control min-w-44">
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
    );
  }

  return (
    <div className="space-y-2">
      {rows.length > 0 && (
        <TableFrame label={label}>
          <TableHead headers={[...columns.map(({ header }) => header), 'Action']} />
          <tbody>
            {rows.map((row, index) => (
              <tr key={index}>
                {columns.map((column, position) => (
                  <td key={column.header} className="px-1.5! py-1!">
                    {renderCell(row, index, column, position)}
                  </td>
                ))}
                <td className="py-1!">
                  <Button
                    size="small"
                    tone="quiet"
                    aria-label={`Remove row ${index + 1}`}
                    onClick={() => save(rows.toSpliced(index, 1))}
                  >
                    Remove
                  </Button>
                </td>
              </tr>
            ))}
          </tbody>
        </TableFrame>
      )}
      <Button size="small" onClick={() => save([...rows, newRow])}>
        Add a row
      </Button>
    </div>
  );
}
