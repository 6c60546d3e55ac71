import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { FleetMap } from '@/components/fleet/FleetMap';
import { param, withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, TextLink } from '@/components/ui/Button';
import { Empty, PageHeader, Section } from '@/components/ui/layout';
import { Meter, MeterRow } from '@/components/ui/Meter';
import { Notice } from '@/components/ui/Notice';
import { Tabs } from '@/components/ui/Tabs';
import { MEASURES, type Measure } from '@/lib/capacity/fleet';
import { compareNames } from '@/lib/model/collections';
import type { Host } from '@/lib/model/host';
import { statedTotalsOf } from '@/lib/model/partly-known';
import { count, formatMiB, listNames } from '@/lib/model/words';
import { viewFleet } from '@/lib/services/queries/hosts';

export const metadata = { title: 'Fleet' };

const MEASURE_WORDS: Record<Measure, { label: string; note: string }> = {
  cpu: { label: 'CPU', note: "The fuller of each node's two pools, dedicated or shared." },
  dedicated: { label: 'Dedicated', note: 'Pinned CPUs, of the dedicated set.' },
  shared: { label: 'Shared', note: 'Floating vCPUs, of what the ratio allows.' },
  memory: { label: 'Memory', note: 'Allocated memory, of what the ratio allows.' },
  load: {
    label: 'Load',
    note: 'CPU load of the whole host, in its latest usage sample. It follows the VMs that have moved since.',
  },
};

export default async function FleetPage(props: PageProps<'cluster'>) {
  const { cluster, view, paths, query } = await clusterPage(props);
  const imported = 'imported' in query && <Notice tone="good">The files were imported.</Notice>;
  if (view.hosts.length === 0) {
    return (
      <>
        <PageHeader title="Fleet" />
        {imported}
        <Empty
          title="This cluster has no hosts yet."
          text="Import the output of virsh capabilities and a nova.conf, or describe a host by hand."
        >
          <ActionLink needs="configure" tone="primary" href={paths.import}>
            Import files
          </ActionLink>
          {!view.cloud && (
            <ActionLink needs="configure" href={withQuery(paths.hosts, { new: '' })}>
              New host
            </ActionLink>
          )}
        </Empty>
      </>
    );
  }

  const measure = MEASURES.find((each) => each === param(query, 'by')) ?? 'cpu';
  const fleet = await load((actor) => viewFleet(actor, cluster, measure));
  const { crowdedOut, totals, consumed } = fleet;
  const doubts = doubtsAbout(view.hosts);
  const note = totals.memoryMiB.capacity === Infinity && 'in use; the capacity is unknown';
  const { publicIps } = view.settings;
  const closed = view.hosts.filter(
    ({ status, known }) => status !== 'enabled' || known === 'name',
  ).length;
  const tabs = MEASURES.map((by) => ({
    label: MEASURE_WORDS[by].label,
    href: withQuery(paths.fleet, { by }),
    current: by === measure,
  }));
  const isInvented = measure === 'load' && fleet.isLoadSimulated;
  return (
    <>
      <PageHeader title="Fleet" answer={summarise(view.hosts, consumed.vms)}>
        <ButtonLink tone="primary" href={paths.fit}>
          Place a VM
        </ButtonLink>
      </PageHeader>
      {imported}
      {doubts.length > 0 && (
        <Notice details={doubts}>
          Some hosts are only partly known.{' '}
          <TextLink href={paths.import}>Import their files</TextLink>
        </Notice>
      )}
      {crowdedOut.length > 0 && (
        <Notice>
          <span className="flex flex-wrap gap-x-3 gap-y-1">
            No host has room for these flavors. See why, and make room:
            {crowdedOut.map((flavor) => (
              <TextLink key={flavor} href={withQuery(paths.fit, { flavor })}>
                {flavor}
              </TextLink>
            ))}
          </span>
        </Notice>
      )}
      <MeterRow>
        <Meter
          label="Dedicated CPUs"
          {...totals.dedicatedCpus}
          note={note}
          none="no dedicated pool"
        />
        <Meter label="Shared vCPUs" {...totals.sharedVcpus} note={note} none="no shared pool" />
        <Meter label="Memory" {...totals.memoryMiB} note={note} format={formatMiB} />
        {publicIps !== null && (
          <Meter label="Public IPv4" used={consumed.publicIps} capacity={publicIps} />
        )}
      </MeterRow>
      {closed > 0 && (
        <p className="text-xs text-muted">
          These totals include {count(closed, 'host')} that cannot take VMs now, which the Overview
          leaves out.
        </p>
      )}
      <Section
        title="Every host"
        note={`${MEASURE_WORDS[measure].note}${isInvented ? ' The samples are simulated.' : ''}`}
        aside={<Tabs label="Colour by" tabs={tabs} />}
      >
        <FleetMap cluster={cluster} groups={fleet.groups} />
      </Section>
    </>
  );
}

function summarise(hosts: Host[], vms: number): string {
  const holding = `${count(hosts.length, 'host holds', 'hosts hold')} ${count(vms, 'VM')}.`;
  const closed = hosts.filter((host) => host.status !== 'enabled').map((host) => host.name);
  return closed.length === 0
    ? holding
    : `${holding} ${listNames(closed, 3)} ${closed.length === 1 ? 'takes' : 'take'} no more.`;
}

const DOUBTS: Record<string, (host: Host) => boolean> = {
  'Capacity and layout unknown, so no VM is placed': ({ known }) => known === 'name',
  'Layout unknown, so no NUMA fit is promised': ({ known, lacksNuma }) =>
    known === 'totals' && !lacksNuma,
  'Pins unknown, so no NUMA fit is promised': ({ known }) => known === 'layout',
  "All CPUs assumed to be shared, at Nova's ratios": (host) =>
    host.known === 'totals' && !statedTotalsOf(host),
};

function doubtsAbout(hosts: Host[]): string[] {
  return Object.entries(DOUBTS).flatMap(([words, applies]) => {
    const names = hosts
      .filter(applies)
      .map(({ name }) => name)
      .sort(compareNames);
    return names.length > 0 ? `${words}: ${listNames(names, 6)}.` : [];
  });
}
