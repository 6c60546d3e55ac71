import { cancelPlanAction } from '@/app/(console)/clusters/[cluster]/plans/actions';
import { clusterPaths } from '@/components/paths';
import { ActionButton } from '@/components/ui/ActionButton';
import { TextLink } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Notice';
import type { HostReport } from '@/lib/capacity/host-report';
import type { Host } from '@/lib/model/host';
import { describeRefusedMove } from '@/lib/model/refused-move';
import { describeDownHosts } from '@/lib/model/vm-status';
import { count } from '@/lib/model/words';
import { forgetRefusalsAction } from '../actions';

interface Props {
  host: HostReport;
  isPriorityEnforced: boolean;
  importHref: string;
}

export function HostNotices({ host, isPriorityEnforced, importHref }: Props) {
  const { vmsDown, lacks, violations, priorityFindings: findings } = host;
  const ranked = host.map.vms.filter(({ priority }) => priority !== null);
  return (
    <>
      {vmsDown !== null && (
        <Notice tone="bad">{describeDownHosts([host.spec.name], vmsDown)}.</Notice>
      )}
      {lacks.length > 0 && (
        <Notice details={lacks}>
          Not everything is known about this host.{' '}
          <TextLink href={importHref}>Import its files</TextLink>
        </Notice>
      )}
      {violations.vms > 0 && (
        <Notice tone="warn" details={violations.details}>
          {count(violations.vms, 'VM breaks', 'VMs break')} a rule here.
        </Notice>
      )}
      {findings.length > 0 && (
        <Notice tone="warn" details={findings}>
          {count(findings.length, 'VM has', 'VMs have')} a priority that the CPU policy does not
          allow.
        </Notice>
      )}
      {!isPriorityEnforced && ranked.length > 0 && (
        <Notice>
          Priority is not enforced in this cluster, so it changes nothing for the{' '}
          {count(ranked.length, 'VM here that has', 'VMs here that have')} one. Only openEuler's
          Nova with Skylark enforces it.
        </Notice>
      )}
    </>
  );
}

export function DrainNotice(props: {
  cluster: string;
  host: string;
  drain: { id: string; title: string };
}) {
  const { cluster, host, drain } = props;
  const cancel = (
    <ActionButton
      needs="operate"
      size="small"
      action={cancelPlanAction.bind(null, cluster, drain.id)}
      confirm={{
        title: `Cancel "${drain.title}"?`,
        text: `No further step is sent, and migrations under way are aborted. ${host} can then return to service.`,
      }}
    >
      Cancel the drain
    </ActionButton>
  );
  return (
    <Notice button={cancel}>
      The plan <TextLink href={clusterPaths(cluster).plan(drain.id)}>{drain.title}</TextLink> is in
      progress, and keeps {host} out of service.
    </Notice>
  );
}

export function RefusedMoves({
  cluster,
  host: { name, refusedMoves },
}: {
  cluster: string;
  host: Host;
}) {
  if (!refusedMoves) return null;
  const forget = (
    <ActionButton
      needs="operate"
      size="small"
      action={forgetRefusalsAction.bind(null, cluster, name)}
    >
      Forget them
    </ActionButton>
  );
  return (
    <Notice tone="warn" button={forget} details={refusedMoves.map(describeRefusedMove)}>
      The cloud has refused {count(refusedMoves.length, 'move')} off this host.
    </Notice>
  );
}
