import { DEFAULT_HOLD_MINUTES } from '@/lib/model/room-hold';
import { SelectField } from '../ui/fields';

const TIMES = [
  { value: '15', label: '15 minutes' },
  { value: '60', label: '1 hour' },
  { value: '240', label: '4 hours' },
  { value: '1440', label: '1 day' },
  { value: '4320', label: '3 days' },
];

export function HoldTimeField() {
  return (
    <SelectField
      name="minutes"
      label="Hold the room for"
      options={TIMES}
      defaultValue={DEFAULT_HOLD_MINUTES}
    />
  );
}
