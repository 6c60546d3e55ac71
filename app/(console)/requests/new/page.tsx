import { load } from '@/app/_server/doors';
import type { PageProps } from '@/app/_server/pages';
import { AllocationFields } from '@/components/allocations/AllocationFields';
import { param, withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ButtonLink } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import { type Allocation, allocationSchema } from '@/lib/model/allocation';
import { addDays, dateOf } from '@/lib/model/dates';
import { listOffers } from '@/lib/services/allocations/clusters';
import { findWaitingRequest } from '@/lib/services/allocations/view';
import { viewProject } from '@/lib/services/project-views';
import { fileRequestAction } from '../actions';
import { Justification } from '../History';

export const metadata = { title: 'New request' };

function modestStart(): Allocation {
  return allocationSchema.parse({
    quota: { vms: 8, vcpus: 16, memoryMiB: 65_536 },
    endsOn: addDays(dateOf(new Date()), 365),
  });
}

export default async function NewRequestPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const offers = await load(listOffers);
  const offer = offers.find(({ name }) => name === param(query, 'cluster')) ?? offers[0];
  if (!offer) {
    return (
      <>
        <PageHeader title="Request a project" />
        <Empty title="There is no cluster to have a project in yet." />
      </>
    );
  }
  const name = param(query, 'project');
  const project = name
    ? await load((actor) => viewProject(actor, param(query, 'cluster') ?? '', name))
    : null;
  const title = project ? `Request an amendment of ${project.name}` : 'Request a project';
  if (project && !project.mayRequest) {
    return (
      <>
        <PageHeader title={title} />
        <Notice>Only the project's managers may ask for more.</Notice>
      </>
    );
  }
  const amended = project && { cluster: offer.name, name: project.name };
  const waiting = await load((actor) => findWaitingRequest(actor, amended));
  if (waiting) {
    return (
      <PageHeader
        title={title}
        answer={`A request for ${waiting.project} is still open. Change or withdraw it, or wait for its decision.`}
      >
        <ButtonLink tone="primary" href={`/requests/${waiting.id}`}>
          Open that request
        </ButtonLink>
      </PageHeader>
    );
  }
  return (
    <>
      <PageHeader
        title={title}
        answer={
          project
            ? 'Enter all that the project should have. What is in force stays in force until a decision.'
            : `A reviewer decides, and you then manage the project in cluster ${offer.name}.`
        }
      />
      {!project && offers.length > 1 && (
        <Tabs
          label="Cluster"
          tabs={offers.map(({ name: cluster }) => ({
            label: cluster,
            href: withQuery('/requests/new', { cluster }),
            current: cluster === offer.name,
          }))}
        />
      )}
      <ActionForm
        key={offer.name}
        action={fileRequestAction.bind(null, offer.name, project?.name ?? null)}
        className="max-w-2xl"
        footer={<Submit>Submit request</Submit>}
      >
        {!project && <TextField name="project" label="Name of the project" required />}
        <AllocationFields
          offer={offer}
          allocation={project ? { ...project, startsOn: null } : modestStart()}
          inForce={project?.quota}
        />
        <Justification />
      </ActionForm>
    </>
  );
}
