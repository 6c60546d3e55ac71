import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { migrateVmAction } from '@/app/(console)/clusters/[cluster]/vms/actions';
import { FitReportView } from '@/components/fit/FitReportView';
import { param, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink } from '@/components/ui/Button';
import { PageHeader } from '@/components/ui/layout';
import { whyNot } from '@/lib/model/operation';
import type { Actor } from '@/lib/model/user';
import { count } from '@/lib/model/words';
import { isOnlyAgainstLive } from '@/lib/scheduler/policy';
import { describeUnchecked, describeUnmodelled } from '@/lib/scheduler/unmodelled';
import { explainFit } from '@/lib/services/queries/fit';
import { getVm } from '@/lib/services/queries/vms';

export const metadata = { title: 'Migrate' };

export default async function MigratePage(props: PageProps<'cluster' | 'vm'>) {
  const { cluster, view, paths, at, query } = await clusterPage<'vm'>(props);
  const { vm, status } = await load((actor) => getVm(actor, cluster, at.vm));
  const from = vm.placement?.host ?? null;
  const reason = whyNot('migrate', vm, status, vm.claim ? 'migrate' : null);
  const isColdByChoice = 'cold' in query;
  const hostSearch = param(query, 'q');
  const explain = (actor: Actor) =>
    explainFit(actor, cluster, { vmId: vm.id, ...(isColdByChoice && { cold: true }) }, hostSearch);
  const { report, coldWarning: cold = null } = reason === null ? await load(explain) : {};
  const takeItCold = report?.refusals.some(({ shortages }) => shortages.every(isOnlyAgainstLive));
  const outlook = report?.placement
    ? `${count(report.passed, 'host')} can take it, and ${report.placement.host} ranks first. ${describeUnmodelled(report.unmodelled)} ${describeUnchecked(report.unchecked)}`
    : `No other host can take it${takeItCold ? ' live' : ''}.`;
  return (
    <>
      <PageHeader
        title={`Migrate ${vm.name}`}
        answer={reason ?? `It is on ${from}. ${outlook} ${cold ?? ''}`}
      >
        {takeItCold && !cold && (
          <ButtonLink href={withQuery(paths.migrate(vm.id), { cold: '' })}>
            Hosts for a cold move
          </ButtonLink>
        )}
        {isColdByChoice && (
          <ButtonLink href={paths.migrate(vm.id)}>Hosts for a live move</ButtonLink>
        )}
        <ButtonLink href={paths.vm(vm.id)}>Back to the VM</ButtonLink>
      </PageHeader>
      {report && (
        <FitReportView
          cloudChoosesCells={view.cloud?.choosesCells}
          cluster={cluster}
          report={report}
          hostSearch={hostSearch}
          hostAction={(host) => (
            <ActionButton
              size="small"
              action={migrateVmAction.bind(
                null,
                cluster,
                vm.id,
                { from, to: host },
                { allowCold: cold !== null, cold: isColdByChoice },
              )}
              needs="operate"
              changesCloud
              confirm={
                cold ? { title: `Migrate ${vm.name} cold, to ${host}?`, text: cold } : undefined
              }
            >
              Migrate here
            </ActionButton>
          )}
        />
      )}
    </>
  );
}
