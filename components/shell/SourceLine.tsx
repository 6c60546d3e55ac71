import type { ReactNode } from 'react';
import { Badge } from '../ui/layout';
import { Time } from '../ui/Time';

/** Says, on every page of a cluster, where its data comes from and how old it is. */
export function SourceLine(props: {
  cluster: string;
  simulated: boolean;
  changedAt: Date;
  /** For a connected cluster: when it was last read. */
  syncedAt?: Date | null;
}) {
  const { cluster, simulated, changedAt, syncedAt } = props;
  return (
    <SourceRow cluster={cluster}>
      {simulated && <Badge tone="warn">Simulated</Badge>}
      <span>
        {syncedAt ? 'Synced' : 'Last change'} <Time at={syncedAt ?? changedAt} />
      </span>
    </SourceRow>
  );
}

export function SourceRow({ cluster, children }: { cluster: string; children: ReactNode }) {
  return (
    <p className="mb-2 flex flex-wrap items-center gap-2 text-xs text-muted">
      <span className="font-medium wrap-anywhere">{cluster}</span>
      {children}
    </p>
  );
}
