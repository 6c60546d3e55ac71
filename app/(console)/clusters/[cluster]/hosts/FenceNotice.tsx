import { load } from '@/app/_server/doors';
import { ActionButton } from '@/components/ui/ActionButton';
import { Gate } from '@/components/ui/Gate';
import { Notice } from '@/components/ui/Notice';
import { Time } from '@/components/ui/Time';
import { viewDeadHost } from '@/lib/services/queries/dead-host';
import { confirmHostOffAction } from './actions';

/** Whether a host that is down is known to be off, and the two ways to say so. */
export async function FenceNotice({ cluster, host }: { cluster: string; host: string }) {
  const dead = await load((actor) => viewDeadHost(actor, cluster, host));
  if (!dead || dead.unavailable) return null;
  const { fence, hasPowerWebhook } = dead;
  const buttons = (
    <Gate needs="operate">
      {hasPowerWebhook && !fence && (
        <ActionButton
          size="small"
          changesCloud
          action={confirmHostOffAction.bind(null, cluster, host, 'webhook')}
          confirm={{
            title: `Power ${host} off?`,
            text: 'Whatever still runs on it stops. The power webhook has a minute to confirm that it is off.',
            closeLabel: 'Not now',
          }}
        >
          Power it off
        </ActionButton>
      )}
      <ActionButton
        size="small"
        changesCloud
        action={confirmHostOffAction.bind(null, cluster, host, 'person')}
        confirm={{
          title: `Is ${host} off?`,
          text: 'Confirm only if you have seen to it that it has no power. If its VMs still run, a second copy of each can ruin their disks. Your name is recorded.',
          closeLabel: 'Not sure',
        }}
      >
        {fence ? 'Confirm again' : 'Confirm that it is off'}
      </ActionButton>
    </Gate>
  );
  if (!fence)
    return (
      <Notice tone="warn" button={buttons}>
        A silent host may still run its VMs. Nothing restarts until it is confirmed that {host} is
        off.
      </Notice>
    );
  return (
    <Notice button={buttons}>
      {fence.by} confirmed <Time at={fence.at} /> that {host} is off. If it starts again, it takes
      no VM until you return it to service.
    </Notice>
  );
}
