import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { askToStartRunAction } from '@/app/(console)/clusters/[cluster]/approvals/actions';
import { WorkApproval } from '@/app/(console)/clusters/[cluster]/approvals/WorkApproval';
import { FleetMap } from '@/components/fleet/FleetMap';
import { LiveStatus } from '@/components/operations/LiveStatus';
import { Timeline } from '@/components/plans/Timeline';
import { AutoRefresh } from '@/components/ui/AutoRefresh';
import { TextLink } from '@/components/ui/Button';
import { PageHeader, Section } from '@/components/ui/layout';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { Notice } from '@/components/ui/Notice';
import type { FleetGroup } from '@/lib/capacity/fleet';
import { byName, itemAt, sum } from '@/lib/model/collections';
import { describeOperation } from '@/lib/model/operation';
import { formatInZone } from '@/lib/model/window';
import { count, formatDuration, formatNumber } from '@/lib/model/words';
import { viewRunApproval } from '@/lib/services/maintenance/approval';
import { listRunOperations, type RunView, viewRun } from '@/lib/services/maintenance/view';
import { viewFleet } from '@/lib/services/queries/hosts';
import { StateBadge } from '../StateBadge';
import { LeftOutHosts } from './LeftOutHosts';
import { RunControls } from './RunControls';
import { TermsOfRun } from './TermsOfRun';
import { Turns } from './Turns';

export const metadata = { title: 'Maintenance run' };

export default async function RunPage(props: PageProps<'cluster' | 'run'>) {
  const { cluster, paths, at, query } = await clusterPage<'run'>(props);
  const run = await load((actor) => viewRun(actor, cluster, at.run));
  const operations = await load((actor) => listRunOperations(actor, cluster, run.id));
  const { groups } = await load((actor) => viewFleet(actor, cluster, 'cpu'));
  const approval = await load((actor) => viewRunApproval(actor, cluster, run.id));
  const { state, note, readError, waves, terms } = run;
  const isLively = run.isPlanning || (state !== 'ready' && !run.endedAt);

  return (
    <>
      <PageHeader title={run.reason} badges={<StateBadge run={run} />} answer={run.answer}>
        <RunControls cluster={cluster} run={run} unapproved={approval?.lack?.why} />
      </PageHeader>
      {note && state !== 'ready' && <Notice tone={run.endedAt ? 'info' : 'warn'}>{note}</Notice>}
      {run.isOutdated && (
        <Notice tone="info">
          The cluster has changed since these waves were planned, so they may no longer be possible.
          Press Plan again to see.
        </Notice>
      )}
      {approval && (
        <WorkApproval
          cluster={cluster}
          standing={approval}
          href={paths.maintenanceRun(run.id)}
          isAhead={(state === 'ready' || state === 'paused') && !run.isPlanning}
          isAsking={'ask' in query}
          ask={askToStartRunAction.bind(null, cluster, run.id)}
        />
      )}
      {readError && (
        <Notice tone="warn">
          The run waits for a fresh read of the cloud, which has failed. {readError}{' '}
          <TextLink href={paths.connection}>Open the connection</TextLink>
        </Notice>
      )}
      {waves.length > 0 && <RunFigures run={run} />}
      <Turns cluster={cluster} run={run} />
      {operations.length > 0 && (
        <Section title="Operations" note="Those that are under way, and the latest that failed.">
          <ul className="divide-y">
            {operations.map((operation) => (
              <li key={operation.id} className="py-1.5">
                {describeOperation(operation)} <LiveStatus operation={operation} />
              </li>
            ))}
          </ul>
        </Section>
      )}
      <LeftOutHosts cluster={cluster} run={run} />
      {waves.length > 0 && (
        <>
          <Section
            title="Timeline"
            note={`In ${terms.timeZone}. ${run.endedAt ? '' : 'Each wave is planned again when it begins, so its hosts may change.'}`}
          >
            <Timeline waves={waves} timeZone={terms.timeZone} />
          </Section>
          <Section
            title="The waves on the fleet map"
            note="The bars show how full the CPUs are now."
          >
            <FleetMap cluster={cluster} groups={groupedByWave(groups, run)} />
          </Section>
        </>
      )}
      <Section title="Terms">
        <TermsOfRun cluster={cluster} run={run} />
      </Section>
      {!run.endedAt && <AutoRefresh everyMs={isLively ? 2000 : 30_000} />}
    </>
  );
}

function groupedByWave(groups: FleetGroup[], { waves, terms }: RunView): FleetGroup[] {
  const hosts = byName(groups.flatMap((group) => group.hosts));
  const planned = new Set(waves.flatMap((wave) => wave.hosts));
  const chosen = new Set(terms.hosts);
  const lists: [string, string[]][] = [
    ...waves.map(({ number, hosts: names }): [string, string[]] => [`Wave ${number}`, names]),
    ['In no wave', terms.hosts.filter((name) => !planned.has(name))],
    ['Not in this run', [...hosts.keys()].filter((name) => !chosen.has(name))],
  ];
  return lists
    .map(([title, names]) => ({
      title,
      aggregates: [],
      hosts: names.flatMap((name) => hosts.get(name) ?? []),
    }))
    .filter((group) => group.hosts.length > 0);
}

function RunFigures({ run: { waves, movesDone, terms, state, endedAt } }: { run: RunView }) {
  const planned = waves.flatMap(({ work }) => work ?? []);
  const moves = sum(planned, (work) => work.moves);
  const cold = sum(planned, (work) => work.coldMoves);
  const seconds = sum(
    waves,
    ({ startsAt, endsAt }) => (endsAt.getTime() - startsAt.getTime()) / 1000,
  );
  const end = itemAt(waves, waves.length - 1).endsAt;
  return (
    <MeterRow>
      <Figure label="Waves" note={`Up to ${count(terms.maxHostsOut, 'host')} each`}>
        {formatNumber(waves.length)}
      </Figure>
      {state === 'ready' ? (
        <Figure label="Moves" note={cold > 0 && `${formatNumber(cold)} cold`}>
          {formatNumber(moves)}
        </Figure>
      ) : (
        <Figure label="Moves done" note={moves > 0 && `${formatNumber(moves)} in later waves`}>
          {formatNumber(movesDone)}
        </Figure>
      )}
      <Figure
        label={endedAt ? 'Duration' : 'Estimated duration'}
        note={!endedAt && `With ${count(terms.hostMinutes, 'minute')} of work on each host`}
      >
        {formatDuration(seconds)}
      </Figure>
      {(endedAt || waves.some((wave) => wave.state !== 'over')) && (
        <Figure
          label={endedAt ? 'Ended' : 'Expected to end'}
          note={state === 'ready' || state === 'paused' ? 'If you start it now' : terms.timeZone}
        >
          {formatInZone(end, terms.timeZone)}
        </Figure>
      )}
    </MeterRow>
  );
}
