import type { FormReader } from '@/app/_server/form';
import { param, type SearchParams } from '@/components/paths';
import { type Choice, FieldRow, NumberField, SelectField } from '@/components/ui/fields';
import { HORIZON_DAYS, USUAL_DAYS_AHEAD } from '@/lib/capacity/forecast/trend';
import { attempt, invalid } from '@/lib/model/errors';
import { readTypedNumber } from '@/lib/model/numbers';

/* What Hosts needed and the report both ask: which hosts could be bought, and for how long ahead. */

const KIND_FIELDS = ['', '2', '3', '4'];
const USUAL_SPARES = 1;

export function PurchaseFields({ kinds, query }: { kinds: Choice[]; query: SearchParams }) {
  return (
    <>
      {KIND_FIELDS.slice(0, Math.max(1, kinds.length)).map((number) => (
        <div key={number} className="grid grid-cols-[minmax(0,1fr)_7rem] gap-3">
          <SelectField
            name={`like${number}`}
            label={number ? `Kind ${number}` : 'Hosts like'}
            options={[
              { value: '', label: number ? 'None' : 'The commonest kind for each flavor' },
              ...kinds,
            ]}
            defaultValue={param(query, `like${number}`)}
          />
          <NumberField
            name={`price${number}`}
            label={number ? `Price ${number}` : 'Price'}
            defaultValue={readNumber(param(query, `price${number}`))}
          />
        </div>
      ))}
      <FieldRow>
        <NumberField
          name="days"
          label="Days ahead"
          step={1}
          min={1}
          max={HORIZON_DAYS}
          defaultValue={readNumber(param(query, 'days')) ?? USUAL_DAYS_AHEAD}
        />
        <NumberField
          name="spares"
          label="Spares of each kind"
          step={1}
          min={0}
          max={10}
          defaultValue={readNumber(param(query, 'spares')) ?? USUAL_SPARES}
        />
      </FieldRow>
    </>
  );
}

function readNumber(text: string | undefined): number | undefined {
  const number = attempt(() => (text ? readTypedNumber(text, '') : undefined));
  return number.error ? undefined : number.value;
}

export function readPurchase(form: FormReader) {
  const kinds = KIND_FIELDS.flatMap((number) => {
    const [like, price] = [form.optional(`like${number}`), form.number(`price${number}`)];
    if (!like && price !== undefined) throw invalid('Choose the kind of host that a price is for.');
    return like ? { like, price } : [];
  });
  return {
    kinds,
    days: form.number('days') ?? USUAL_DAYS_AHEAD,
    spares: form.number('spares') ?? USUAL_SPARES,
  };
}
