import { LiveStatus } from '@/components/operations/LiveStatus';
import { clusterPaths } from '@/components/paths';
import { TextLink } from '@/components/ui/Button';
import { Section } from '@/components/ui/layout';
import { Time } from '@/components/ui/Time';
import { describeOperation } from '@/lib/model/operation';
import type { VmHistory } from '@/lib/services/queries/vms';

export function History({
  cluster,
  history: { operations, decisions },
}: {
  cluster: string;
  history: VmHistory;
}) {
  const paths = clusterPaths(cluster);
  const row = 'flex flex-wrap items-center justify-between gap-x-4 py-1.5';
  return (
    <Section title="History">
      {operations.length + decisions.length === 0 && (
        <p className="text-muted">Headroom has not started or moved this VM.</p>
      )}
      <ul className="divide-y">
        {operations.map((operation) => (
          <li key={operation.id} className={row}>
            <span>
              {describeOperation(operation)} <LiveStatus operation={operation} />{' '}
              {operation.maintenanceId && (
                <TextLink href={paths.maintenanceRun(operation.maintenanceId)}>
                  in a maintenance run
                </TextLink>
              )}
              {operation.planId && (
                <TextLink href={paths.plan(operation.planId)}>in a plan</TextLink>
              )}
            </span>
            <Time at={operation.createdAt} />
          </li>
        ))}
        {decisions.map(({ id, hostName, createdAt }) => (
          <li key={id} className={row}>
            <TextLink href={paths.decision(id)}>
              {hostName ? `Why ${hostName}?` : 'Why was it refused?'}
            </TextLink>
            <Time at={createdAt} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
