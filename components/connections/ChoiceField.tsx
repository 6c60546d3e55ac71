'use client';

import { useState } from 'react';
import type { HostKey } from '@/lib/model/connection-view';
import { SelectField, TextField } from '../ui/fields';

interface Choice {
  id: string;
  name: string;
}

/** What a test of the connection found in the cloud. */
export type Choices = Partial<Record<'images' | 'networks' | 'clusters', Choice[]>> & {
  hostKeys?: HostKey[];
};

interface Props {
  name: string;
  label: string;
  hint: string;
  /** What leaving it empty means. */
  none: string;
  choices: Choice[] | undefined;
  defaultValue: string | null | undefined;
}

/** Takes text until the cloud has listed what there is to choose from. */
export function ChoiceField({ none, choices, defaultValue, ...field }: Props) {
  const [value, setValue] = useState(defaultValue ?? '');
  const shared = {
    ...field,
    value,
    onChange: (event: { target: { value: string } }) => setValue(event.target.value),
  };
  if (!choices) return <TextField {...shared} placeholder={none} />;

  const listed = choices.map(({ id, name }) => ({ value: id, label: name }));
  const isUnlisted = value !== '' && !choices.some(({ id }) => id === value);
  const unlisted = isUnlisted ? [{ value, label: `${value} (not in the cloud)` }] : [];
  return <SelectField {...shared} options={[{ value: '', label: none }, ...listed, ...unlisted]} />;
}
