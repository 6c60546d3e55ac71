import { Info } from 'luxon';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { param } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import {
  Checkbox,
  type Choice,
  FieldGroup,
  FieldRow,
  NumberField,
  SelectField,
  TextField,
} from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { itemAt, nameOf } from '@/lib/model/collections';
import { traitsOf } from '@/lib/model/host';
import { platformOf } from '@/lib/model/platforms';
import { WEEKDAYS } from '@/lib/model/window';
import { runTermsSchema } from '@/lib/planner/rolling/request';
import { createRunAction } from '../actions';

export const metadata = { title: 'New maintenance run' };

const anyOf = (names: string[]): Choice[] => [{ value: '', label: 'Any' }, ...names];

export default async function NewRunPage(props: PageProps<'cluster'>) {
  const { cluster, view, query } = await clusterPage(props);
  const traits = [...new Set(view.hosts.flatMap(traitsOf))].sort();
  const defaults = runTermsSchema.parse({ hosts: [], reason: '…' });
  return (
    <>
      <PageHeader
        title="New maintenance run"
        answer="Headroom plans the waves for you to review. Nothing moves until you start the run."
      />
      <ActionForm
        className="max-w-2xl"
        action={createRunAction.bind(null, cluster)}
        footer={<Submit>Plan the waves</Submit>}
      >
        <TextField
          name="reason"
          label="Reason"
          required
          placeholder="Kernel update, CHG-1042"
          hint="It names the run, and the cloud shows it for each host that is disabled."
        />
        <FieldGroup title="Hosts">
          <TextField
            name="hosts"
            label="Names"
            defaultValue={param(query, 'hosts')}
            hint="Such as cmp-04 or cmp-[01-08]. A host must match everything that you fill in here."
          />
          <FieldRow>
            <SelectField
              name="aggregate"
              label="Aggregate"
              options={anyOf(view.aggregates.map(nameOf))}
            />
            {platformOf(view).hasZones && (
              <SelectField name="zone" label="Zone" options={anyOf(view.zones)} />
            )}
            <SelectField name="trait" label="Trait" options={anyOf(traits)} />
          </FieldRow>
          <Checkbox
            name="allHosts"
            label="The whole cluster"
            hint="Tick this if you fill in nothing above."
          />
        </FieldGroup>
        <FieldGroup title="Limits">
          <FieldRow>
            <NumberField
              name="maxHostsOut"
              label="Hosts out at once"
              required
              min={1}
              step={1}
              defaultValue={defaults.maxHostsOut}
            />
            {platformOf(view).hasZones && (
              <NumberField
                name="maxHostsOutPerZone"
                label="Of those, in one zone"
                min={1}
                step={1}
                placeholder="No limit"
              />
            )}
            <NumberField
              name="maxMovesPerProject"
              label="Moves at once in a project"
              min={1}
              step={1}
              placeholder="No limit"
            />
          </FieldRow>
          <Checkbox
            name="failureReserve"
            label="Keep room for a host failure"
            defaultChecked
            hint="While a wave is out, the other hosts can still take the VMs of any one of them."
          />
        </FieldGroup>
        <Schedule />
        <FieldGroup title="Handing a host over">
          <FieldRow>
            <NumberField
              name="hostMinutes"
              label="Minutes of work on a host"
              required
              min={1}
              step={1}
              defaultValue={defaults.hostMinutes}
              hint="For the estimate."
            />
            <NumberField
              name="patienceMinutes"
              label="Pause after (minutes)"
              required
              min={1}
              step={1}
              defaultValue={defaults.patienceMinutes}
              hint="If a host is not back by then."
            />
          </FieldRow>
          <TextField
            name="webhook.url"
            label="Webhook address"
            type="url"
            hint="It is told of each empty host, and calls back when that is done. Without it, you mark each host as done."
          />
          <TextField
            name="webhook.secret"
            label="Webhook secret"
            type="password"
            hint="At least 16 characters. Each request is signed with it."
          />
        </FieldGroup>
      </ActionForm>
    </>
  );
}

function Schedule() {
  return (
    <FieldGroup title="When">
      <FieldRow>
        <SelectField
          name="timeZone"
          label="Time zone"
          options={[...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])]}
        />
        <TextField
          name="startAt"
          label="Not before"
          type="datetime-local"
          hint="Empty is as soon as it is started."
        />
      </FieldRow>
      <FieldRow>
        <TextField
          name="window.from"
          label="Window opens"
          type="time"
          hint="Empty is at any hour."
        />
        <TextField name="window.until" label="Window closes" type="time" />
      </FieldRow>
      <fieldset className="flex flex-wrap gap-x-4 gap-y-2">
        <legend className="mb-1 text-xs font-medium">Days on which the window opens</legend>
        {WEEKDAYS.map((day, index) => (
          <Checkbox
            key={day}
            name="window.days"
            value={day}
            label={itemAt(Info.weekdays('short', { locale: 'en' }), index)}
            defaultChecked
          />
        ))}
      </fieldset>
    </FieldGroup>
  );
}
