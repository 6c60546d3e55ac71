'use client';

import { useRouter } from 'next/navigation';
import { useId } from 'react';
import { Button } from '../ui/Button';
import { SelectField, TextField } from '../ui/fields';
import { useHydrated } from '../ui/use-action';
import { type Calculator, calculatorPath } from './calculator-path';

interface Props {
  tab: Calculator;
  clusters: string[];
  cluster?: string;
  /** Of the chosen cluster. */
  hosts: string[];
  host?: string;
}

/** Choosing a source drops whatever was typed, so that the fields show the source's own numbers. */
export function SourcePicker({ tab, clusters, cluster, hosts, host }: Props) {
  const router = useRouter();
  const listId = useId();
  const hydrated = useHydrated();
  const go = (from: { cluster?: string; host?: string }) => router.push(calculatorPath(tab, from));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const typed = String(new FormData(event.currentTarget).get('host') ?? '');
        go({ cluster, host: typed || undefined });
      }}
    >
      <fieldset disabled={!hydrated} className="flex min-w-0 flex-wrap items-end gap-2">
        <SelectField
          name="cluster"
          label="Start from"
          options={[{ value: '', label: 'Typed numbers' }, ...clusters]}
          defaultValue={cluster ?? ''}
          onChange={(event) => go({ cluster: event.target.value || undefined })}
        />
        {cluster !== undefined && tab !== 'addresses' && (
          <>
            <TextField name="host" label="Host" list={listId} defaultValue={host} size={14} />
            <datalist id={listId}>
              {hosts.map((name) => (
                <option key={name} value={name} />
              ))}
            </datalist>
            <Button type="submit">Load</Button>
          </>
        )}
      </fieldset>
    </form>
  );
}
