import { ActionButton } from '@/components/ui/ActionButton';
import { sum } from '@/lib/model/collections';
import { formatInZone } from '@/lib/model/window';
import { count, listNames } from '@/lib/model/words';
import { whyNotInRun } from '@/lib/planner/rolling/run-state';
import type { RunView } from '@/lib/services/maintenance/view';
import {
  amendRunAction,
  cancelRunAction,
  discardRunAction,
  pauseRunAction,
  startRunAction,
} from '../actions';

export interface RunProps {
  cluster: string;
  run: RunView;
}

export function RunControls({ cluster, run, unapproved }: RunProps & { unapproved?: string }) {
  const { id, state, reason, isPlanning, endedAt } = run;
  const mayGoOn = whyNotInRun('start', state) === null;
  return (
    <>
      {mayGoOn && (
        <ActionButton
          tone="primary"
          changesCloud
          action={startRunAction.bind(null, cluster, id)}
          unavailable={(state === 'ready' ? whyNotStart(run) : null) ?? unapproved}
          confirm={
            state === 'ready'
              ? { title: `Start "${reason}"?`, text: describeStart(run), closeLabel: 'Not now' }
              : undefined
          }
        >
          {state === 'ready' ? 'Start' : 'Resume'}
        </ActionButton>
      )}
      {state === 'running' && (
        <ActionButton action={pauseRunAction.bind(null, cluster, id)}>Pause</ActionButton>
      )}
      {mayGoOn && (
        <ActionButton
          action={amendRunAction.bind(null, cluster, id, {})}
          unavailable={isPlanning ? BEING_PLANNED : null}
        >
          Plan again
        </ActionButton>
      )}
      {whyNotInRun('cancel', state) === null && (
        <ActionButton
          tone="danger"
          action={cancelRunAction.bind(null, cluster, id)}
          confirm={{
            title: `Cancel "${reason}"?`,
            text: 'Migrations under way are aborted, and the hosts that are being emptied return to service. A host that has been handed over returns once it is marked as done.',
          }}
        >
          Cancel run
        </ActionButton>
      )}
      {(state === 'ready' || endedAt) && (
        <ActionButton
          action={discardRunAction.bind(null, cluster, id)}
          confirm={{
            title: `Discard "${reason}"?`,
            text: 'No host or VM is touched, and its migrations stay in the history.',
          }}
        >
          Discard
        </ActionButton>
      )}
    </>
  );
}

const BEING_PLANNED = 'The waves are being planned.';

function whyNotStart({ isPlanning, waves }: RunView): string | null {
  if (isPlanning) return BEING_PLANNED;
  return waves.length === 0 ? 'No host can be emptied.' : null;
}

function describeStart({ waves, terms, leftOut, agreed, webhookOrigin }: RunView): string {
  const namesOf = (to: 'cold' | 'stop') =>
    agreed.filter((each) => each.to === to).map(({ vmName }) => vmName);
  const first = waves[0]?.startsAt;
  const sentences = [
    `${count(
      sum(waves, ({ hosts }) => hosts.length),
      'host is',
      'hosts are',
    )} emptied, up to ${terms.maxHostsOut} at a time, and handed over to ${webhookOrigin ?? 'you'}.`,
    first &&
      (terms.window || terms.startAt) &&
      `It begins at ${formatInZone(first, terms.timeZone)} (${terms.timeZone}).`,
    namesOf('cold').length > 0 && `${listNames(namesOf('cold'))} may be shut down to move.`,
    namesOf('stop').length > 0 &&
      `${listNames(namesOf('stop'))} will be off while the host is out.`,
    leftOut.length > 0 &&
      `${listNames(
        leftOut.map(({ host }) => host),
        4,
      )} cannot be emptied, so the run will pause when only such hosts are left.`,
  ];
  return sentences.filter(Boolean).join(' ');
}
