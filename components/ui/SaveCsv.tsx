'use client';

import { Download } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useEffect, useEffectEvent } from 'react';
import type { CsvRows } from '@/lib/formats/csv-writer';
import { Button } from './Button';

interface Props {
  /** Names the file. */
  label: string;
  /** The header first. */
  rows: CsvRows;
}

async function save({ label, rows }: Props): Promise<void> {
  // Most visits export nothing, so the writer is fetched on demand.
  const { toCsv } = await import('@/lib/formats/csv-writer');
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([toCsv(rows)], { type: 'text/csv' }));
  link.download = `${label.toLowerCase().replace(/\W+/g, '-')}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function CsvLabel() {
  return (
    <>
      <Download aria-hidden className="size-3.5" />
      Export CSV
    </>
  );
}

/** For a table whose rows are all in the page. */
export function SaveCsvButton(props: Props) {
  return (
    <Button size="small" onClick={() => save(props)}>
      <CsvLabel />
    </Button>
  );
}

/** Saves the rows that the server has just sent, then takes the request out of the address. */
export function SaveCsvNow({ doneHref, ...props }: Props & { doneHref: string }) {
  const router = useRouter();
  const saveAndLeave = useEffectEvent(async () => {
    await save(props);
    router.replace(doneHref || location.pathname, { scroll: false });
  });
  useEffect(() => void saveAndLeave(), []);
  return null;
}
