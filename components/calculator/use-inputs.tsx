'use client';

import { parseAsString, useQueryStates } from 'nuqs';
import type { HeadroomError } from '@/lib/model/errors';
import { readDecimal } from '@/lib/model/numbers';
import { Checkbox, TextField } from '../ui/fields';

export function toNumber(text: string): number {
  return readDecimal(text) ?? Number.NaN;
}

/** A calculator's inputs. They live in the address, as typed, where they differ from `defaults`. */
export function useInputs<Name extends string>(
  defaults: Record<Name, string | number | boolean | null>,
) {
  const names = Object.keys(defaults) as Name[];
  const parsers = Object.fromEntries(
    names.map((name) => [name, parseAsString.withDefault(String(defaults[name] ?? ''))]),
  );
  const [values, setValues] = useQueryStates(parsers);
  const text = (name: Name) => values[name] ?? '';
  const set = (name: Name, value: string) => void setValues({ [name]: value });
  const flag = (name: Name) => text(name) === 'true';

  return {
    text,
    set,
    flag,
    number: (name: Name) => toNumber(text(name)),
    /** Null for an empty field. */
    optional: (name: Name) => (text(name).trim() === '' ? null : toNumber(text(name))),
    field: (name: Name, label: string, error: HeadroomError | undefined, hint?: string) => (
      <TextField
        key={name}
        name={name}
        label={label}
        hint={hint}
        inputMode="decimal"
        value={text(name)}
        aria-invalid={error?.field === name}
        onChange={(event) => set(name, event.target.value)}
      />
    ),
    checkbox: (name: Name, label: string, hint?: string) => (
      <Checkbox
        name={name}
        label={label}
        hint={hint}
        checked={flag(name)}
        onChange={(event) => set(name, String(event.target.checked))}
      />
    ),
  };
}
