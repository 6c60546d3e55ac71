import { load } from '@/app/_server/doors';
import { makeRoomForRetryAction } from '@/app/(console)/clusters/[cluster]/failures/actions';
import { HeldRooms } from '@/app/(console)/clusters/[cluster]/failures/HeldRoom';
import { FitReportView } from '@/components/fit/FitReportView';
import { HoldTimeField } from '@/components/fit/HoldTimeField';
import { Remedies } from '@/components/fit/Remedies';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { describeFit, describeOutlook } from '@/lib/capacity/fit-words';
import type { ClusterView } from '@/lib/model/cluster-view';
import type { Fault, Vm } from '@/lib/model/vm';
import { explainFit } from '@/lib/services/queries/fit';
import { listHolds } from '@/lib/services/room/holds';
import { causeAtFirst } from '@/lib/services/tickets/failures';

export function FaultNotice({ fault: { message, at, requestId } }: { fault: Fault }) {
  return (
    <Notice tone="bad">
      <p>Nova's fault: {message}</p>
      <p className="text-xs text-muted">
        <Time at={at} />
        {requestId && (
          <>
            , in request <span className="font-mono">{requestId}</span>
          </>
        )}
      </p>
    </Notice>
  );
}

/** For a server that found no host: why, for that very request, and the cure. */
export async function FailedRequest({ view, vm }: { view: ClusterView; vm: Vm }) {
  const cluster = view.name;
  const { report } = await load((actor) => explainFit(actor, cluster, { vmId: vm.id }));
  const first = await load((actor) => causeAtFirst(actor, cluster, vm.id));
  const holds = await load((actor) => listHolds(actor, cluster));
  const isHeld = holds.some(({ expected }) => expected.failed?.id === vm.id);
  const canMakeRoom = report.remedies.some(({ kind }) => kind === 'make-room');
  return (
    <>
      <HeldRooms cluster={cluster} only={({ expected }) => expected.failed?.id === vm.id} />
      <Section
        title="The same request now"
        note="With its flavor, image, ports, zone and server group."
      >
        <div className="space-y-0.5">
          <p className="text-lg font-semibold tracking-tight wrap-anywhere">
            {describeFit(report)}
          </p>
          <p className="text-muted">{describeOutlook(report)}</p>
          {first && report.placement && (
            <p className="text-muted">When Headroom first saw the server: {first.reason}</p>
          )}
        </div>
        {!isHeld && (
          <ActionForm
            action={makeRoomForRetryAction.bind(null, cluster, vm.id)}
            className="space-y-3"
          >
            <div className="flex flex-wrap items-end gap-3 empty:hidden">
              {(report.placement || canMakeRoom) && <HoldTimeField />}
              {report.placement && <Submit needs="operate">Hold the room</Submit>}
            </div>
            {!report.placement && <Remedies report={report} controls={{ view, actions: 'hold' }} />}
          </ActionForm>
        )}
      </Section>
      <FitReportView
        cluster={cluster}
        report={report}
        cloudChoosesCells={view.cloud?.choosesCells}
      />
    </>
  );
}
