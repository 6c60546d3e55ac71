import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { HeldRooms } from '@/app/(console)/clusters/[cluster]/failures/HeldRoom';
import { calculatorPath } from '@/components/calculator/calculator-path';
import { CoreMap } from '@/components/core-map/CoreMap';
import { HostStatusBadge } from '@/components/inventory/badges';
import { HostCapacity } from '@/components/inventory/HostCapacity';
import { withQuery } from '@/components/paths';
import { ActionLink } from '@/components/ui/ActionLink';
import { ButtonLink, buttonClass, TextLink } from '@/components/ui/Button';
import { Badge, CodeBlock, Facts, PageHeader, Section } from '@/components/ui/layout';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import type { HostReport } from '@/lib/capacity/host-report';
import { writeNovaConf } from '@/lib/formats/nova-conf-writer';
import { formatHypervisorVersion } from '@/lib/model/cpu-model';
import { hasKnownLayout } from '@/lib/model/partly-known';
import { platformOf } from '@/lib/model/platforms';
import { formatMiB } from '@/lib/model/words';
import { getItem } from '@/lib/services/inventory/catalog';
import { viewRunKeeping } from '@/lib/services/maintenance/view';
import { describeDrain, viewDrain } from '@/lib/services/plans/in-progress';
import { getHost } from '@/lib/services/queries/hosts';
import { HostSheet } from '../HostSheet';
import { DownVms } from './DownVms';
import { DrainNotice, HostNotices, RefusedMoves } from './HostNotices';
import { Mistunings } from './Mistunings';
import { ServiceButtons } from './ServiceButtons';

export const metadata = { title: 'Host' };

export default async function HostPage(props: PageProps<'cluster' | 'host'>) {
  const { cluster, view, paths, query, at } = await clusterPage<'host'>(props);
  const name = at.host;
  const host = await load((actor) => getHost(actor, cluster, name));
  const editing =
    'edit' in query && (await load((actor) => getItem(actor, cluster, 'hosts', name)));
  const drain = await load((actor) => viewDrain(actor, cluster, name));
  const run = await load((actor) => viewRunKeeping(actor, cluster, name));
  const isMapped = hasKnownLayout(host.spec);
  const { priorityEnforced } = view.settings;
  const path = paths.host(name);
  return (
    <>
      <PageHeader
        title={name}
        badges={
          <>
            <HostStatusBadge status={host.spec.status} />
            {!isMapped && (
              <Badge>{host.spec.lacksNuma ? 'no NUMA topology' : 'layout unknown'}</Badge>
            )}
          </>
        }
        answer={host.answer}
      >
        <ServiceButtons
          cluster={cluster}
          host={host.spec}
          platform={platformOf(view)}
          unavailable={run?.why ?? (drain && describeDrain(name, drain))}
        />
        <ActionLink needs="configure" href={withQuery(path, { edit: '' })}>
          Edit
        </ActionLink>
      </PageHeader>
      {drain && <DrainNotice cluster={cluster} host={name} drain={drain} />}
      {run && (
        <Notice>
          {run.why} <TextLink href={paths.maintenanceRun(run.id)}>Open the run</TextLink>
        </Notice>
      )}
      <HostNotices host={host} isPriorityEnforced={priorityEnforced} importHref={paths.import} />
      <Mistunings cluster={cluster} host={name} />
      <DownVms cluster={cluster} host={name} />
      <RefusedMoves cluster={cluster} host={host.spec} />
      <HeldRooms cluster={cluster} only={(hold) => hold.host === name} />
      <HostCapacity host={host} />
      <Section
        title={isMapped ? 'Core map' : 'VMs'}
        note={
          !isMapped && !host.spec.lacksNuma && 'There is no core map while the layout is unknown.'
        }
        aside={
          isMapped && (
            <ButtonLink size="small" href={calculatorPath('split', { cluster, host: name })}>
              Change the split…
            </ButtonLink>
          )
        }
      >
        <CoreMap key={name} map={host.map} listIn={cluster} />
      </Section>
      <div className="grid gap-6 lg:grid-cols-2">
        <Section title="About">
          <About
            host={host}
            isPriorityEnforced={priorityEnforced}
            hasZones={platformOf(view).hasZones}
          />
        </Section>
        {isMapped && platformOf(view).hasScheduler && (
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
        )}
      </div>
      {editing && <HostSheet cluster={cluster} editing={editing} closeHref={path} />}
    </>
  );
}

interface AboutProps {
  host: HostReport;
  isPriorityEnforced: boolean;
  hasZones: boolean;
}

function About({ host, isPriorityEnforced, hasZones }: AboutProps) {
  const { spec, sample, cpuPercentNow } = host;
  const mixing = spec.priorityMix ? 'on: low-priority VMs borrow idle dedicated CPUs' : 'off';
  return (
    <Facts
      items={{
        'Disabled for': spec.status === 'maintenance' && spec.maintenanceReason,
        Layout: host.layout,
        Aggregates: host.aggregates.join(', ') || 'none',
        Zone: hasZones && host.zones.join(', '),
        Traits: host.traits.join(', ') || 'none',
        Priority: !isPriorityEnforced && 'not enforced',
        'Priority mixing': hasKnownLayout(spec) && mixing,
        CPU:
          spec.cpu &&
          `${spec.cpu.vendor} ${spec.cpu.model}${spec.guestCpuModel ? `. Guests see ${spec.guestCpuModel}` : ''}`,
        QEMU: spec.hypervisorVersion && formatHypervisorVersion(spec.hypervisorVersion),
        "Nova's cell": spec.novaCell,
        cgroup: spec.cgroupVersion ? `v${spec.cgroupVersion}` : hasKnownLayout(spec) && 'unknown',
        Load: sample ? (
          <>
            {sample.cpuPercent}% CPU, {formatMiB(sample.memoryUsedMiB)} in use,{' '}
            <Time at={sample.at} />
            {sample.simulated && ' (simulated)'}
            {cpuPercentNow !== null &&
              cpuPercentNow !== sample.cpuPercent &&
              `. About ${Math.round(cpuPercentNow)}% CPU with the VMs that have left or arrived since`}
          </>
        ) : (
          'unknown: no sample'
        ),
      }}
    />
  );
}

/** Takes a host out of service, or brings back one that Headroom took out. */
