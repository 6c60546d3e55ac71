import { count, listNames } from '@/lib/model/words';
import type { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { judgeFailures } from '../failure/judge';
import { inspectAddresses } from './addresses';
import { inspectAffinity } from './affinity';
import { inspectDomains } from './domains';
import { type Finding, type Inspection, SEVERITIES, type Severity } from './finding';
import { inspectDownHosts, inspectHostFailure } from './host-failure';
import { inspectHugePages } from './huge-pages';
import { inspectOvercommit, inspectSwap } from './overcommit';
import { inspectPins } from './pins';
import { inspectRatios } from './ratios';
import { inspectShares } from './shares';
import { inspectUnknowns, inspectUnmodelled } from './unknowns';

const INSPECTIONS: Inspection[] = [
  inspectDownHosts,
  inspectPins,
  inspectDomains,
  inspectAffinity,
  inspectShares,
  inspectHostFailure,
  inspectOvercommit,
  inspectHugePages,
  inspectSwap,
  inspectRatios,
  inspectAddresses,
  inspectUnknowns,
  inspectUnmodelled,
];

export interface FindingsReport {
  cluster: string;
  counts: Record<Severity, number>;
  /** The gravest first. */
  findings: Finding[];
  /** What was looked for and ruled out. */
  clear: Pick<Finding, 'id' | 'title'>[];
}

/** Judging the failures is most of the work, which a caller may have done with pauses. */
export function findingsReport(
  state: ClusterState,
  failures = [...judgeFailures(state)],
): FindingsReport {
  const all = INSPECTIONS.flatMap((inspect) => inspect(state, failures));
  const found = (severity: Severity) =>
    all.filter((each) => each.severity === severity && each.evidence.length > 0);
  const open = new Set(found('note').flatMap(({ leavesOpen = [] }) => leavesOpen));
  return {
    cluster: state.catalog.cluster.name,
    counts: {
      serious: found('serious').length,
      warning: found('warning').length,
      note: found('note').length,
    },
    findings: SEVERITIES.flatMap(found),
    clear: all
      .filter(({ evidence, severity }) => evidence.length === 0 && severity !== 'note')
      .filter(({ id }) => !open.has(id))
      .map(({ id, title }) => ({ id, title })),
  };
}

export function describeFindings({ counts, findings }: FindingsReport): string {
  if (findings.length === 0) return 'Nothing was found.';
  const parts = [
    counts.serious > 0 ? count(counts.serious, 'serious finding') : 'Nothing serious',
    ...(counts.warning > 0 ? [count(counts.warning, 'warning')] : []),
    ...(counts.note > 0 ? [count(counts.note, 'note')] : []),
  ];
  const [first, ...rest] = parts;
  return counts.serious > 0 ? `${listNames(parts)}.` : `${first}: ${listNames(rest)}.`;
}
