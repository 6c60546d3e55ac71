import { clusterPage, type PageProps } from '@/app/_server/pages';
import { PolicyFields } from '@/components/inventory/PolicyFields';
import { param, withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { Badge, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { SavedNotice } from '@/components/ui/SavedNotice';
import { Tabs } from '@/components/ui/Tabs';
import { presetOf, presetsFor } from '@/lib/scheduler/presets';
import { describeUnmodelled, filtersWithoutRule } from '@/lib/scheduler/unmodelled';
import { savePolicyAction } from './actions';
import { PciAliases } from './PciAliases';

export const metadata = { title: 'Policy' };

export default async function PolicyPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const saved = param(query, 'saved');
  const chosen = presetsFor(view).find((preset) => preset.id === param(query, 'preset'));
  const { policyAssumed, priorityEnforced } = view.settings;
  const unmodelledFilters = filtersWithoutRule(view.settings);
  const inForce = presetOf(view.policy);
  const tabs = [
    { label: 'In force', href: paths.policy, current: !chosen },
    ...presetsFor(view).map((preset) => ({
      label: preset.label,
      href: withQuery(paths.policy, { preset: preset.id }),
      current: preset === chosen,
    })),
  ];
  return (
    <>
      <PageHeader
        title="Policy"
        badges={policyAssumed && <Badge tone="warn">Assumed</Badge>}
        answer={`Filters rule hosts out, and weighers rank the rest. This cluster follows ${inForce ? `the preset “${inForce.label}”` : 'a policy of its own'}.`}
      />
      {saved && <SavedNotice key={`saved ${saved}`}>The policy is saved.</SavedNotice>}
      {policyAssumed && (
        <Notice tone="warn">
          Nova does not tell its scheduler's settings, so this policy is assumed.{' '}
          <TextLink href={paths.import} className="underline">
            Import the controller's nova.conf
          </TextLink>{' '}
          to read its filters and multipliers.
        </Notice>
      )}
      {unmodelledFilters.length > 0 && (
        <Notice>
          {describeUnmodelled(unmodelledFilters)} Each answer that this could change says so.
        </Notice>
      )}
      {view.cloud?.reportsPolicy && (
        <Notice>
          This policy was read from the engine, and is replaced whenever it changes there. Edits
          here steer only Headroom.
        </Notice>
      )}
      {view.cloud?.runsNova && (
        <Notice>
          Some advisory rules can be{' '}
          <TextLink href={paths.enforcement} className="underline">
            enforced on the cloud
          </TextLink>
          .
        </Notice>
      )}
      {!priorityEnforced && (
        <Notice>
          CPU priority is not enforced by this cloud. If it runs openEuler's Nova with Skylark, say
          so in the{' '}
          <TextLink href={paths.settings} className="underline">
            settings
          </TextLink>
          .
        </Notice>
      )}
      <Section
        title="Start from"
        note={chosen && `${chosen.summary} Nothing changes until you save.`}
      >
        <Tabs label="Presets" tabs={tabs} />
      </Section>
      <ActionForm
        needs="configure"
        key={`${saved} ${chosen?.id}`}
        action={savePolicyAction.bind(null, cluster)}
        revision={view.settingsRevision}
        footer={<Submit>Check and save</Submit>}
      >
        <PolicyFields policy={chosen?.policy ?? view.policy} settings={view.settings} />
      </ActionForm>
      <PciAliases aliases={view.settings.pciAliases} />
    </>
  );
}
