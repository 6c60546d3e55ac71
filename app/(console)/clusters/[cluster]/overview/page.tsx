import { Suspense } from 'react';
import { load } from '@/app/_server/doors';
import { clusterPage, loadCluster, type PageProps } from '@/app/_server/pages';
import { FlavorSlots } from '@/components/capacity/FlavorSlots';
import { ResourceMeters } from '@/components/capacity/ResourceMeters';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, Section } from '@/components/ui/layout';
import { Figure } from '@/components/ui/Meter';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { describeFindings } from '@/lib/capacity/findings';
import { describeCapacity, describePools } from '@/lib/capacity/report-words';
import { DOWN_HOST_FIX, HOST_DOWN } from '@/lib/model/vm-status';
import { count, formatNumber } from '@/lib/model/words';
import { describePlan, gainOf } from '@/lib/planner/review/answer';
import { type StandingView, viewStanding } from '@/lib/services/plans/view-standing';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { glanceAtFindings } from '@/lib/services/queries/findings';
import { Forecast } from '../usage/Forecast';
import { Ratios } from './Ratios';
import { ScoreHistory } from './ScoreHistory';

export const metadata = { title: 'Overview' };

export default async function OverviewPage(props: PageProps<'cluster'>) {
  const { cluster, paths, query } = await clusterPage(props);
  const report = await load((actor) => viewCapacity(actor, cluster));
  const { hosts, flavors, stranded, score } = report;
  if (hosts.all === 0) {
    return (
      <>
        <PageHeader title="Overview" />
        <Empty title={describeCapacity(report)} text="Capacity is counted once there are some.">
          <ActionLink needs="configure" tone="primary" href={paths.import}>
            Import files
          </ActionLink>
          <ActionLink needs="configure" href={withQuery(paths.hosts, { new: '' })}>
            New host
          </ActionLink>
        </Empty>
      </>
    );
  }

  const crowdedOut = flavors.find(({ slots, pooledSlots }) => slots === 0 && pooledSlots > 0);
  return (
    <>
      <PageHeader title="Overview" answer={describeCapacity(report)}>
        <ButtonLink tone={crowdedOut ? 'plain' : 'primary'} href={paths.fit}>
          Place a VM
        </ButtonLink>
        {crowdedOut && (
          <ButtonLink tone="primary" href={withQuery(paths.fit, { flavor: crowdedOut.name })}>
            Why does {crowdedOut.name} not fit?
          </ButtonLink>
        )}
      </PageHeader>
      {report.downHosts.length > 0 && (
        <Notice tone="bad">
          VMs may have stopped with their host. {DOWN_HOST_FIX}{' '}
          <TextLink href={withQuery(paths.vms, { q: HOST_DOWN })}>List the VMs</TextLink>
        </Notice>
      )}
      {hosts.partlyKnown > 0 && (
        <Notice>
          {count(hosts.partlyKnown, 'host is', 'hosts are')} only partly known, and what is unknown
          is not counted. <TextLink href={paths.import}>Import more files</TextLink>
        </Notice>
      )}
      {hosts.open > 0 && (
        <Section
          title="Given out"
          note={`On the ${count(hosts.open, 'enabled host')} of known size, the tightest first.`}
        >
          <ResourceMeters resources={report.resources} />
        </Section>
      )}
      <div className="grid gap-x-8 gap-y-4 sm:grid-cols-2 xl:grid-cols-4">
        <Figure label="Stranded" note="Left free even if each host is filled with its best flavor.">
          {stranded && hosts.partlyKnown < hosts.all ? describePools(stranded) : 'unknown'}
        </Figure>
        <Figure
          label="Fragmentation"
          note={`The share of slots lost to scattered room. The cluster scores ${Math.round(score.total)} of 100.`}
        >
          {flavors.some(({ suitedHosts }) => suitedHosts > 0)
            ? `${formatNumber(Math.round(10 * score.fragmentation) / 10)}%`
            : 'unknown'}
        </Figure>
        <Suspense fallback={<Figure label="Is a plan worth running?">Looking…</Figure>}>
          <PlanGlance cluster={cluster} />
        </Suspense>
        <Suspense fallback={<Figure label="Findings">Looking…</Figure>}>
          <FindingsGlance cluster={cluster} />
        </Suspense>
      </div>
      <Section
        title="Room left"
        note="Starting this many of one flavor succeeds, and one more fails. Flavors compete for the same room, and quotas are not counted."
      >
        {flavors.length > 0 ? (
          <FlavorSlots cluster={cluster} flavors={flavors} />
        ) : (
          <Empty title="This cluster has no flavors to count.">
            <ActionLink needs="configure" href={withQuery(paths.flavors, { new: '' })}>
              New flavor
            </ActionLink>
          </Empty>
        )}
      </Section>
      <div className="grid gap-6 xl:grid-cols-2">
        <Suspense fallback={<Empty title="Reading the history…" />}>
          <ScoreHistory cluster={cluster} />
          <Forecast cluster={cluster} />
        </Suspense>
      </div>
      <Ratios report={report} query={query} />
    </>
  );
}

async function PlanGlance({ cluster }: { cluster: string }) {
  const { policy } = await loadCluster(cluster);
  const standing = await load((actor) => viewStanding(actor, cluster));
  const { verdict, reason } = judge(standing, policy.goal !== 'none');
  return (
    <Figure label="Is a plan worth running?" note={reason}>
      <TextLink href={clusterPaths(cluster).plans}>{verdict}</TextLink>
    </Figure>
  );
}

function judge(standing: StandingView, hasGoal: boolean) {
  const { plans, checkedAt, error, isRunning } = standing;
  const plan = [plans.starts, plans.goal].find((each) => each?.result.steps.length) ?? plans.goal;
  if (plan) {
    const { title, request, result, review, hindrance } = plan;
    const because = plan === plans.goal && standing.reason ? `${standing.reason} ` : '';
    const reason = `${title}: ${because}${describePlan(request.goal, result, review)}`;
    // Consolidating may have hosts to power off, and nothing to move.
    if (result.steps.length === 0 && gainOf(request.goal, result) === 0)
      return { verdict: 'None was found', reason };
    if (!hindrance) return { verdict: 'Yes: review it', reason };
    return { verdict: 'One needs a second look', reason: `${reason} It cannot run as it stands.` };
  }
  if (error) return { verdict: 'Unknown', reason: `${error} It will be tried again.` };
  if (!hasGoal) return { verdict: 'None is sought', reason: "The cluster's policy has no goal." };
  if (!checkedAt && isRunning)
    return { verdict: 'One is running', reason: 'The next is sought when it has ended.' };
  if (!checkedAt) return { verdict: 'Not known yet', reason: 'The planner is looking.' };
  const reason = standing.reason ?? 'The last look left nothing to run.';
  return { verdict: 'None is recommended', reason };
}

async function FindingsGlance({ cluster }: { cluster: string }) {
  const report = await load((actor) => glanceAtFindings(actor, cluster));
  const [gravest] = report.findings;
  const note = (gravest || report.asOf) && (
    <>
      {gravest && `${gravest.title}.`}{' '}
      {report.asOf && (
        <>
          Checked <Time at={report.asOf} />.
        </>
      )}
    </>
  );
  return (
    <Figure label="Findings" note={note}>
      <TextLink href={clusterPaths(cluster).findings}>
        {describeFindings(report).replace(/\.$/, '')}
      </TextLink>
    </Figure>
  );
}
