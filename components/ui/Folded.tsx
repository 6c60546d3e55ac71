'use client';

import { type ReactNode, useEffect, useRef, useState } from 'react';
import { TableFrame, TableHead } from './layout';

/** What is folded away may be thousands of rows or links, so it is drawn only once it is opened. */
export function Folded({ summary, children }: { summary: ReactNode; children: ReactNode }) {
  const details = useRef<HTMLDetailsElement>(null);
  const [isOpen, setIsOpen] = useState(false);
  // It can be opened before the page's scripts have arrived.
  useEffect(() => setIsOpen(details.current?.open ?? false), []);
  return (
    <details ref={details} onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary className="cursor-pointer py-1 text-xs text-muted">{summary}</summary>
      {isOpen && children}
    </details>
  );
}

interface TableProps {
  summary: string;
  label: string;
  headers: string[];
  rows: string[][];
}

export function FoldedTable({ summary, ...table }: TableProps) {
  return (
    <Folded summary={summary}>
      <PlainTable {...table} />
    </Folded>
  );
}

function PlainTable({ label, headers, rows }: Omit<TableProps, 'summary'>) {
  return (
    <TableFrame label={label}>
      <TableHead headers={headers} />
      <tbody>
        {rows.map((row, index) => (
          <tr key={index}>
            {row.map((cell, column) => (
              <td key={column}>{cell}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </TableFrame>
  );
}
