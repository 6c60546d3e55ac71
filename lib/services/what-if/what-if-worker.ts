import { applyChange } from '@/lib/capacity/what-if/change';
import { compare } from '@/lib/capacity/what-if/compare';
import { sizeFor } from '@/lib/capacity/what-if/sizing';
import { itemAt } from '@/lib/model/collections';
import type { Snapshot } from '@/lib/model/snapshot';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { compareWith } from '../import/publish';
import { serveJob } from '../threads/serve-job';
import type { Answers, Trial } from './trial';

await serveJob((trial: Trial, snapshots: Snapshot[]): Answers[Trial['kind']] => {
  const snapshot = itemAt(snapshots, 0);
  if (trial.kind === 'size') return sizeFor(snapshot, trial.question);
  if (trial.kind === 'compare') return compare(snapshot, itemAt(snapshots, 1), trial.churn);
  const { after, summary } = applyChange(snapshot, trial.change);
  const differences = compareWith(new ClusterState(snapshot), after);
  return { cluster: after.cluster, differences, summary };
});
