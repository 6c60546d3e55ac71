import { Suspense } from 'react';
import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { withQuery } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Figure, MeterRow } from '@/components/ui/Meter';
import { describeCapacity, describePools, describeSlots } from '@/lib/capacity/report-words';
import { formatNumber } from '@/lib/model/words';
import { viewCapacity } from '@/lib/services/queries/capacity';
import { PlanGlance } from './PlanGlance';
import { Ratios } from './Ratios';
import { ScoreHistory } from './ScoreHistory';

export const metadata = { title: 'Efficiency' };

export default async function EfficiencyPage(props: PageProps<'cluster'>) {
  const { cluster, paths, query } = await clusterPage(props);
  const report = await load((actor) => viewCapacity(actor, cluster));
  const { hosts, stranded, score } = report;
  if (hosts.all === 0) return <PageHeader title="Efficiency" answer={describeCapacity(report)} />;

  const counted = report.flavors.filter(({ suitedHosts }) => suitedHosts > 0);
  return (
    <>
      <PageHeader
        title="Efficiency"
        answer="How much of the free room can be used, and how much is lost by lying in small pieces."
      />
      <MeterRow>
        <Figure
          label="Score"
          note="It rises as the hosts in use are fuller, more even and less fragmented."
        >
          {Math.round(score.total)} of 100
        </Figure>
        <Figure
          label="Fragmentation"
          note="The share of further VMs that do not fit because the free room is scattered."
        >
          {counted.length > 0
            ? `${formatNumber(Math.round(10 * score.fragmentation) / 10)}%`
            : 'unknown'}
        </Figure>
        <Figure
          label="Stranded"
          note="Left over even if each host is filled with its best flavor, because something else runs out first."
        >
          {stranded && hosts.partlyKnown < hosts.all ? describePools(stranded) : 'unknown'}
        </Figure>
        <Suspense fallback={<Figure label="Is a plan worth running?">Looking…</Figure>}>
          <PlanGlance cluster={cluster} />
        </Suspense>
      </MeterRow>
      <Suspense fallback={<Empty title="Reading the history…" />}>
        <ScoreHistory cluster={cluster} />
      </Suspense>
      {counted.length > 0 && (
        <Section
          title="By flavor"
          note="Each row is for a cluster that is filled with that flavor alone."
        >
          <TableFrame label="Room lost by flavor">
            <TableHead
              headers={[
                'Flavor',
                'More fit',
                'If the free room were in one piece',
                'Left over when no more fit',
              ]}
            />
            <tbody>
              {counted.map((flavor) => (
                <tr key={flavor.name}>
                  <td>
                    <TextLink href={withQuery(paths.fit, { flavor: flavor.name })}>
                      {flavor.name}
                    </TextLink>
                  </td>
                  <td className="whitespace-nowrap">{describeSlots(flavor)}</td>
                  <td>{formatNumber(flavor.pooledSlots)}</td>
                  <td className="min-w-44">{describePools(flavor.stranded)}</td>
                </tr>
              ))}
            </tbody>
          </TableFrame>
        </Section>
      )}
      <Ratios report={report} query={query} />
    </>
  );
}
