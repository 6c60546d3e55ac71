import { ActionButton } from '@/components/ui/ActionButton';
import { Gate } from '@/components/ui/Gate';
import { Notice } from '@/components/ui/Notice';
import { type OperationView, whyNot } from '@/lib/model/operation';
import type { VmDetail } from '@/lib/services/queries/vms';
import { answerResizeAction } from '../actions';

interface Props {
  cluster: string;
  detail: VmDetail;
  /** The VM's latest operation. */
  last: OperationView | undefined;
}

/** For a VM that awaits confirmation, whoever resized it. */
export function ResizeNotice({ cluster, detail: { vm, status, host, whyNoAnswer }, last }: Props) {
  const busyWith = last && !last.finishedAt ? last.kind : null;
  const unavailable = whyNot('confirm', vm, status, busyWith) ?? whyNoAnswer;
  const former = vm.claim?.host ?? 'its former host';
  const size = vm.claim?.flavor?.standIn ? undefined : vm.claim?.flavor?.name;
  const predicted =
    last?.kind === 'resize' && last.flavorName === vm.flavor.name && last.targetHost;
  const buttons = (
    <Gate needs="operate">
      <ActionButton
        size="small"
        tone="primary"
        changesCloud
        action={answerResizeAction.bind(null, cluster, vm.id, 'confirm')}
        unavailable={unavailable}
        confirm={{
          title: `Keep ${vm.name} as ${vm.flavor.name}?`,
          text: `Its copy on ${former} is deleted, and there is no way back.`,
          closeLabel: 'Not now',
        }}
      >
        Confirm
      </ActionButton>
      <ActionButton
        size="small"
        changesCloud
        action={answerResizeAction.bind(null, cluster, vm.id, 'revert')}
        unavailable={unavailable}
        confirm={{
          title: `Take ${vm.name} back to ${former}?`,
          text: 'It is shut down, and gets its former size again. What it has written to a local disk since the resize may be lost.',
          closeLabel: 'Not now',
        }}
      >
        Revert
      </ActionButton>
    </Gate>
  );
  return (
    <Notice tone="warn" button={buttons}>
      {vm.name} is {vm.flavor.name} on {host}
      {predicted && (predicted === host ? ', as predicted' : `, though ${predicted} was predicted`)}
      . Until you confirm or revert, it also holds its former room{size && `, as ${size},`} on{' '}
      {former}. {whyNoAnswer}
    </Notice>
  );
}
