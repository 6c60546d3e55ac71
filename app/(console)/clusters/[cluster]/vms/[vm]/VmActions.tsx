import {
  optimizeStartAction,
  withdrawStartAction,
} from '@/app/(console)/clusters/[cluster]/plans/actions';
import { OPERATION_ACTIONS } from '@/app/(console)/operation-actions';
import { OperationButton } from '@/components/operations/OperationButton';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { Gate } from '@/components/ui/Gate';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { Unavailable } from '@/components/ui/Unavailable';
import { type OperationView, whyNot } from '@/lib/model/operation';
import type { PlatformFacts } from '@/lib/model/platforms';
import type { VmStepKind } from '@/lib/model/steps';
import type { Vm } from '@/lib/model/vm';
import type { VmDetail } from '@/lib/services/queries/vms';
import { deleteVmAction, startVmAction, stopVmAction } from '../actions';

interface Props {
  cluster: string;
  detail: VmDetail;
  busy?: OperationView;
  platform: PlatformFacts;
}

export function VmActions({ cluster, detail, busy, platform }: Props) {
  const { vm, status, host, whyNotAdmitted } = detail;
  const paths = clusterPaths(cluster);
  const reason = (kind: VmStepKind) => whyNot(kind, vm, status, busy?.kind ?? null);
  const cannotStart = reason('start') ?? whyNotAdmitted;
  // Where it could go is worth seeing on a read-only connection too.
  const cannotMigrate = reason('migrate');
  const cannotResize = platform.lacks.resize ?? reason('resize');
  const cannotRepin = reason('repin');
  const repin = cannotRepin ? (
    <Unavailable reason={cannotRepin}>Repin…</Unavailable>
  ) : (
    <ActionLink needs="operate" href={withQuery(paths.vm(vm.id), { repin: '' })}>
      Repin…
    </ActionLink>
  );
  return (
    <Gate needs="operate">
      {busy && <OperationButton operation={busy} actions={OPERATION_ACTIONS} />}
      <ActionButton
        tone="primary"
        action={startVmAction.bind(null, cluster, vm.id)}
        changesCloud
        unavailable={cannotStart}
        confirmLabel="Start it there"
        alternative={
          !cannotMigrate && (
            <ButtonLink tone="primary" href={paths.migrate(vm.id)}>
              Migrate first
            </ButtonLink>
          )
        }
      >
        Start
      </ActionButton>
      {vm.state === 'stopped' && (
        <ActionButton
          action={optimizeStartAction.bind(null, cluster, vm.id)}
          unavailable={cannotStart ?? (host ? `${vm.name} has kept its room. Press Start.` : null)}
        >
          Optimize start
        </ActionButton>
      )}
      <ActionButton
        action={stopVmAction.bind(null, cluster, vm.id)}
        changesCloud
        unavailable={reason('stop')}
        confirm={{ title: `Stop ${vm.name}?`, text: 'Whatever runs in it is shut down.' }}
      >
        Stop
      </ActionButton>
      {cannotMigrate ? (
        <Unavailable reason={cannotMigrate}>Migrate…</Unavailable>
      ) : (
        <ButtonLink href={paths.migrate(vm.id)}>Migrate…</ButtonLink>
      )}
      {cannotResize ? (
        <Unavailable reason={cannotResize}>Resize…</Unavailable>
      ) : (
        <ButtonLink href={paths.resize(vm.id)}>Resize…</ButtonLink>
      )}
      {!platform.hasScheduler && repin}
      <ActionLink needs="configure" href={withQuery(paths.vm(vm.id), { edit: '' })}>
        Edit
      </ActionLink>
      <ActionButton
        tone="danger"
        action={deleteVmAction.bind(null, cluster, vm.id)}
        needs="configure"
        changesCloud={vm.cloudId !== undefined}
        unavailable={
          vm.domain ? 'Headroom deletes no domain and no disk. Use virsh.' : reason('delete')
        }
        confirm={{
          title: `Delete ${vm.name}?`,
          text: 'The VM is destroyed and its room is freed. This cannot be undone.',
        }}
      >
        Delete
      </ActionButton>
    </Gate>
  );
}

interface WaitProps {
  cluster: string;
  vm: Vm;
  request: { requestedBy: string; createdAt: Date };
}

/** For a VM that waits for room after Optimize start. */
export function WaitNotice({ cluster, vm, request }: WaitProps) {
  const cancel = (
    <ActionButton
      needs="operate"
      size="small"
      action={withdrawStartAction.bind(null, cluster, vm.id)}
    >
      Cancel
    </ActionButton>
  );
  return (
    <Notice button={cancel}>
      {vm.name} is waiting to start: {request.requestedBy} asked for room{' '}
      <Time at={request.createdAt} />.{' '}
      <TextLink href={clusterPaths(cluster).plans}>See its plan</TextLink>
    </Notice>
  );
}
