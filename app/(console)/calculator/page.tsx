import { load } from '@/app/_server/doors';
import { loadCluster, type PageProps } from '@/app/_server/pages';
import { AddressCalculator } from '@/components/calculator/AddressCalculator';
import { ContentionCalculator } from '@/components/calculator/ContentionCalculator';
import {
  CALCULATORS,
  type Calculator,
  calculatorPath,
} from '@/components/calculator/calculator-path';
import { MemoryCalculator } from '@/components/calculator/MemoryCalculator';
import { RatioCalculator } from '@/components/calculator/RatioCalculator';
import { SourcePicker } from '@/components/calculator/SourcePicker';
import { SplitDesigner } from '@/components/calculator/SplitDesigner';
import { clusterPaths, param } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { PageHeader } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import type { Host } from '@/lib/model/host';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { may } from '@/lib/model/permissions';
import { listClusterNames } from '@/lib/services/inventory/clusters';
import { viewAddressDemand, viewHostStart } from '@/lib/services/queries/calculators';
import { applySplitAction } from './actions';

export const metadata = { title: 'Calculators' };

const TABS = Object.keys(CALCULATORS) as Calculator[];
const MOST_SUGGESTED = 2000;

export default async function CalculatorsPage({ searchParams }: PageProps) {
  const query = await searchParams;
  const tab = TABS.find((each) => each === param(query, 'tab')) ?? 'ratio';
  const clusters = await load((actor) =>
    may(actor, 'see-clusters') ? listClusterNames(actor) : [],
  );
  const cluster = clusters.find((name) => name === param(query, 'cluster'));
  const host = (cluster && param(query, 'host')?.trim()) || undefined;
  const hosts = cluster ? (await loadCluster(cluster)).hosts : [];
  const tabs = TABS.map((each) => ({
    label: CALCULATORS[each],
    href: calculatorPath(each, { cluster, host }),
    current: each === tab,
  }));
  const key = calculatorPath(tab, { cluster, host });
  return (
    <>
      <PageHeader title="Calculators" />
      <div className="flex flex-wrap items-end justify-between gap-x-6 gap-y-3 border-b pb-4">
        <Tabs label="Calculator" tabs={tabs} />
        {clusters.length > 0 && (
          <SourcePicker
            key={key}
            {...{ tab, clusters, cluster, host }}
            hosts={hosts.slice(0, MOST_SUGGESTED).map(({ name }) => name)}
          />
        )}
      </div>
      <ChosenCalculator key={key} tab={tab} cluster={cluster} host={host} />
    </>
  );
}

const TYPED = {
  ratio: <RatioCalculator />,
  split: <SplitDesigner />,
  contention: <ContentionCalculator />,
  memory: <MemoryCalculator />,
  addresses: <AddressCalculator />,
};

interface Props {
  tab: Calculator;
  cluster?: string;
  host?: string;
}

async function ChosenCalculator({ tab, cluster, host: name }: Props) {
  if (cluster === undefined) return TYPED[tab];
  if (tab === 'addresses') return <FromCluster cluster={cluster} />;

  const { hosts } = await loadCluster(cluster);
  const isUsable = (host: Host) => (tab === 'split' ? hasKnownLayout(host) : host.known !== 'name');
  const host = hosts.find((each) => (name === undefined ? isUsable(each) : each.name === name));
  if (!host || !isUsable(host)) {
    const missing = name === undefined ? 'that is known well enough' : `named ${name}`;
    const reason = host
      ? `The ${tab === 'split' ? 'layout of' : 'CPU sets of'} ${host.name} ${tab === 'split' ? 'is' : 'are'} unknown.`
      : `${cluster} has no host ${missing}.`;
    return (
      <>
        <Notice tone="warn">{reason} The numbers below are an example.</Notice>
        {TYPED[tab]}
      </>
    );
  }

  const start = await load((actor) => viewHostStart(actor, cluster, host.name));
  const { scene, isSimulated, revision } = start;
  const apply = applySplitAction.bind(null, cluster, host.name, revision);
  return (
    <>
      <p className="text-xs text-muted">
        Starting from <TextLink href={clusterPaths(cluster).host(host.name)}>{host.name}</TextLink>
        {isSimulated ? ', a simulated host,' : ''} as it is now.
      </p>
      {tab === 'ratio' && <RatioCalculator start={start.ratios} />}
      {tab === 'split' && <SplitDesigner real={{ scene, isSimulated, apply }} />}
      {tab === 'contention' && <ContentionCalculator start={start.contention} />}
      {tab === 'memory' && <MemoryCalculator start={start.memory} />}
    </>
  );
}

async function FromCluster({ cluster }: { cluster: string }) {
  const demand = await load((actor) => viewAddressDemand(actor, cluster));
  return (
    <>
      <p className="text-xs text-muted">
        Starting from <TextLink href={clusterPaths(cluster).overview}>{cluster}</TextLink>
        {demand.mix.length > 0
          ? ": its VMs' sizes, grown until its CPUs or its memory are all allocated."
          : ', which has no VM yet, so the mix is an example.'}
      </p>
      <AddressCalculator start={demand} />
    </>
  );
}
