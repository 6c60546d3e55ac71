import { load } from '@/app/_server/doors';
import { PriorityBadge } from '@/components/inventory/badges';
import { clusterPaths } from '@/components/paths';
import { ActionForm, Submit } from '@/components/ui/ActionForm';
import { TextLink } from '@/components/ui/Button';
import { Checkbox } from '@/components/ui/fields';
import { Badge, Section, TableFrame, TableHead } from '@/components/ui/layout';
import { Unavailable } from '@/components/ui/Unavailable';
import { HOST_DOWN } from '@/lib/model/vm-status';
import { type DeadHost, viewDeadHost } from '@/lib/services/queries/dead-host';
import { evacuateAction } from '../actions';
import { FenceNotice } from '../FenceNotice';

/** What went down with a host, and the way to bring it back elsewhere. */
export async function DownVms({ cluster, host }: { cluster: string; host: string }) {
  const dead = await load((actor) => viewDeadHost(actor, cluster, host));
  if (!dead) return null;
  const { vms, unavailable } = dead;
  if (vms.length === 0) return dead.fence && <FenceNotice cluster={cluster} host={host} />;
  const button = unavailable ? (
    <Unavailable reason={unavailable}>Evacuate…</Unavailable>
  ) : (
    <>
      <Submit needs="operate">Evacuate…</Submit>
      <span className="text-xs text-muted">You review the plan before anything is sent.</span>
    </>
  );
  return (
    <Section
      title="VMs that are down"
      note={
        unavailable ??
        'By project, the most urgent first. A VM that does not boot from a volume is rebuilt from its image, unless Nova finds its disk on shared storage.'
      }
    >
      <FenceNotice cluster={cluster} host={host} />
      <ActionForm action={evacuateAction.bind(null, cluster, host)} footer={button}>
        <TableFrame label="VMs that are down" stacks>
          <TableHead
            headers={[
              'Project',
              'VM',
              'Flavor',
              'State',
              'Priority',
              ...(unavailable ? [] : ['Evacuation']),
            ]}
          />
          <tbody>
            {vms.map((vm) => (
              <tr key={vm.id}>
                <td data-label="Project">{vm.project}</td>
                <td data-label="VM">
                  <TextLink href={clusterPaths(cluster).vm(vm.id)}>{vm.name}</TextLink>
                </td>
                <td data-label="Flavor">{vm.flavor}</td>
                <td data-label="State">
                  {HOST_DOWN}, and was {vm.lastState}
                </td>
                <td data-label="Priority">
                  {vm.highlyAvailable && <Badge tone="accent">highly available</Badge>}{' '}
                  {(vm.priority || !vm.highlyAvailable) && <PriorityBadge priority={vm.priority} />}
                </td>
                {!unavailable && (
                  <td className="max-sm:col-span-full">
                    <Outlook vm={vm} />
                  </td>
                )}
              </tr>
            ))}
          </tbody>
        </TableFrame>
      </ActionForm>
    </Section>
  );
}

function Outlook({ vm }: { vm: DeadHost['vms'][number] }) {
  if (vm.obstacle) return <span className="text-warn">{vm.obstacle}</span>;
  if (!vm.mayLoseDisk) return 'It keeps its volumes.';
  return <Checkbox name="rebuild" value={vm.id} label={`${vm.name} may lose its disk`} />;
}
