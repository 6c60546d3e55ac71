import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { formatPairs } from '@/components/inventory/pairs';
import { param } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ButtonLink } from '@/components/ui/Button';
import { Checkbox, FieldGroup, FieldRow, NumberField, TextArea } from '@/components/ui/fields';
import { PageHeader } from '@/components/ui/layout';
import { SavedNotice } from '@/components/ui/SavedNotice';
import { ALERT_KINDS, ALERT_LABELS, type AlertKind } from '@/lib/model/alert';
import { viewAlertRules } from '@/lib/services/alerts/rules';
import { saveAlertRulesAction } from './actions';

export const metadata = { title: 'Alert rules' };

const HINTS: Record<AlertKind, string> = {
  'host-down': 'A host does not answer, or is off with running VMs on it.',
  'serious-finding': 'VMs are harmed, or cannot start.',
  'few-slots': 'Fewer VMs of a flavor fit than its threshold.',
  'running-out': 'The forecast expects a pool to be full soon.',
  'sync-failing': 'The cloud cannot be read.',
  'plan-failed': 'Until it is tried again, planned again or discarded.',
  waiting:
    'An approval, a plan or run that has paused, a host that is handed over, or an unknown outcome.',
};

export default async function AlertRulesPage(props: PageProps<'cluster'>) {
  const { cluster, view, query } = await clusterPage(props);
  const rules = await load((actor) => viewAlertRules(actor, cluster));
  const saved = param(query, 'saved');
  const whole = { step: 1, required: true };
  return (
    <>
      <PageHeader
        title="Alert rules"
        answer="When this cluster raises an alert. Each is sent once when it begins, and once when it ends."
      >
        <ButtonLink href="/alerts">Open alerts</ButtonLink>
      </PageHeader>
      {saved && <SavedNotice key={`saved ${saved}`}>The rules are saved.</SavedNotice>}
      <ActionForm
        needs="configure"
        key={saved}
        action={saveAlertRulesAction.bind(null, cluster)}
        revision={view.settingsRevision}
        className="max-w-2xl"
        footer={<Submit>Save</Submit>}
      >
        <FieldGroup title="Raise an alert for">
          {ALERT_KINDS.map((kind) => (
            <Checkbox
              key={kind}
              name={kind}
              label={ALERT_LABELS[kind]}
              hint={HINTS[kind]}
              defaultChecked={!rules.off.includes(kind)}
            />
          ))}
        </FieldGroup>
        <FieldGroup title="Thresholds">
          <FieldRow>
            <NumberField
              name="leastSlots"
              label="Fewer slots than"
              min={0}
              defaultValue={rules.leastSlots}
              {...whole}
            />
            <NumberField
              name="forecastDays"
              label="Runs out within (days)"
              min={1}
              max={365}
              defaultValue={rules.forecastDays}
              {...whole}
            />
            <NumberField
              name="failedSyncs"
              label="Failed syncs in a row"
              min={1}
              defaultValue={rules.failedSyncs}
              {...whole}
            />
          </FieldRow>
          <TextArea
            name="leastSlotsByFlavor"
            label="Other thresholds for some flavors"
            rows={3}
            defaultValue={formatPairs(rules.leastSlotsByFlavor)}
            hint="One flavor=slots a line. With 0, a flavor raises no alert."
          />
        </FieldGroup>
      </ActionForm>
    </>
  );
}
