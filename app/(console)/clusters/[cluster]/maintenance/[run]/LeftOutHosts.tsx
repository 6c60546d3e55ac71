import { clusterPaths } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Folded } from '@/components/ui/Folded';
import { Section } from '@/components/ui/layout';
import { groupBy } from '@/lib/model/collections';
import { count, formatNumber } from '@/lib/model/words';
import type { RunView } from '@/lib/services/maintenance/view';
import { amendRunAction, skipHostAction } from '../actions';
import type { RunProps } from './RunControls';

type Blocker = RunView['blockers'][number];

const MOST_HOSTS = 50;

/** The hosts that are in no wave, each with the VMs that keep it out and what can be done about them. */
export function LeftOutHosts({ cluster, run }: RunProps) {
  const { id, leftOut, blockers } = run;
  if (leftOut.length === 0) return null;
  const byHost = groupBy(blockers, ({ host }) => host);
  const coldIds = blockers.filter(({ canMoveCold }) => canMoveCold).map(({ vmId }) => vmId);
  const allCold = coldIds.length > 1 && (
    <ActionButton
      size="small"
      action={amendRunAction.bind(null, cluster, id, { cold: coldIds })}
      confirm={{
        title: `Move ${count(coldIds.length, 'VM')} cold?`,
        text: 'Each one that runs is shut down, moved and started again.',
        closeLabel: 'Not now',
      }}
    >
      Move these {formatNumber(coldIds.length)} VMs cold
    </ActionButton>
  );
  const more = leftOut.length > MOST_HOSTS ? ` These are the first ${MOST_HOSTS}.` : '';
  return (
    <Section
      title={`${count(leftOut.length, 'host')} cannot be emptied`}
      note={`${run.blockers.length > 0 ? 'Free room is counted as it would be in mid-run. Choose for each VM, or skip its host' : 'See to each host, or skip it'}, and the waves are planned again. Once the run has begun, a skipped host cannot rejoin it.${more}`}
      aside={allCold}
    >
      <ul
        aria-label="Hosts that cannot be emptied"
        className="divide-y rounded-lg border bg-surface"
      >
        {leftOut.slice(0, MOST_HOSTS).map(({ host, why }) => (
          <li key={host} className="space-y-2 p-3">
            <div className="flex flex-wrap items-center justify-between gap-2">
              <p>
                <TextLink href={clusterPaths(cluster).host(host)}>{host}</TextLink>{' '}
                <span className="text-muted">{why}</span>
              </p>
              <ActionButton size="small" action={skipHostAction.bind(null, cluster, id, host)}>
                Skip {host}
              </ActionButton>
            </div>
            <BlockerRows cluster={cluster} run={run} blockers={byHost.get(host) ?? []} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

const SHOWN_AT_FIRST = 4;

function BlockerRows({ blockers, ...props }: RunProps & { blockers: Blocker[] }) {
  const rows = blockers.map((blocker) => (
    <BlockerRow key={blocker.vmId} {...props} blocker={blocker} />
  ));
  const rest = rows.slice(SHOWN_AT_FIRST);
  return (
    <>
      {rows.slice(0, SHOWN_AT_FIRST)}
      {rest.length > 0 && (
        <Folded summary={`${rest.length} more`}>
          <div className="space-y-2">{rest}</div>
        </Folded>
      )}
    </>
  );
}

function BlockerRow({ cluster, run: { id }, blocker }: RunProps & { blocker: Blocker }) {
  const { vmId, vmName, why, isRunning, canMoveCold, canStay } = blocker;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for form controls
    <div
      role="group"
      aria-label={vmName}
      className="flex flex-wrap items-center justify-between gap-2 border-l-2 pl-3"
    >
      <p className="min-w-0 flex-1 basis-72">
        <TextLink href={clusterPaths(cluster).vm(vmId)}>{vmName}</TextLink> {why}
      </p>
      <div className="flex gap-1.5">
        <ActionButton
          size="small"
          action={amendRunAction.bind(null, cluster, id, { cold: [vmId] })}
          unavailable={canMoveCold ? null : 'No host would take it cold either.'}
        >
          Move it cold
        </ActionButton>
        <ActionButton
          size="small"
          action={amendRunAction.bind(null, cluster, id, { stop: [vmId] })}
          unavailable={canStay ? null : 'It cannot be stopped in its present state.'}
        >
          {isRunning ? "Stop it for the host's turn" : 'Leave it there'}
        </ActionButton>
      </div>
    </div>
  );
}
