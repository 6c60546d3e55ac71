import { allowActionsAction, disconnectAction } from '@/app/(console)/connect/actions';
import { ActionButton } from '@/components/ui/ActionButton';

export function ConnectionActions({ cluster, allowed }: { cluster: string; allowed: boolean }) {
  return (
    <>
      {allowed ? (
        <ActionButton action={allowActionsAction.bind(null, cluster, false)}>
          Make read-only
        </ActionButton>
      ) : (
        <ActionButton
          tone="primary"
          action={allowActionsAction.bind(null, cluster, true)}
          confirm={{
            title: `Allow actions on ${cluster}?`,
            closeLabel: 'Not now',
            text: 'Starts, stops, migrations and deletions here will happen in the real cloud, as will changes to flavors, aggregate members and the status of hosts.',
          }}
        >
          Allow actions
        </ActionButton>
      )}
      <ActionButton
        tone="danger"
        action={disconnectAction.bind(null, cluster)}
        confirm={{
          title: `Disconnect ${cluster}?`,
          text: 'Its credentials are deleted, and its last picture stays as a simulated cluster. Nothing changes in the cloud.',
        }}
      >
        Disconnect
      </ActionButton>
    </>
  );
}
