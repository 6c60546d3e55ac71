import { clusterPaths } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Facts } from '@/components/ui/layout';
import { formatInZone, WEEKDAYS } from '@/lib/model/window';
import { count, formatNumber, listNames } from '@/lib/model/words';
import { whyNotInRun } from '@/lib/planner/rolling/run-state';
import { amendRunAction } from '../actions';
import type { RunProps } from './RunControls';

export function TermsOfRun({ cluster, run }: RunProps) {
  const { id, state, terms, agreed, webhookOrigin, requestedBy } = run;
  const { window, timeZone, startAt, failureReserve, maxHostsOutPerZone, maxMovesPerProject } =
    terms;
  const mayAmend = whyNotInRun('amend', state) === null;
  const days =
    window &&
    (window.days.length === WEEKDAYS.length ? 'every day' : `on ${listNames(window.days)}`);
  const reserveButton = mayAmend && (
    <ActionButton
      size="small"
      action={amendRunAction.bind(null, cluster, id, { failureReserve: !failureReserve })}
      confirm={
        failureReserve
          ? {
              title: 'Keep no room for a host failure?',
              text: 'If a host fails while a wave is out, some of its VMs may find no other.',
            }
          : undefined
      }
    >
      {failureReserve ? 'Lift it' : 'Keep it'}
    </ActionButton>
  );
  const consents = agreed.length > 0 && (
    <ul className="space-y-1">
      {agreed.map(({ vmId, vmName, to }) => (
        <li key={vmId}>
          <TextLink href={clusterPaths(cluster).vm(vmId)}>{vmName}</TextLink>{' '}
          {to === 'cold' ? 'moves cold.' : "stays, and is off for its host's turn."}{' '}
          {mayAmend && (
            <ActionButton
              size="small"
              tone="quiet"
              action={amendRunAction.bind(null, cluster, id, { withdraw: [vmId] })}
            >
              Withdraw
            </ActionButton>
          )}
        </li>
      ))}
    </ul>
  );
  return (
    <Facts
      items={{
        Hosts: `${formatNumber(terms.hosts.length)}, up to ${terms.maxHostsOut} out at once${maxHostsOutPerZone ? ` and ${maxHostsOutPerZone} in a zone` : ''}`,
        'Moves at once in a project': maxMovesPerProject,
        'Room for a host failure': (
          <>
            {failureReserve ? 'Kept' : 'Not kept'} {reserveButton}
          </>
        ),
        'Not before': startAt && `${formatInZone(new Date(startAt), timeZone)} (${timeZone})`,
        Window: window && `${window.from} to ${window.until} (${timeZone}), ${days}`,
        'Handed over to': webhookOrigin
          ? `The webhook at ${webhookOrigin}`
          : 'A person, who marks each host as done',
        Pauses: `When a host is not back after ${count(terms.patienceMinutes, 'minute')}`,
        'Agreed to': consents,
        'Created by': requestedBy,
      }}
    />
  );
}
