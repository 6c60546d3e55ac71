import type { Allocation } from '@/lib/model/allocation';
import type { Quota } from '@/lib/model/cluster';
import type { FlavorClass } from '@/lib/model/flavor-class';
import { QUOTA_LINES } from '../inventory/quota-lines';
import { Checkbox, FieldGroup, FieldRow, NumberField, TextField } from '../ui/fields';
import { describeLimit } from './words';

export function QuotaFields(props: {
  name: string;
  quota?: Quota;
  /** What the figures would replace, so that none is taken for an increase. */
  inForce?: Quota;
  hasEntitlement: boolean;
}) {
  const { name, quota, inForce, hasEntitlement } = props;
  // A limit that is set must stay in the form, or saving would lift it.
  const lines = QUOTA_LINES.filter(
    ({ key }) => key !== 'entitlementUnits' || hasEntitlement || quota?.[key] != null,
  );
  return (
    <FieldGroup title="Quota (empty is no limit)">
      <FieldRow>
        {lines.map(({ key, label, typedIn, format }) => {
          const limit = quota?.[key];
          return (
            <NumberField
              key={key}
              name={`${name}.${key}`}
              label={typedIn ? `${label} (${typedIn.unit})` : label}
              min={0}
              defaultValue={limit && limit / (typedIn?.size ?? 1)}
              hint={inForce && `Now ${describeLimit(inForce[key], format)}`}
            />
          );
        })}
      </FieldRow>
    </FieldGroup>
  );
}

export function ClassFields(props: {
  name: string;
  classes: Pick<FlavorClass, 'name' | 'description'>[];
  granted?: string[];
}) {
  const { name, classes, granted } = props;
  if (classes.length === 0) return null;
  return (
    <FieldGroup title="Classes granted on request">
      {classes.map((each) => (
        <Checkbox
          key={each.name}
          name={name}
          value={each.name}
          label={each.name}
          hint={each.description}
          defaultChecked={granted?.includes(each.name)}
        />
      ))}
    </FieldGroup>
  );
}

interface Props {
  allocation?: Allocation;
  inForce?: Quota;
  offer: { classes: Pick<FlavorClass, 'name' | 'description'>[]; hasEntitlement: boolean };
}

export function AllocationFields({ allocation, inForce, offer }: Props) {
  return (
    <>
      <QuotaFields
        name="allocation.quota"
        quota={allocation?.quota}
        inForce={inForce}
        hasEntitlement={offer.hasEntitlement}
      />
      <ClassFields
        name="allocation.classes"
        classes={offer.classes}
        granted={allocation?.classes}
      />
      <FieldGroup title="Dates (UTC)">
        <FieldRow>
          <TextField
            type="date"
            name="allocation.startsOn"
            label="Starts on"
            defaultValue={allocation?.startsOn ?? undefined}
            hint="Empty is as soon as it is approved."
          />
          <TextField
            type="date"
            name="allocation.endsOn"
            label="Ends on"
            defaultValue={allocation?.endsOn ?? undefined}
            hint="Empty is no end."
          />
        </FieldRow>
      </FieldGroup>
    </>
  );
}
