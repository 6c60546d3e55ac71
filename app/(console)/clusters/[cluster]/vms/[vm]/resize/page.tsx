import { load, loadOrRefusal } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import {
  makeRoomToResizeAction,
  resizeVmAction,
} from '@/app/(console)/clusters/[cluster]/vms/actions';
import { FitReportView } from '@/components/fit/FitReportView';
import { flavorChoices } from '@/components/inventory/flavor-choices';
import { param } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink } from '@/components/ui/Button';
import { SelectField } from '@/components/ui/fields';
import { Gate } from '@/components/ui/Gate';
import { PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { QueryForm } from '@/components/ui/QueryForm';
import { describeResize } from '@/lib/capacity/fit-words';
import { describeVcpus } from '@/lib/model/vm';
import { formatMiB, listNames } from '@/lib/model/words';
import { getVm } from '@/lib/services/queries/vms';
import { explainResize } from '@/lib/services/vms/resize';

export const metadata = { title: 'Resize' };

export default async function ResizePage(props: PageProps<'cluster' | 'vm'>) {
  const { cluster, view, paths, at, query } = await clusterPage<'vm'>(props);
  const { vm, host } = await load((actor) => getVm(actor, cluster, at.vm));
  const flavor = param(query, 'flavor') ?? '';
  const outlook = flavor
    ? await loadOrRefusal((actor) => explainResize(actor, cluster, vm.id, flavor))
    : null;
  const {
    refusal = null,
    report = null,
    strayHosts = [],
    how = '',
  } = typeof outlook === 'string' ? { refusal: outlook } : (outlook ?? {});
  const choices = flavorChoices(view).filter(
    (choice) => typeof choice !== 'string' && choice.value !== vm.flavor.name,
  );
  const now = `It is ${vm.flavor.name} (${describeVcpus(vm)}, ${formatMiB(vm.flavor.memoryMiB)}) on ${host ?? 'no host'}.`;

  return (
    <Gate needs="operate">
      <PageHeader
        title={`Resize ${vm.name}`}
        answer={
          refusal ?? (report ? describeResize(report) : how || `${now} Choose its new flavor.`)
        }
      >
        {how && (!report || report.placement) && (
          <ActionButton
            tone="primary"
            changesCloud
            action={resizeVmAction.bind(null, cluster, vm.id, { flavor, from: vm.flavor.name })}
            confirm={{
              title: `Resize ${vm.name} to ${flavor}?`,
              text: how,
              closeLabel: 'Not now',
            }}
          >
            Resize
          </ActionButton>
        )}
        {report?.remedies.some(({ kind }) => kind === 'make-room') && (
          <ActionButton
            tone="primary"
            action={makeRoomToResizeAction.bind(null, cluster, vm.id, flavor)}
          >
            Make room
          </ActionButton>
        )}
        <ButtonLink href={paths.vm(vm.id)}>Back to the VM</ButtonLink>
      </PageHeader>
      <QueryForm className="max-w-sm">
        <SelectField
          name="flavor"
          label="New flavor"
          options={[{ value: '', label: 'Choose one' }, ...choices]}
          defaultValue={flavor}
          hint={flavor && now}
        />
      </QueryForm>
      {report?.placement && strayHosts.length > 0 && (
        <Notice tone="warn">
          Nova might instead choose {listNames(strayHosts, 4)}, where Headroom promises no fit or
          its own rules refuse it. You can revert if it does.
        </Notice>
      )}
      {report && (
        <FitReportView
          cluster={cluster}
          report={report}
          cloudChoosesCells={view.cloud?.choosesCells}
        />
      )}
    </Gate>
  );
}
