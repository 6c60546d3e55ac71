import type { ClusterSettings, Policy } from '@/lib/model/cluster';
import { platformOf } from '@/lib/model/platforms';
import { FILTERS } from '@/lib/scheduler/filters';
import { PROPERTIES } from '@/lib/scheduler/policy';
import { propertyValue } from '@/lib/scheduler/rule';
import { WEIGHERS } from '@/lib/scheduler/weighers';
import { Checkbox, FieldGroup, NumberField, SelectField } from '../ui/fields';
import { Badge } from '../ui/layout';

const SELECTORS = [
  { value: 'scaled', label: 'Sum of values scaled to 0–1, as Nova does' },
  { value: 'ranked', label: 'Sum of ranks, as oVirt does' },
];

export const POLICY_GOAL_CHOICES = [
  { value: 'none', label: 'Nothing' },
  { value: 'defragment', label: 'Defragment: more slots for large VMs' },
  { value: 'consolidate', label: 'Consolidate: empty hosts, to save power' },
  { value: 'balance', label: 'Balance: even hosts, and no broken affinity' },
];

/** Built from the rules themselves, so that a new filter or weigher shows up with no change here. */
export function PolicyFields({ policy, settings }: { policy: Policy; settings: ClusterSettings }) {
  const platform = platformOf({ settings });
  const enforces = platform.hasScheduler
    ? [...platform.enforces, ...(settings.enforced ?? [])]
    : FILTERS.map(({ id }) => id);
  const alwaysOn = (isEnforced: boolean) =>
    FILTERS.filter(({ optional, id }) => !optional && enforces.includes(id) === isEnforced)
      .map(({ label }) => label)
      .join(', ');
  return (
    <div className="grid gap-x-10 gap-y-4 lg:grid-cols-2">
      <FieldGroup title="Filters">
        {FILTERS.filter((filter) => filter.optional).map(({ id, label, summary }) => (
          <Checkbox
            key={id}
            name="filters"
            value={id}
            label={label}
            defaultChecked={policy.filters.includes(id)}
            hint={
              <>
                {!enforces.includes(id) && <Badge>Advisory</Badge>} {summary}
              </>
            }
          />
        ))}
        <p className="text-xs text-muted">Always on: {alwaysOn(true)}.</p>
        <p className="text-xs text-muted">Always on, and advisory: {alwaysOn(false)}.</p>
        <p className="text-xs text-muted">
          Only Headroom applies an advisory rule. Other clients of the cloud bypass it.
        </p>
      </FieldGroup>
      <div className="space-y-4">
        <FieldGroup title="Weighers and their factors">
          {WEIGHERS.map(({ id, label, summary }) => (
            <div key={id} className="flex items-start justify-between gap-4">
              <Checkbox
                name="weighers"
                value={id}
                label={label}
                hint={summary}
                defaultChecked={id in policy.weighers}
              />
              <input
                name={`factor.${id}`}
                aria-label={`Factor of ${label}`}
                defaultValue={policy.weighers[id] ?? 1}
                className="control w-20 shrink-0"
              />
            </div>
          ))}
          <SelectField
            name="selector"
            label="Total"
            options={SELECTORS}
            defaultValue={policy.selector}
          />
        </FieldGroup>
        <FieldGroup title="Standing recommendation">
          <SelectField
            name="goal"
            label="Works towards"
            options={POLICY_GOAL_CHOICES}
            defaultValue={policy.goal}
          />
        </FieldGroup>
        <FieldGroup title="Properties">
          <div className="grid gap-3 sm:grid-cols-2">
            {[...PROPERTIES.values()].map((property) => (
              <NumberField
                key={property.key}
                name={`properties.${property.key}`}
                label={property.label}
                hint={property.key}
                min={property.min}
                max={property.max}
                step={property.isWhole ? 1 : undefined}
                defaultValue={propertyValue(policy, property)}
              />
            ))}
          </div>
        </FieldGroup>
      </div>
    </div>
  );
}
