import { NuqsAdapter } from 'nuqs/adapters/next/app';
import type { ReactNode } from 'react';
import { load } from '@/app/_server/doors';
import { signOutAction } from '@/app/sign-in/actions';
import { Shell } from '@/components/shell/Shell';
import { Gate } from '@/components/ui/Gate';
import { may } from '@/lib/model/permissions';
import { listClusterKinds } from '@/lib/services/inventory/clusters';
import { countUnread } from '@/lib/services/notifications/inbox';
import { OPERATION_ACTIONS } from './operation-actions';

export default async function ConsoleLayout({ children }: { children: ReactNode }) {
  const renderedAt = new Date().toISOString();
  const { actor, clusters, unread } = await load(async (actor) => ({
    actor,
    unread: await countUnread(actor),
    clusters: may(actor, 'see-clusters') ? await listClusterKinds(actor) : [],
  }));
  return (
    <Gate role={actor.role}>
      <Shell
        actor={actor}
        clusters={clusters}
        unread={unread}
        signOut={signOutAction}
        operationActions={OPERATION_ACTIONS}
        renderedAt={renderedAt}
      >
        <NuqsAdapter>{children}</NuqsAdapter>
      </Shell>
    </Gate>
  );
}
