import type { HostStatus } from '@/lib/model/host';
import { IN_PROGRESS, type OperationKind } from '@/lib/model/operation';
import type { Priority, VmState } from '@/lib/model/vm';
import { Badge } from '../ui/layout';

export function PriorityBadge({ priority }: { priority: Priority | null }) {
  if (!priority) return <span className="text-muted">normal</span>;
  return (
    <Badge tone={priority === 'high' ? 'warn' : 'plain'}>
      {priority === 'high' ? '▲ high' : '▽ low'}
    </Badge>
  );
}

export function HostStatusBadge({ status }: { status: HostStatus }) {
  return <Badge tone={status === 'enabled' ? 'good' : 'warn'}>{status.replace('-', ' ')}</Badge>;
}

export function VmStateBadge({ state, busyWith }: { state: VmState; busyWith?: OperationKind }) {
  if (busyWith) return <Badge tone="accent">{IN_PROGRESS[busyWith]}</Badge>;
  return <Badge tone={state === 'running' ? 'good' : 'plain'}>{state}</Badge>;
}
