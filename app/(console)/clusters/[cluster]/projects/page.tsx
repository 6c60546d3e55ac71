import { load } from '@/app/_server/doors';
import { clusterPage, openSheet, type PageProps } from '@/app/_server/pages';
import { ClassFields, QuotaFields } from '@/components/allocations/AllocationFields';
import { END_COLUMN, nameColumn, quotaColumns } from '@/components/inventory/columns';
import { ItemSheet } from '@/components/inventory/ItemSheet';
import { withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { TextLink } from '@/components/ui/Button';
import { type Column, DataTable } from '@/components/ui/DataTable';
import { FieldRow, TextArea, TextField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { projectPath } from '@/lib/model/paths';
import { may } from '@/lib/model/permissions';
import { count } from '@/lib/model/words';
import { listMembers } from '@/lib/services/inventory/projects';
import type { ProjectSummary } from '@/lib/services/project-views';
import { listProjectUse } from '@/lib/services/queries/cluster';
import { deleteProjectAction, saveProjectAction } from './actions';

export const metadata = { title: 'Projects' };

export default async function ProjectsPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const sheet = await openSheet(cluster, 'projects', query);
  const project = sheet?.editing?.item;
  const people = project && (await load((actor) => listMembers(actor, cluster, project.name)));
  const grantable = view.settings.flavorClasses.filter(({ needsGrant }) => needsGrant);
  // A class that is open for now has no box, and its grant must outlast a save.
  const unshown = project?.classes.filter((name) => !grantable.some((each) => each.name === name));
  const projects = await load((actor) => listProjectUse(actor, cluster));
  const seesProjects = await load((actor) => may(actor, 'see-projects'));
  const membersView: Column<ProjectSummary> = {
    key: 'view',
    header: 'As its members see it',
    cell: ({ name }) => <TextLink href={projectPath(cluster, name)}>Open</TextLink>,
  };
  return (
    <>
      <PageHeader
        title="Projects"
        answer={`${count(view.projects.length, 'project')}. Every VM belongs to one, and counts against its quota while it holds room.`}
      >
        <ActionLink needs="configure" tone="primary" href={withQuery(paths.projects, { new: '' })}>
          New project
        </ActionLink>
      </PageHeader>
      <DataTable<ProjectSummary>
        label="projects"
        rows={projects}
        params={query}
        rowKey={({ name }) => name}
        empty={<Empty title="This cluster has no projects yet." text="A VM needs a project." />}
        columns={[
          nameColumn('Project', paths.projects),
          ...quotaColumns(projects, view.settings),
          { key: 'classes', header: 'Classes', value: ({ classes }) => classes.join(', ') },
          END_COLUMN,
          ...(seesProjects ? [membersView] : []),
        ]}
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
          <FieldRow>
            <TextArea
              name="managers"
              label="Managers"
              rows={3}
              defaultValue={people?.managers.join('\n')}
              hint="They may ask for more, and are told of decisions."
            />
            <TextArea
              name="members"
              label="Members"
              rows={3}
              defaultValue={people?.members.join('\n')}
              hint="The email addresses of users, one a line."
            />
          </FieldRow>
          <QuotaFields
            name="quota"
            quota={project?.quota}
            hasEntitlement={view.settings.entitlementLevels !== null}
          />
          {!project && (
            <p className="text-xs text-muted">
              A trial project, named pt-…, gets 4 vCPUs and 4 GiB unless you enter more.
            </p>
          )}
          <ClassFields name="classes" classes={grantable} granted={project?.classes} />
          {unshown?.map((name) => (
            <input key={name} type="hidden" name="classes" value={name} />
          ))}
          <TextField
            type="date"
            name="endsOn"
            label="Ends on"
            defaultValue={project?.endsOn ?? undefined}
            hint="After this day, in UTC, no VM can start. Running VMs stay."
          />
        </ItemSheet>
      )}
    </>
  );
}
