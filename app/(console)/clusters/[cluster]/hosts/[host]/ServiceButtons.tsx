import { enableHostsAction } from '@/app/(console)/clusters/[cluster]/plans/actions';
import { clusterPaths, withQuery } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { ActionLink } from '@/components/ui/ActionLink';
import { formatHostNames } from '@/lib/formats/host-names';
import type { Host } from '@/lib/model/host';
import type { PlatformFacts } from '@/lib/model/platforms';
import { closeHostAction } from '../actions';

interface Props {
  cluster: string;
  host: Host;
  platform: PlatformFacts;
  /** Why a plan or a run keeps the host as it is. */
  unavailable: string | null;
}

export function ServiceButtons({ cluster, host, platform, unavailable }: Props) {
  const { name, status, fence } = host;
  const closing = describeClosing(host, platform);
  return (
    <>
      {(status === 'maintenance' || status === 'standby' || fence) && (
        <ActionButton
          needs="operate"
          changesCloud
          action={enableHostsAction.bind(null, cluster, [name])}
          unavailable={unavailable}
        >
          {status === 'standby' ? 'Power on' : 'Return to service'}
        </ActionButton>
      )}
      {closing && (
        <ActionButton
          needs="operate"
          changesCloud
          action={closeHostAction.bind(null, cluster, name)}
          confirm={{ title: `Put ${name} into maintenance?`, text: closing, closeLabel: 'Not now' }}
        >
          Put into maintenance
        </ActionButton>
      )}
      {status !== 'standby' && status !== 'down' && (
        <ActionLink
          needs="operate"
          href={withQuery(clusterPaths(cluster).newPlan, {
            goal: 'drain',
            hosts: formatHostNames([name]),
          })}
        >
          Drain…
        </ActionLink>
      )}
    </>
  );
}

/** What maintenance would mean for the host. Null where it is not on offer. */
function describeClosing(
  { status, maintenanceReason }: Host,
  platform: PlatformFacts,
): string | null {
  if (status === 'enabled' && !platform.closesOnlyEmptyHosts)
    return 'It takes no new VMs, and those that it has go on running. Drain it to move them away.';
  if (status === 'down' && !platform.hasScheduler && !maintenanceReason)
    return 'Headroom then starts VMs elsewhere without asking it, except for those that it was seen to have. Be sure that it runs none of the others.';
  return null;
}
