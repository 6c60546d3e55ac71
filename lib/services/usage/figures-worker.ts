import { pastOf } from '@/lib/capacity/forecast/past';
import { scopesOf } from '@/lib/capacity/forecast/scopes';
import { capacityReport } from '@/lib/capacity/report';
import { itemAt } from '@/lib/model/collections';
import { ClusterState } from '@/lib/scheduler/state/cluster-state';
import { serveJob } from '../threads/serve-job';
import type { Figures, FiguresJob } from './capacity-history';

await serveJob(({ withScore, stays, now }: FiguresJob, snapshots): Figures => {
  const state = new ClusterState(itemAt(snapshots, 0));
  const scopes = scopesOf(state);
  return {
    score: withScore ? capacityReport(state).score : null,
    scopes: scopes.map(({ figures }) => figures),
    past: stays ? pastOf(state, scopes, stays, new Date(now)) : [],
  };
});
