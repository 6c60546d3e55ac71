import { ItemSheet } from '@/components/inventory/ItemSheet';
import { clusterPaths, param, type SearchParams, withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Checkbox, FieldRow, NumberField, SelectField, TextField } from '@/components/ui/fields';
import { Empty, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { SavedNotice } from '@/components/ui/SavedNotice';
import type { ClusterView } from '@/lib/model/cluster-view';
import type { FlavorClass } from '@/lib/model/flavor-class';
import { listNames } from '@/lib/model/words';
import { deleteClassAction, saveClassAction, saveUseReviewAction } from './actions';

const JUDGES = [
  { value: 'cpu', label: 'Mean CPU' },
  { value: 'memory', label: 'Peak memory' },
];

export function Classes({ view, query }: { view: ClusterView; query: SearchParams }) {
  const { name: cluster, settingsRevision, classes } = view;
  const path = (more = {}) => withQuery(clusterPaths(cluster).flavors, { tab: 'classes', ...more });
  const edited = classes.find(({ name }) => name === param(query, 'edit'));
  const { useReview } = view.settings;
  const grantees = ({ name }: FlavorClass) =>
    view.projects
      .filter((project) => project.classes.includes(name))
      .map((project) => project.name);
  // A cloud can enforce a grant only on a private flavor.
  const unenforced = view.flavors.filter(
    (flavor) =>
      !flavor.projects &&
      classes.some(({ name, needsGrant }) => needsGrant && name === flavor.class),
  );
  return (
    <>
      {view.cloud && unenforced.length > 0 && (
        <Notice tone="warn">
          The cloud offers {listNames(unenforced.map(({ name }) => name))} to everyone. Their grants
          are advisory: only starts through Headroom are refused.
        </Notice>
      )}
      <DataTable<FlavorClass>
        label="classes"
        rows={classes}
        params={query}
        rowKey={({ name }) => name}
        empty={<Empty title="This cluster has no classes." />}
        columns={[
          {
            key: 'name',
            header: 'Class',
            value: ({ name }) => name,
            cell: ({ name }) => <TextLink href={path({ edit: name })}>{name}</TextLink>,
          },
          { key: 'description', header: 'Description', value: ({ description }) => description },
          {
            key: 'flavors',
            header: 'Flavors',
            value: ({ name }) => view.flavors.filter((flavor) => flavor.class === name).length,
          },
          {
            key: 'access',
            header: 'Who may use it',
            value: (each) =>
              each.needsGrant
                ? `On request: ${listNames(grantees(each), 4) || 'nobody yet'}`
                : 'Everyone',
          },
        ]}
      />
      <Section
        title="Use review"
        note="A project is listed for poor use of a granted class when it stays under that class's threshold."
      >
        {'saved' in query && <SavedNotice key={`saved ${settingsRevision}`}>Saved.</SavedNotice>}
        <ActionForm
          key={settingsRevision}
          action={saveUseReviewAction.bind(null, cluster)}
          revision={settingsRevision}
          className="max-w-xl"
          footer={<Submit tone="plain">Save thresholds</Submit>}
        >
          <FieldRow>
            <NumberField
              name="cpuPercent"
              label="Mean CPU (%)"
              min={0}
              max={100}
              defaultValue={useReview.cpuPercent}
            />
            <NumberField
              name="memoryPercent"
              label="Peak memory (%)"
              min={0}
              max={100}
              defaultValue={useReview.memoryPercent}
            />
            <NumberField
              name="days"
              label="Period (days)"
              min={1}
              max={90}
              step={1}
              defaultValue={useReview.days}
            />
          </FieldRow>
        </ActionForm>
      </Section>
      {(edited || 'new' in query) && (
        <ItemSheet
          noun="class"
          editing={edited && { item: edited, revision: settingsRevision }}
          closeHref={path()}
          save={saveClassAction.bind(null, cluster)}
          remove={deleteClassAction.bind(null, cluster)}
          consequence="Its grants go with it. It must have no flavors."
        >
          <TextField
            name="description"
            label="Description"
            defaultValue={edited?.description}
            hint="Tenants read this. VMs of a class named spot can be evicted for any other."
          />
          <Checkbox
            name="needsGrant"
            label="Granted on request"
            defaultChecked={edited?.needsGrant}
            hint="Projects without a grant can then start no VM of it. Running VMs stay."
          />
          <SelectField
            name="judgedBy"
            label="The use review looks at"
            options={JUDGES}
            defaultValue={edited?.judgedBy}
          />
          {view.cloud?.runsNova && (
            <FieldRow>
              <NumberField
                name="diskIops"
                label="Disk limit (IOPS)"
                min={1}
                step={1}
                defaultValue={edited?.diskIops}
                hint="Its flavors get these under Enforcement."
              />
              <NumberField
                name="diskMiBPerSecond"
                label="Disk limit (MiB/s)"
                min={1}
                step={1}
                defaultValue={edited?.diskMiBPerSecond}
              />
            </FieldRow>
          )}
        </ItemSheet>
      )}
    </>
  );
}
