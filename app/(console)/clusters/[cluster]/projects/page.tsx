import { load } from '@/app/_server/doors';
import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { nameColumn } from '@/components/inventory/name-column';
import { QUOTA_COLUMNS } from '@/components/inventory/quota-columns';
import { QUOTA_LINES } from '@/components/inventory/quota-lines';
import { withQuery } from '@/components/paths';
import { ButtonLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { FieldGroup, FieldRow, NumberField, TextArea, TextField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { count } from '@/lib/model/words';
import { listMembers } from '@/lib/services/inventory/projects';
import { type ProjectSummary, summarise } from '@/lib/services/project-views';
import { deleteProjectAction, saveProjectAction } from './actions';

export const metadata = { title: 'Projects' };

export default async function ProjectsPage(props: PageProps<'cluster'>) {
  const { cluster, state, paths, query } = await clusterPage(props);
  const sheet = await openSheet(cluster, 'projects', query);
  const project = sheet?.editing?.item;
  const members = project ? await load((actor) => listMembers(actor, cluster, project.name)) : [];
  return (
    <>
      <PageHeader
        title="Projects"
        answer={`${count(state.projects.size, 'project')}. Every VM belongs to one, and counts against its quota while it holds room.`}
      >
        <ButtonLink tone="primary" href={withQuery(paths.projects, { new: '' })}>
          New project
        </ButtonLink>
      </PageHeader>
      <DataTable<ProjectSummary>
        label="projects"
        rows={state.catalog.projects.map(({ name }) => summarise(state, name))}
        params={query}
        rowKey={({ name }) => name}
        empty={<Empty title="This cluster has no projects yet." text="A VM needs a project." />}
        columns={[nameColumn('Project', paths.projects), ...QUOTA_COLUMNS]}
      />
      {sheet && (
        <ItemSheet
          noun="project"
          {...sheet}
          closeHref={paths.projects}
          save={saveProjectAction.bind(null, cluster)}
          remove={deleteProjectAction.bind(null, cluster)}
          consequence="Its members lose sight of it. It must have no VMs."
        >
          <TextField name="description" label="Description" defaultValue={project?.description} />
          <TextArea
            name="members"
            label="Members"
            rows={3}
            defaultValue={members.join('\n')}
            hint="The email addresses of users, one a line."
          />
          <FieldGroup title="Quota (empty is no limit)">
            <FieldRow>
              {QUOTA_LINES.map(({ key, label, unit }) => (
                <NumberField
                  key={key}
                  name={`quota.${key}`}
                  label={unit ? `${label} (${unit})` : label}
                  defaultValue={project?.quota[key]}
                />
              ))}
            </FieldRow>
          </FieldGroup>
        </ItemSheet>
      )}
    </>
  );
}
