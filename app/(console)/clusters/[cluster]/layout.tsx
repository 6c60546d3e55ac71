import { after } from 'next/server';
import type { ReactNode } from 'react';
import { load } from '@/app/_server/doors';
import { loadCluster, segments } from '@/app/_server/pages';
import { syncAction } from '@/app/(console)/connect/actions';
import { CloudLine } from '@/components/connections/CloudLine';
import { clusterPaths } from '@/components/paths';
import { SourceLine } from '@/components/shell/SourceLine';
import { TextLink } from '@/components/ui/Button';
import { Gate } from '@/components/ui/Gate';
import { count } from '@/lib/model/words';
import { countWaitingApprovals } from '@/lib/services/approvals/view';
import { viewConnection } from '@/lib/services/connections/view';
import { countAhead } from '@/lib/services/queries/capacity';

export default async function ClusterLayout(props: {
  params: Promise<{ cluster: string }>;
  children: ReactNode;
}) {
  const { cluster } = await segments(props.params);
  const { cloud, whyNoActions: reason, changedAt, requiresApproval } = await loadCluster(cluster);
  await load((actor) => after(() => countAhead(actor, cluster)));
  const connection = cloud && (await load((actor) => viewConnection(actor, cluster)));
  return (
    <Gate needs="configure" whyNoActions={reason}>
      {connection ? (
        <CloudLine
          cluster={cluster}
          platform={cloud.name}
          readOnly={reason !== null}
          status={connection.status}
          noteCount={connection.notes.length}
          sync={syncAction.bind(null, cluster, 'changes')}
        />
      ) : (
        <SourceLine cluster={cluster} simulated changedAt={changedAt} />
      )}
      {requiresApproval && <ApprovalLine cluster={cluster} />}
      {props.children}
    </Gate>
  );
}

async function ApprovalLine({ cluster }: { cluster: string }) {
  const waiting = await load((actor) => countWaitingApprovals(actor, cluster));
  return (
    <p className="mb-2 text-xs text-muted print:hidden">
      Acting here takes a second person.{' '}
      <TextLink href={clusterPaths(cluster).approvals}>
        {waiting > 0 ? count(waiting, 'request waits', 'requests wait') : 'Approvals'}
      </TextLink>
    </p>
  );
}
