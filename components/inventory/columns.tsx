import type { ClusterSettings, Project, Quota } from '@/lib/model/cluster';
import { dateOf } from '@/lib/model/dates';
import { hasEnded } from '@/lib/scheduler/admission';
import { withQuery } from '../paths';
import { TextLink } from '../ui/Button';
import type { Column } from '../ui/DataTable';
import { Badge } from '../ui/layout';
import { InlineMeter } from '../ui/Meter';
import { QUOTA_LINES } from './quota-lines';

/** The first column of a list whose items open in a side form. */
export function nameColumn(header: string, listPath: string): Column<{ name: string }> {
  return {
    key: 'name',
    header,
    value: ({ name }) => name,
    cell: ({ name }) => (
      <TextLink scroll={false} href={withQuery(listPath, { edit: name })}>
        {name}
      </TextLink>
    ),
  };
}

interface QuotaUse {
  quota: Quota;
  used: Record<keyof Quota, number>;
}

/** Addresses and units show only where some project has a quota of them, or the cluster counts them. */
export function quotaColumns(rows: QuotaUse[], settings?: ClusterSettings): Column<QuotaUse>[] {
  const isOn = {
    vms: true,
    vcpus: true,
    memoryMiB: true,
    publicIps: (settings?.publicIps ?? null) !== null,
    entitlementUnits: rows.some(({ used }) => used.entitlementUnits > 0),
  };
  return QUOTA_LINES.map(({ key, label, unit, format }) => ({
    isHidden: !isOn[key] && rows.every(({ quota }) => quota[key] === null),
    key,
    header: label,
    value: ({ used }) => used[key],
    csv: {
      [`${label} used${unit ? ` (${unit})` : ''}`]: ({ used }) => used[key],
      [`${label} quota${unit ? ` (${unit})` : ''}`]: ({ quota }) => quota[key],
    },
    cell: ({ used, quota }) => (
      <InlineMeter used={used[key]} capacity={quota[key] ?? Infinity} format={format} />
    ),
  }));
}

export const END_COLUMN: Column<Pick<Project, 'endsOn'>> = {
  key: 'ends',
  header: 'Ends on',
  value: ({ endsOn }) => endsOn ?? '',
  cell: (project) =>
    project.endsOn && (
      <span className="whitespace-nowrap">
        {project.endsOn} {hasEnded(project, dateOf(new Date())) && <Badge tone="warn">Ended</Badge>}
      </span>
    ),
};
