import { Badge } from '../ui/layout';
import { Time } from '../ui/Time';

/** Says, on every page of a cluster, where its data comes from and how old it is. */
export function SourceLine({
  cluster,
  simulated,
  changedAt,
}: {
  cluster: string;
  simulated: boolean;
  changedAt: Date;
}) {
  return (
    <p className="mb-2 flex flex-wrap items-center gap-2 text-xs text-muted">
      <span className="font-medium wrap-anywhere">{cluster}</span>
      {simulated && <Badge tone="warn">Simulated</Badge>}
      <span>
        Last change <Time at={changedAt} />
      </span>
    </p>
  );
}
