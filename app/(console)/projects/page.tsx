import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { END_COLUMN, quotaColumns } from '@/components/inventory/columns';
import { ActionLink } from '@/components/ui/ActionLink';
import { TextLink } from '@/components/ui/Button';
import { DataTable } from '@/components/ui/DataTable';
import { Empty, PageHeader } from '@/components/ui/layout';
import { sum } from '@/lib/model/collections';
import { projectPath } from '@/lib/model/paths';
import { count } from '@/lib/model/words';
import { listProjects, type ProjectSummary } from '@/lib/services/project-views';

export const metadata = { title: 'Projects' };

export default async function ProjectsPage({ searchParams }: PageProps) {
  const projects = await load(listProjects);
  const vms = sum(projects, (project) => project.used.vms);
  return (
    <>
      <PageHeader
        title="Projects"
        answer={`You can see ${count(projects.length, 'project')}, with ${count(vms, 'VM')} counted against quota.`}
      >
        <ActionLink needs="file-requests" href="/requests/new">
          Request a project
        </ActionLink>
      </PageHeader>
      <DataTable<ProjectSummary>
        label="projects"
        rows={projects}
        params={await searchParams}
        rowKey={({ cluster, name }) => projectPath(cluster, name)}
        empty={
          <Empty
            title="You are in no project yet."
            text="Request one, or have an administrator add you to one."
          />
        }
        columns={[
          {
            key: 'name',
            header: 'Project',
            value: ({ name }) => name,
            cell: ({ cluster, name }) => (
              <TextLink href={projectPath(cluster, name)}>{name}</TextLink>
            ),
          },
          { key: 'cluster', header: 'Cluster', value: ({ cluster }) => cluster },
          ...quotaColumns(projects),
          END_COLUMN,
        ]}
      />
    </>
  );
}
