import { Suspense } from 'react';
import { load } from '@/app/_server/doors';
import { clusterPage, type PageProps } from '@/app/_server/pages';
import { CoreMap } from '@/components/core-map/CoreMap';
import { describeCpus } from '@/components/core-map/cpu-look';
import { PriorityBadge, VmStatusBadge } from '@/components/inventory/badges';
import { InventoryForm } from '@/components/inventory/InventoryForm';
import { formatPairs } from '@/components/inventory/pairs';
import { VmFields } from '@/components/inventory/VmFields';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { TextField } from '@/components/ui/fields';
import { Facts, PageHeader, Section } from '@/components/ui/layout';
import { Sheet } from '@/components/ui/Sheet';
import type { ClusterSettings } from '@/lib/model/cluster';
import { describePciRequest } from '@/lib/model/devices';
import { platformOf } from '@/lib/model/platforms';
import { priorityOf } from '@/lib/model/priority';
import { AWAITING_CONFIRMATION, describeVcpus, type Vm } from '@/lib/model/vm';
import { HOST_DOWN, hasFailedToBuild } from '@/lib/model/vm-status';
import { count, formatMiB, listNames } from '@/lib/model/words';
import { entitlementLevelOf, MILLI, milliUnitsPerVcpu } from '@/lib/scheduler/entitlement';
import { viewStartRequest } from '@/lib/services/plans/make-room';
import { getVm, type VmDetail, viewVmHistory } from '@/lib/services/queries/vms';
import { repinVmAction, updateVmAction } from '../actions';
import { CloudHistory, CloudHistoryPending } from './CloudHistory';
import { DomainSection } from './DomainSection';
import { FailedRequest, FaultNotice } from './FailedRequest';
import { History } from './History';
import { ResizeNotice } from './ResizeNotice';
import { VmActions, WaitNotice } from './VmActions';

export const metadata = { title: 'VM' };

export default async function VmPage(props: PageProps<'cluster' | 'vm'>) {
  const { cluster, view, paths, query, at } = await clusterPage<'vm'>(props);
  const history = await load((actor) => viewVmHistory(actor, cluster, at.vm));
  const detail = await load((actor) => getVm(actor, cluster, at.vm));
  const { vm, status, map, zoneInDoubt } = detail;
  const waiting = await load((actor) => viewStartRequest(actor, cluster, vm.id));
  const busy = history.operations.find((operation) => !operation.finishedAt);
  const mapped = map?.vms.find(({ id }) => id === vm.id);
  const answer =
    map && mapped ? (
      <>
        On <TextLink href={paths.host(map.name)}>{map.name}</TextLink>,{' '}
        {status === HOST_DOWN
          ? `which is down. It was last reported as ${vm.cloudState ?? vm.state}`
          : describeCpus(mapped)}
        .
      </>
    ) : (
      describeHomeless(vm)
    );

  return (
    <>
      <PageHeader
        title={vm.name}
        badges={<VmStatusBadge status={status} busyWith={busy?.kind} />}
        answer={answer}
      >
        <VmActions cluster={cluster} detail={detail} busy={busy} platform={platformOf(view)} />
      </PageHeader>
      {waiting && <WaitNotice cluster={cluster} vm={vm} request={waiting} />}
      {vm.cloudState === AWAITING_CONFIRMATION && (
        <ResizeNotice cluster={cluster} detail={detail} last={history.operations[0]} />
      )}
      {vm.fault && <FaultNotice fault={vm.fault} />}
      {hasFailedToBuild(vm) && !vm.flavor.standIn && <FailedRequest view={view} vm={vm} />}
      {map && <CoreMap key={map.name} map={map} markedVmId={vm.id} />}
      <div className="grid gap-6 lg:grid-cols-2">
        <div className="space-y-6">
          <Section title="About">
            <About settings={view.settings} detail={detail} />
          </Section>
          <History cluster={cluster} history={history} />
        </div>
        <div className="min-w-0 space-y-6">
          {view.cloud?.runsNova && vm.cloudId && (
            <Suspense fallback={<CloudHistoryPending />}>
              <CloudHistory cluster={cluster} vmId={vm.id} />
            </Suspense>
          )}
          <DomainSection cluster={cluster} vmId={vm.id} />
        </div>
      </div>
      {'repin' in query && (
        <Sheet title={`Repin ${vm.name}`} closeHref={paths.vm(vm.id)}>
          <ActionForm
            action={repinVmAction.bind(null, cluster, vm.id)}
            footer={<Submit>Repin</Submit>}
          >
            <TextField
              name="cpus"
              label="CPUs"
              placeholder="4-5"
              hint="Free dedicated CPUs of the node that its memory is on. Empty moves only the pins that must move, and sets its range and shares. It goes on running."
            />
          </ActionForm>
        </Sheet>
      )}
      {'edit' in query && (
        <Sheet title={`Edit ${vm.name}`} closeHref={paths.vm(vm.id)}>
          <InventoryForm
            action={updateVmAction.bind(null, cluster, vm.id)}
            revision={history.revision}
            footer={<Submit>Save</Submit>}
          >
            <VmFields view={view} vm={vm} zoneInDoubt={zoneInDoubt} />
          </InventoryForm>
        </Sheet>
      )}
    </>
  );
}

function describeHomeless(vm: Vm): string {
  if (vm.domain)
    return `It is defined on ${listNames(vm.domain.hosts)}, and takes no room while it is off.`;
  return hasFailedToBuild(vm)
    ? `It is in error, on no host. Its owner in ${vm.project} must delete it and create it again.`
    : 'It is on no host, and takes no room.';
}

function About({ settings, detail }: { settings: ClusterSettings; detail: VmDetail }) {
  const { vm } = detail;
  const { flavor, hostAffinity } = vm;
  const units = (flavor.vcpus * milliUnitsPerVcpu(flavor, settings)) / MILLI;
  const specs = formatPairs(flavor.extraSpecs);
  return (
    <Facts
      items={{
        Flavor: flavor.standIn
          ? `${flavor.name}: its size is unknown, so it cannot be moved`
          : `${flavor.name} (${flavor.class}): ${describeVcpus(vm)}, ${formatMiB(flavor.memoryMiB)}`,
        'Extra specs': specs && !flavor.standIn && (
          <pre className="font-mono text-xs leading-5 whitespace-pre-wrap">{specs}</pre>
        ),
        'Image properties': formatPairs(vm.imageProperties ?? {}),
        'Root disk': vm.bootsFromVolume && 'On a volume',
        'Local disks':
          Boolean(vm.disks?.toCopy) && `${vm.disks?.toCopy}, which a migration must copy`,
        'SR-IOV ports': vm.pciRequests
          ?.filter(({ alias }) => !alias)
          .map(describePciRequest)
          .join(', '),
        Devices: Object.entries(vm.placement?.devices ?? {})
          .map(([pool, held]) => `${held} × ${pool}`)
          .join('; '),
        'Scheduler hints': vm.hints?.filter((hint) => hint !== 'group').join(', '),
        Priority: priorityOf(vm) && (
          <>
            <PriorityBadge priority={priorityOf(vm)} />
            {!settings.priorityEnforced && ' not enforced by this cloud'}
          </>
        ),
        'Emulator thread':
          vm.placement?.cells[0]?.emulatorAssumed &&
          'The cloud does not tell its CPU, so the map shows a free one of the same node.',
        Entitlement: units > 0 && `${count(units, 'unit')}, at level ${entitlementLevelOf(flavor)}`,
        Project: vm.project,
        'Server group': vm.group,
        Zone: vm.zone ?? describePresumedZone(settings, detail),
        'Host affinity':
          hostAffinity &&
          `${hostAffinity.rule.replace('-', ' ')} run on ${listNames(hostAffinity.hosts)}`,
        Flags: [
          !vm.movable && 'do not move',
          vm.highlyAvailable && 'highly available',
          vm.publicIp && 'public IPv4',
        ]
          .filter(Boolean)
          .join(', '),
        Id: <span className="font-mono text-xs">{vm.id}</span>,
        "Cloud's id": vm.cloudId && vm.cloudId !== vm.id && (
          <span className="font-mono text-xs">{vm.cloudId}</span>
        ),
      }}
    />
  );
}

function describePresumedZone(
  settings: ClusterSettings,
  { vm, zoneInDoubt: zone }: VmDetail,
): string | undefined {
  if (zone === undefined) return undefined;
  const doubt = `In ${zone}. It is not known whether it asked for that zone`;
  if (settings.planning.mayLeaveZones) return `${doubt}, but Planning settings let every VM leave.`;
  return vm.mayLeaveZone
    ? `${doubt}, but it may leave.`
    : `${doubt}, so it stays there. Edit lets it leave.`;
}
