import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { CoreMap } from '@/components/core-map/CoreMap';
import { HostStatusBadge } from '@/components/inventory/badges';
import { HostCapacity } from '@/components/inventory/HostCapacity';
import { withQuery } from '@/components/paths';
import { ButtonLink, buttonClass } from '@/components/ui/Button';
import { CodeBlock, Facts, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { hostMap } from '@/lib/capacity/host-map';
import { writeNovaConf } from '@/lib/formats/nova-conf-writer';
import { sum } from '@/lib/model/collections';
import { cpusOf } from '@/lib/model/host';
import { count, formatMiB } from '@/lib/model/words';
import { zonesOf } from '@/lib/scheduler/filters/zone';
import type { HostState } from '@/lib/scheduler/state/host-state';
import { findViolations } from '@/lib/scheduler/violations';
import { getItem } from '@/lib/services/inventory/catalog';
import { describeViolations } from '@/lib/services/inventory/guard';
import { HostSheet } from '../HostSheet';

export const metadata = { title: 'Host' };

export default async function HostPage(props: PageProps<'cluster' | 'host'>) {
  const { cluster, state, paths, query, at } = await clusterPage<'host'>(props);
  const host = await load(() => state.host(at.host));
  const editing =
    'edit' in query && (await load((actor) => getItem(actor, cluster, 'hosts', host.name)));
  const violations = findViolations(state, [host]);
  const path = paths.host(host.name);
  return (
    <>
      <PageHeader
        title={host.name}
        badges={<HostStatusBadge status={host.spec.status} />}
        answer={summarise(host)}
      >
        <ButtonLink href={withQuery(path, { edit: '' })}>Edit</ButtonLink>
      </PageHeader>
      {violations.length > 0 && (
        <Notice tone="warn" details={describeViolations(violations)}>
          {count(violations.length, 'VM breaks', 'VMs break')} a rule here.
        </Notice>
      )}
      <HostCapacity state={state} host={host} />
      <Section title="Core map">
        <CoreMap key={host.name} map={hostMap(host)} listIn={cluster} />
      </Section>
      <div className="grid gap-6 lg:grid-cols-2">
        <Section title="About">
          <About host={host} />
        </Section>
        <Section
          title="nova.conf"
          aside={
            <a href={`${path}/nova.conf`} download className={buttonClass({ size: 'small' })}>
              Download
            </a>
          }
        >
          <CodeBlock>{writeNovaConf(host.spec)}</CodeBlock>
        </Section>
      </div>
      {editing && <HostSheet cluster={cluster} editing={editing} closeHref={path} />}
    </>
  );
}

function summarise({ cells, used, total }: HostState): string {
  const holds = `It holds ${count(used.vms, 'VM')}.`;
  if (total.dedicatedCpus === 0) return `${holds} All its usable CPUs are shared.`;
  const free = sum(cells, (cell) => cell.freeDedicated);
  const most = Math.max(...cells.map((cell) => cell.freeDedicated));
  const onOneNode = most < free ? `, but at most ${most} on one NUMA node` : '';
  return `${holds} ${count(free, 'dedicated CPU is', 'dedicated CPUs are')} free${onOneNode}.`;
}

function About({ host: { spec, profile, traits, total, load: sample } }: { host: HostState }) {
  const cores = sum(spec.cells, (cell) => cell.cores.length);
  return (
    <Facts
      items={{
        Layout: [
          count(spec.cells.length, 'NUMA node'),
          count(cores, 'core'),
          count(cpusOf(spec).length, 'CPU'),
          formatMiB(total.memoryMiB),
        ].join(', '),
        Aggregates: profile.aggregates.map(({ name }) => name).join(', ') || 'none',
        Zone: [...zonesOf(profile)].join(', '),
        Traits: [...traits].join(', ') || 'none',
        'Priority mixing': spec.priorityMix
          ? 'on: low-priority VMs borrow idle dedicated CPUs'
          : 'off',
        cgroup: `v${spec.cgroupVersion}`,
        Load: sample ? (
          <>
            {sample.cpuPercent}% CPU, {formatMiB(sample.memoryUsedMiB)} in use,{' '}
            <Time at={sample.at} />
            {sample.simulated && ' (simulated)'}
          </>
        ) : (
          'unknown: no sample'
        ),
      }}
    />
  );
}
