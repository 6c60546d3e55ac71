import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { FitReportView } from '@/components/fit/FitReportView';
import { Remedies } from '@/components/fit/Remedies';
import { withQuery } from '@/components/paths';
import { ButtonLink } from '@/components/ui/Button';
import { PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { describeFit, describeOutlook } from '@/lib/capacity/fit-words';
import { viewDecision } from '@/lib/services/vms/decisions';

export const metadata = { title: 'Decision' };

export default async function DecisionPage(props: PageProps<'cluster' | 'decision'>) {
  const { cluster, paths, at } = await clusterPage<'decision'>(props);
  const { report, hostName, createdAt, vmExists } = await load((actor) =>
    viewDecision(actor, cluster, at.decision),
  );
  return (
    <>
      <PageHeader
        title={
          hostName ? `Why ${report.vmName} went to ${hostName}` : `Why ${report.vmName} was refused`
        }
        answer={`${describeFit(report)} ${describeOutlook(report)}`}
      >
        {vmExists && <ButtonLink href={paths.vm(report.vmId)}>Back to the VM</ButtonLink>}
        <ButtonLink href={withQuery(paths.fit, { flavor: report.flavor.name })}>
          Ask again now
        </ButtonLink>
      </PageHeader>
      <Notice>
        This is the cluster as it was when the decision was made, <Time at={createdAt} />.
      </Notice>
      {!hostName && <Remedies report={report} />}
      <FitReportView cluster={cluster} report={report} />
    </>
  );
}
