import { load } from '@/app/_server/doors';
import { formatPairs } from '@/components/inventory/pairs';
import {
  Checkbox,
  FieldGroup,
  FieldRow,
  NumberField,
  SelectField,
  TextArea,
  TextField,
} from '@/components/ui/fields';
import type { ClusterView } from '@/lib/model/cluster-view';
import type { Flavor } from '@/lib/model/flavor';
import { ENTITLEMENT_SPECS } from '@/lib/scheduler/entitlement';
import { sampleHosts } from '@/lib/services/queries/cluster';
import { PackingPreview } from './PackingPreview';
import { hasOwnField, SPEC_GROUPS, type SpecField, TRAIT_PREFIX, TRAIT_RULES } from './spec-fields';

export async function FlavorFields({ view, flavor }: { view: ClusterView; flavor?: Flavor }) {
  const specs = Object.entries(flavor?.extraSpecs ?? {});
  const traits = (rule: string) =>
    specs.flatMap(([key, value]) =>
      key.startsWith(TRAIT_PREFIX) && value === rule ? key.slice(TRAIT_PREFIX.length) : [],
    );
  const levels = view.settings.entitlementLevels;
  const withLevels = (field: SpecField) =>
    levels && field.key === ENTITLEMENT_SPECS[0]
      ? { ...field, options: Object.keys(levels) }
      : field;
  const owners = flavor?.followsClass ? undefined : flavor?.projects;
  return (
    <>
      <FieldRow>
        <SelectField
          name="class"
          label="Class"
          options={view.classes.map(({ name }) => name)}
          defaultValue={flavor?.class}
        />
        <NumberField name="vcpus" label="vCPUs" required defaultValue={flavor?.vcpus} />
        <NumberField
          name="memoryMiB"
          label="Memory (MiB)"
          required
          defaultValue={flavor?.memoryMiB}
        />
        <NumberField
          name="diskGiB"
          label="Root disk (GiB)"
          defaultValue={flavor?.diskGiB ?? 0}
          hint="On OpenStack, 0 suits only servers that boot from a volume."
        />
        <NumberField
          name="ephemeralGiB"
          label="Ephemeral disk (GiB)"
          defaultValue={flavor?.ephemeralGiB ?? 0}
        />
      </FieldRow>
      {Object.entries(SPEC_GROUPS).map(([title, fields]) => (
        <FieldGroup key={title} title={title}>
          <FieldRow>
            {fields.map((field) => (
              <Spec
                key={field.key}
                field={withLevels(field)}
                value={flavor?.extraSpecs[field.key] ?? ''}
              />
            ))}
          </FieldRow>
        </FieldGroup>
      ))}
      <FieldRow>
        {TRAIT_RULES.map((rule) => (
          <TextField
            key={rule}
            name={`traits.${rule}`}
            label={`Traits ${rule}`}
            defaultValue={traits(rule).join(', ')}
          />
        ))}
      </FieldRow>
      <TextArea
        name="extraSpecs"
        label="Other extra specs"
        rows={3}
        placeholder="aggregate_instance_extra_specs:pool=compute"
        defaultValue={formatPairs(
          Object.fromEntries(specs.filter(([key, value]) => !hasOwnField(key, value))),
        )}
        hint="One key=value a line, as in Nova."
      />
      <FieldGroup title="Who may use it">
        <Checkbox
          name="isPrivate"
          label="Private"
          defaultChecked={owners !== undefined}
          hint="Only the projects below, and only if its class allows them."
        />
        <TextArea
          name="projects"
          label="Projects"
          rows={2}
          defaultValue={owners?.join('\n')}
          hint="One a line."
        />
        {flavor && (
          <Checkbox
            name="retired"
            label="Retired"
            defaultChecked={flavor.retired}
            hint="Its VMs keep it, and no new VM can have it."
          />
        )}
      </FieldGroup>
      <PackingPreview kinds={await load((actor) => sampleHosts(actor, view.name))} />
    </>
  );
}

function Spec({
  field: { key, label, options, placeholder },
  value,
}: {
  field: SpecField;
  value: string;
}) {
  const common = { name: `spec.${key}`, label, title: key, defaultValue: value };
  if (!options) return <TextField {...common} placeholder={placeholder} />;
  const known = value === '' || options.includes(value) ? options : [...options, value];
  return <SelectField {...common} options={[{ value: '', label: 'not set' }, ...known]} />;
}
