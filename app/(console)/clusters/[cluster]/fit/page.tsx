import { load, loadOrRefusal } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { FitReportView } from '@/components/fit/FitReportView';
import { HoldTimeField } from '@/components/fit/HoldTimeField';
import { Remedies } from '@/components/fit/Remedies';
import { flavorChoices } from '@/components/inventory/flavor-choices';
import { PlacementFields } from '@/components/inventory/VmFields';
import { clusterPaths, param, type SearchParams, withQuery } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink } from '@/components/ui/Button';
import { cn } from '@/components/ui/cn';
import { NumberField, SelectField, TextField } from '@/components/ui/fields';
import { Empty, PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { QueryForm } from '@/components/ui/QueryForm';
import { Unavailable } from '@/components/ui/Unavailable';
import { describeFit, describeOutlook } from '@/lib/capacity/fit-words';
import type { Remedy } from '@/lib/capacity/remedies';
import type { ClusterView } from '@/lib/model/cluster-view';
import { platformOf } from '@/lib/model/platforms';
import { PRIORITIES, type Vm } from '@/lib/model/vm';
import { explainFit, suggestProject } from '@/lib/services/queries/fit';
import { getVm } from '@/lib/services/queries/vms';
import { LARGEST_BATCH } from '@/lib/services/vms/start';
import { HeldRooms } from '../failures/HeldRoom';
import { type Asked, placeAction } from './actions';
import { extrasOf, RequestFields } from './RequestFields';

export const metadata = { title: 'Will it fit?' };

const DEFAULT_NAME = 'new-vm';

export default async function FitPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const vmId = param(query, 'vm');
  if (!vmId) return <NewVmFit view={view} query={query} />;

  const { vm, host } = await load((actor) => getVm(actor, cluster, vmId));
  return (
    <>
      <PageHeader
        title={`Will ${vm.name} fit?`}
        answer={host && `It already has its room, on ${host}.`}
      >
        <ButtonLink href={paths.vm(vm.id)}>Back to the VM</ButtonLink>
      </PageHeader>
      {!host && <Answer view={view} asked={{ vmId }} />}
    </>
  );
}

async function NewVmFit({ view, query }: { view: ClusterView; query: SearchParams }) {
  const { name: cluster, flavors, projects } = view;
  if (flavors.length === 0 || projects.length === 0)
    return <NothingToAsk cluster={cluster} missing={flavors.length === 0 ? 'flavor' : 'project'} />;

  const flavor = param(query, 'flavor') ?? flavors.find(({ retired }) => !retired)?.name;
  const choices = {
    flavor,
    project:
      param(query, 'project') ??
      (await load((actor) => suggestProject(actor, cluster, flavor ?? ''))),
    priority: PRIORITIES.find((priority) => priority === param(query, 'priority')),
    group: param(query, 'group'),
    zone: param(query, 'zone'),
  };
  return (
    <>
      <PageHeader title="Will it fit?" />
      <QueryForm className="grid grid-cols-2 gap-3 border-b pb-5 md:grid-cols-[2fr_1fr_1fr_1fr_1fr]">
        <SelectField
          name="flavor"
          label="Flavor"
          options={flavorChoices(view, flavor)}
          defaultValue={flavor}
        />
        <PlacementFields view={view} vm={choices} />
        {platformOf(view).runsNova && <RequestFields view={view} query={query} />}
      </QueryForm>
      <Answer view={view} asked={{ choices, extras: extrasOf(query) }} />
    </>
  );
}

function subjectOf(asked: Asked) {
  if ('vmId' in asked) return asked;
  const { choices, extras } = asked;
  return extras
    ? { request: { ...choices, ...extras } }
    : { newVm: { ...choices, name: DEFAULT_NAME } };
}

async function Answer({ view, asked }: { view: ClusterView; asked: Asked }) {
  const cluster = view.name;
  const isOnlyAsked = 'extras' in asked && asked.extras !== null;
  const subject = subjectOf(asked);
  const explanation = await loadOrRefusal((actor) => explainFit(actor, cluster, subject));
  if (typeof explanation === 'string') return <Notice tone="bad">{explanation}</Notice>;
  const { vm, report, whyNotAdmitted } = explanation;
  if (whyNotAdmitted) {
    return (
      <>
        <NotAdmitted vm={vm} reason={whyNotAdmitted} />
        {!vm.flavor.retired && <FitReportView cluster={cluster} report={report} />}
      </>
    );
  }
  const isNew = 'choices' in asked;
  const offers = (...kinds: Remedy['kind'][]) =>
    report.remedies.some(({ kind }) => kinds.includes(kind));
  const canStart = report.placement !== null && !isOnlyAsked;
  const canCreate = canStart || (!isOnlyAsked && offers('wake-host', 'make-room', 'displace-spot'));
  const canHold = isNew && (report.placement !== null || offers('make-room'));
  const newVmActions = isOnlyAsked ? 'hold' : 'either';
  return (
    <>
      <div className="space-y-0.5">
        <h2 className="text-lg font-semibold tracking-tight wrap-anywhere">
          {describeFit(report)}
        </h2>
        <p className="text-muted">{describeOutlook(report)}</p>
      </div>
      {isNew && (
        <HeldRooms
          cluster={cluster}
          only={({ expected }) => expected.flavor.name === vm.flavor.name}
        />
      )}
      <ActionForm
        action={placeAction.bind(null, cluster, asked)}
        confirmLabel="Evict them and start"
        className="space-y-3"
      >
        <div className="flex flex-wrap items-end gap-3 empty:hidden">
          {isNew && canCreate && (
            <TextField
              name="name"
              label="Name of the new VM"
              required
              defaultValue={DEFAULT_NAME}
            />
          )}
          {isNew && canStart && (
            <NumberField
              name="count"
              label="How many"
              defaultValue={1}
              min={1}
              max={LARGEST_BATCH}
              step={1}
            />
          )}
          {canStart && (
            <Submit needs="operate" changesCloud intent="start">
              Start
            </Submit>
          )}
          {canHold && (
            <div className={cn('flex flex-wrap items-end gap-3', canCreate && 'sm:ml-auto')}>
              <HoldTimeField />
              {report.placement && (
                <Submit needs="operate" intent="hold" tone={canStart ? 'plain' : 'primary'}>
                  Hold the room
                </Submit>
              )}
            </div>
          )}
        </div>
        {!report.placement && (
          <Remedies report={report} controls={{ view, actions: isNew ? newVmActions : 'start' }} />
        )}
        {isNew && offers('make-room') && (
          <p className="text-xs text-muted">
            Make room creates no VM. It plans the moves, and then holds the room for the project's
            own request.
            {!isOnlyAsked &&
              ' Make room and start it first creates a stopped VM, which stays if you discard the plan.'}
          </p>
        )}
      </ActionForm>
      <FitReportView
        cluster={cluster}
        report={report}
        cloudChoosesCells={view.cloud?.choosesCells}
      />
    </>
  );
}

function NotAdmitted({ vm, reason }: { vm: Vm; reason: string }) {
  return (
    <>
      <div className="space-y-0.5">
        <h2 className="text-lg font-semibold tracking-tight wrap-anywhere">
          {vm.flavor.name} cannot start, whatever room there is.
        </h2>
        <p className="text-muted">
          {reason} {!vm.flavor.retired && 'What follows goes by room alone.'}
        </p>
      </div>
      <div>
        <Unavailable reason={reason}>Start</Unavailable>
      </div>
    </>
  );
}

function NothingToAsk({ cluster, missing }: { cluster: string; missing: 'flavor' | 'project' }) {
  return (
    <>
      <PageHeader title="Will it fit?" />
      <Empty
        title={`This cluster has no ${missing} yet.`}
        text="A VM needs a flavor and a project."
      >
        <ActionLink
          needs="configure"
          tone="primary"
          href={withQuery(clusterPaths(cluster)[`${missing}s`], { new: '' })}
        >
          New {missing}
        </ActionLink>
      </Empty>
    </>
  );
}
