import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { flavorChoices } from '@/components/inventory/flavor-choices';
import { POLICY_GOAL_CHOICES } from '@/components/inventory/PolicyFields';
import { ReserveFields } from '@/components/plans/GoalFields';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import {
  Checkbox,
  FieldGroup,
  FieldRow,
  NumberField,
  SelectField,
  TextField,
} from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { AUTOMATIC_RANGES } from '@/lib/model/planning';
import { platformOf } from '@/lib/model/platforms';
import { count } from '@/lib/model/words';
import { listVms } from '@/lib/services/queries/vms';
import { savePlanningAction } from './actions';

export const metadata = { title: 'Planning settings' };

export default async function PlanningSettingsPage(props: PageProps<'cluster'>) {
  const { cluster, view } = await clusterPage(props);
  const { planning } = view.settings;
  const { automatic } = planning;
  const { vms } = await load((actor) => listVms(actor, cluster));
  const inDoubt = vms.filter(({ zoneInDoubt }) => zoneInDoubt).length;
  return (
    <>
      <PageHeader
        title="Planning settings"
        answer="What the standing recommendation works towards, and how plans are carried out."
      />
      <ActionForm
        needs="configure"
        action={savePlanningAction.bind(null, cluster)}
        revision={view.settingsRevision}
        className="max-w-2xl"
        footer={<Submit needs="configure">Save</Submit>}
      >
        <FieldGroup title="Standing recommendation">
          <FieldRow>
            <SelectField
              name="goal"
              label="Works towards"
              options={POLICY_GOAL_CHOICES}
              defaultValue={view.policy.goal}
              hint="This is part of the cluster's policy."
            />
            <NumberField
              name="maxMigrations"
              label="Most moves"
              required
              min={1}
              step={1}
              defaultValue={planning.maxMigrations}
            />
          </FieldRow>
          <SelectField
            name="flavor"
            label="Defragment for"
            options={[
              { value: '', label: 'A flavor that has run out, or soon will' },
              ...flavorChoices(view),
            ]}
            defaultValue={planning.flavor ?? ''}
          />
          <FieldRow>
            <ReserveFields name="reserve" view={view} />
            <NumberField
              name="idleWatts"
              label="An empty host draws (W)"
              required
              min={0}
              step={1}
              defaultValue={planning.idleWatts}
            />
          </FieldRow>
        </FieldGroup>
        <FieldGroup title="Run all: steps at once">
          <FieldRow>
            <NumberField
              name="perHost"
              label="On one host"
              required
              min={1}
              step={1}
              defaultValue={planning.perHost}
              hint="A migration counts on both of its hosts."
            />
            <NumberField
              name="perCluster"
              label="In the cluster"
              required
              min={1}
              step={1}
              defaultValue={planning.perCluster}
            />
          </FieldRow>
        </FieldGroup>
        {(inDoubt > 0 || planning.mayLeaveZones) && (
          <FieldGroup title="Zones">
            <Checkbox
              name="mayLeaveZones"
              label="Every VM may leave its zone, unless it is known to have asked for it"
              defaultChecked={planning.mayLeaveZones}
              hint={`For ${count(inDoubt, 'VM')} it is not known whether a zone was asked for. If one was, Nova refuses the move, and the VM stays where it is. This holds for every plan and migration, automatic ones too.`}
            />
          </FieldGroup>
        )}
        {!platformOf(view).hasScheduler && (
          <FieldGroup title="Local disks">
            <Checkbox
              name="mayCopyDisks"
              label="Every VM's local disks may be copied"
              defaultChecked={planning.mayCopyDisks}
              hint="This holds for every plan and migration, automatic ones too. The old files stay where they are."
            />
          </FieldGroup>
        )}
        <FieldGroup title="Automatic mode">
          <Checkbox
            name="automatic.enabled"
            label="Run the recommendation without asking"
            defaultChecked={automatic.enabled}
            hint="Live migrations only. When it consolidates, it also powers the empty hosts off."
          />
          <FieldRow>
            <TextField
              type="time"
              name="automatic.from"
              label="From (UTC)"
              defaultValue={automatic.from}
              hint="Equal times mean all day."
            />
            <TextField
              type="time"
              name="automatic.until"
              label="Until (UTC)"
              defaultValue={automatic.until}
            />
            <NumberField
              name="automatic.minGain"
              label="Least gain"
              required
              {...AUTOMATIC_RANGES.minGain}
              defaultValue={automatic.minGain}
              hint="Slots, hosts or points of spread."
            />
            <NumberField
              name="automatic.coolDownMinutes"
              label="Cool-down (minutes)"
              required
              {...AUTOMATIC_RANGES.coolDownMinutes}
              step={1}
              defaultValue={automatic.coolDownMinutes}
              hint="A VM that moved stays put this long, and a host that was switched on stays on."
            />
          </FieldRow>
        </FieldGroup>
      </ActionForm>
    </>
  );
}
