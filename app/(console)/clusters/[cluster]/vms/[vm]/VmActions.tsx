import { cancelOperationAction } from '@/app/(console)/activity/actions';
import { optimizeStartAction } from '@/app/(console)/clusters/[cluster]/plans/actions';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ButtonLink } from '@/components/ui/Button';
import { Unavailable } from '@/components/ui/Unavailable';
import {
  type OperationKind,
  type OperationView,
  whyNot,
  whyNotCancel,
} from '@/lib/model/operation';
import type { Vm } from '@/lib/model/vm';
import { deleteVmAction, startVmAction, stopVmAction } from '../actions';

export function VmActions({
  cluster,
  vm,
  busy,
  hasRoom,
}: {
  cluster: string;
  vm: Vm;
  busy?: OperationView;
  hasRoom: boolean;
}) {
  const paths = clusterPaths(cluster);
  const reason = (kind: OperationKind) => whyNot(kind, vm, busy?.kind ?? null);
  const cannotMigrate = reason('migrate');
  return (
    <>
      {busy && (
        <ActionButton
          action={cancelOperationAction.bind(null, cluster, busy.id)}
          unavailable={whyNotCancel(busy)}
        >
          Cancel
        </ActionButton>
      )}
      <ActionButton
        tone="primary"
        action={startVmAction.bind(null, cluster, vm.id)}
        unavailable={reason('start')}
      >
        Start
      </ActionButton>
      {vm.state === 'stopped' && (
        <ActionButton
          action={optimizeStartAction.bind(null, cluster, vm.id)}
          unavailable={
            reason('start') ?? (hasRoom ? `${vm.name} has kept its room. Press Start.` : null)
          }
        >
          Optimize start
        </ActionButton>
      )}
      <ActionButton
        action={stopVmAction.bind(null, cluster, vm.id)}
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
      <ButtonLink href={withQuery(paths.vm(vm.id), { edit: '' })}>Edit</ButtonLink>
      <ActionButton
        tone="danger"
        action={deleteVmAction.bind(null, cluster, vm.id)}
        unavailable={reason('delete')}
        confirm={{
          title: `Delete ${vm.name}?`,
          text: 'The VM is destroyed and its room is freed. This cannot be undone.',
        }}
      >
        Delete
      </ActionButton>
    </>
  );
}
