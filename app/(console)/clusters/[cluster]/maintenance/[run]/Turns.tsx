import { clusterPaths } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Badge, type BadgeTone, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { count, listNames } from '@/lib/model/words';
import { isOpen, type Phase } from '@/lib/planner/rolling/turn';
import type { TurnView } from '@/lib/services/maintenance/view';
import { handOverAgainAction, includeHostAction, markDoneAction, skipHostAction } from '../actions';
import type { RunProps } from './RunControls';

const PHASE_LOOKS: Record<Phase, { label: string; tone: BadgeTone }> = {
  emptying: { label: 'Emptying', tone: 'accent' },
  'handed-over': { label: 'Handed over', tone: 'warn' },
  checking: { label: 'Checking health', tone: 'accent' },
  returning: { label: 'Returning', tone: 'accent' },
  done: { label: 'Done', tone: 'good' },
  skipped: { label: 'Skipped', tone: 'plain' },
};

const DELIVERIES = {
  sending: 'The webhook has not answered, so it may not know of this host.',
  accepted: 'The webhook has accepted it, and is to call back.',
  failed: 'The webhook did not accept it.',
};

/** The hosts that are out, and those that were skipped. The timeline has the others. */
export function Turns({ cluster, run }: RunProps) {
  const turns = run.turns
    .filter(({ phase, note }) => phase !== 'done' || note)
    .sort((a, b) => Number(isOpen(b)) - Number(isOpen(a)));
  if (turns.length === 0) return null;
  const areAllOut = turns.every((turn) => isOpen(turn) && !turn.restartFailed);
  return (
    <Section title={areAllOut ? 'Hosts that are out' : 'Hosts to know about'}>
      <TableFrame label="Hosts of the run" stacks>
        <TableHead headers={['Host', 'Phase', 'Since', 'Status', 'Action']} />
        <tbody>
          {turns.map((turn) => (
            <tr key={turn.host}>
              <td data-label="Host" className="whitespace-nowrap">
                <TextLink href={clusterPaths(cluster).host(turn.host)}>{turn.host}</TextLink>
              </td>
              <td data-label="Phase">
                <Badge tone={PHASE_LOOKS[turn.phase].tone}>{PHASE_LOOKS[turn.phase].label}</Badge>
              </td>
              <td data-label="Since">
                <Time at={turn.since} />
              </td>
              <td className="max-sm:col-span-full">
                {turn.note ?? describeTurn(turn)}{' '}
                {isOpen(turn) &&
                  turn.stoppedVms.length > 0 &&
                  `Stopped for its turn: ${listNames(turn.stoppedVms)}.`}
              </td>
              <td className="max-sm:col-span-full">
                {isOpen(turn) && <TurnButtons cluster={cluster} run={run} turn={turn} />}
                {run.state === 'ready' && (
                  <ActionButton
                    size="small"
                    action={includeHostAction.bind(null, cluster, run.id, turn.host)}
                  >
                    Include again
                  </ActionButton>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </TableFrame>
    </Section>
  );
}

function describeTurn({ phase, vms, delivery, doneBy, restartFailed }: TurnView): string {
  if (restartFailed) return 'It is back, but not all of its VMs have started.';
  switch (phase) {
    case 'emptying':
      return `It holds ${count(vms, 'VM')}. It is handed over once a fresh read shows its whole wave ready.`;
    case 'handed-over':
      return delivery
        ? DELIVERIES[delivery]
        : 'It runs no VM. Do your work on it, and then mark it as done.';
    case 'checking':
      return `Marked as done by ${doneBy}. The cloud has yet to hear from it.`;
    default:
      return 'It is going back into service.';
  }
}

function describeSkip({ phase, restartFailed }: TurnView): string {
  if (phase === 'emptying') return 'It returns to service without its maintenance.';
  if (restartFailed) return 'The VMs that did not start stay off.';
  return 'It stays in maintenance until you return it to service, and VMs that were stopped for it stay so.';
}

function TurnButtons({ cluster, run: { id, state }, turn }: RunProps & { turn: TurnView }) {
  const { host, phase, delivery } = turn;
  return (
    <div className="flex flex-wrap gap-1.5">
      {phase === 'handed-over' && (
        <ActionButton
          size="small"
          tone="primary"
          action={markDoneAction.bind(null, cluster, id, host)}
          confirm={{
            title: `Is the work on ${host} done?`,
            text: 'It gets VMs again as soon as the cloud has heard from it, so any reboot must be over.',
            closeLabel: 'Not yet',
          }}
        >
          Mark as done
        </ActionButton>
      )}
      {phase === 'handed-over' && delivery && state !== 'cancelled' && (
        <ActionButton
          size="small"
          action={handOverAgainAction.bind(null, cluster, id, host)}
          confirm={{
            title: `Call the webhook for ${host} again?`,
            text: 'If the first call did arrive, the work is done twice. A paused run calls once you resume it.',
            closeLabel: 'Not now',
          }}
        >
          Hand over again
        </ActionButton>
      )}
      <ActionButton
        size="small"
        action={skipHostAction.bind(null, cluster, id, host)}
        confirm={{ title: `Go on without ${host}?`, text: describeSkip(turn) }}
      >
        Skip
      </ActionButton>
    </div>
  );
}
